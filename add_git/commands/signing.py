"""Who a new stamp is from, and whether it must be signed."""

import datetime
from typing import NamedTuple

from add_git.bundle import edits
from add_git.bundle.authority import HUMAN, PROCESS, is_above_process, rank
from add_git.bundle.node import Node
from add_git.bundle.stamps import Stamp
from add_git.commands.editor import NodeEditor
from add_git.errors import Refusal
from add_git.frontmatter.values import Values
from add_git.git.repository import Repository


class Unsigned(Refusal):
    """A stamp lacks the name or the authority that it needs."""


class Signer(NamedTuple):
    by: str | None = None
    authority: str | None = None
    key: str | None = None
    """The path of an SSH key."""

    @property
    def options(self) -> list[str]:
        """As they were given on the command line."""
        words = []
        if self.by:
            words += ["--by", self.by]
        if self.authority:
            words += ["--authority", self.authority]
        if self.key:
            words += ["--key", self.key]
        return words


def today() -> str:
    return datetime.date.today().isoformat()


def new_stamp(repo: Repository, act: str, slug: str, signer: Signer, least: str = PROCESS) -> Values:
    """The keys that every stamp has. Only at process authority may git's user name stand in for `--by`."""
    claimed = signer.authority or PROCESS
    if rank(claimed) < rank(least):
        why = f"its floor is {least}, which is never assumed"
        if signer.authority:
            why = f"its floor is {least}, above {claimed}"
        fix = f"have someone with that authority add --by <name> --authority {least}"
        if least == HUMAN:
            fix = "a person must run this, with --by <name> --authority human; an agent stops here and asks one"
        raise Unsigned(f"cannot {act} {slug}: {why}", fix)

    name = (signer.by or "").strip()
    if not name and claimed == PROCESS:
        name = repo.setting("user.name") or ""
    if not name:
        raise Unsigned(f"cannot {act} {slug}: a stamp at {claimed} authority needs a name", "add --by <name>")
    return {"by": name, "at": today(), "act": act, "authority": claimed}


def stamped(editor: NodeEditor, node: Node, stamp: Values, signer: Signer) -> Node:
    """The node with one more stamp. That is signed if it is above process and the base lists signers."""
    if not is_above_process(Stamp(stamp)):
        return edits.with_stamp(node, stamp)
    signers = editor.view.signers
    if not signers:
        if signer.key:
            editor.warnings.append("the stamp is not signed, since the base lists no signers")
        return edits.with_stamp(node, stamp)
    # A team that lists no signers does not pay for this import.
    from add_git.commands.new_signature import with_signed_stamp

    return with_signed_stamp(editor, node, stamp, signer.key, signers)
