"""Tasks of ADD 4.x, and the tests that any task's checks name.

A task of ADD 4.x has no stamps: commits seal it, and its EVIDENCE holds the verdict.
"""

import re
from typing import NamedTuple

from add_git.bundle import contract
from add_git.bundle.node import PASS, RISK_ACCEPTED, Node, per_node
from add_git.bundle.refs import canon
from add_git.source import file_kinds
from add_git.source.file_kinds import is_test_file

CLOSING = (PASS, RISK_ACCEPTED)

# A commit seals these as well as what a freeze stamp would.
_SEALED_SECTIONS = ("ASSUMPTIONS", "EDGES", "QUESTIONS", "BUDGET")
_SEALED_KEYS = ("scope", "kind", "depth", "sensitivity")

# A check of these modes may run no test file.
_MODES_WITHOUT_FILE = ("script", "validator", "rubric", "regression")

_CHECK = re.compile(r"\s*[-*]\s+(C\d+)[\s·]+covers:", re.I)
_COVERS = re.compile(r"(?i:covers):((?:[\s,\u2013-]*(?:R:[\w-]+|[A-Z]\d+\b|goal\b))*)")
_REFERENT = re.compile(r"R:[A-Z0-9_]+|goal|([A-Z])(\d{1,3})[\u2013-]\1(\d{1,3})|[A-Z]\d+")
_CHECK_COMMAND = re.compile(r"(?:^[-*\s]*|·\s*)check:([^·\n]*)", re.I | re.M)
_ENTERED_FOLDER = re.compile(r"""\bcd\s+("[^"]+"|'[^']+'|[^\s;&|)`]+)""")
_FALSIFIER = re.compile("falsifier:", re.I)
# A word that is followed by `|` is one of a template's choices, not a verdict.
_VERDICT = re.compile(r"[-*\s]*verdict\W*(PASS|RISK-ACCEPTED|HARD-STOP)\b(?!\s*\|)", re.I)
_HEAD = re.compile(r"\bhead:\W*([0-9a-f]{7,64})\b", re.I)


class Check(NamedTuple):
    id: str
    covers: list[str]
    mode: str
    test: str
    """What it runs, as written. Its falsifier is only prose, and is left out."""
    line: int

    @property
    def is_a_test(self) -> bool:
        return bool(self.covers) and not self.mode.startswith(_MODES_WITHOUT_FILE)

    def runs(self, name: str) -> bool:
        """Whether the name stands for what the check runs, and not for prose or something that the task will build."""
        if self.mode == "rubric" or set(name).intersection(" <>{}$="):
            return False
        if is_test_file(name) or f"{name}::" in self.test:
            return True
        return self.test.lstrip("`'\"").removeprefix("./").startswith(name)


class NamedCheck(NamedTuple):
    label: str
    """As it is written."""
    names: list[str]
    """Each is a test or a whole file. A check such as a rubric has none."""
    covers: list[str]
    line: int


def has_checks(task: Node) -> bool:
    return any(map(_CHECK.match, task.section("CHECKS").lines))


def has_shape(task: Node) -> bool:
    """Whether the task has no stamps, and has something that only ADD 4.x writes."""
    if task.stamps:
        return False
    if has_checks(task) or task.has_section("LOG"):
        return True
    if task.has_section("QUESTIONS") and task.has_section("BUDGET"):
        return True
    if "risks" in task.values or "fixes" in task.values:
        return True
    return task.word("sensitivity") == "none" or bool(tested_commit(task))


def verdict(task: Node) -> str:
    """The last verdict in EVIDENCE, or the empty string."""
    match = _last_verdict(task)
    if not match:
        return ""
    return match[1].upper()


def verdict_reason(task: Node) -> str:
    """What follows the last verdict on its line."""
    match = _last_verdict(task)
    if not match:
        return ""
    return match.string[match.end() :].strip(" *`:·—–-")


def _last_verdict(task: Node) -> re.Match[str] | None:
    for line in reversed(task.section("EVIDENCE").lines):
        match = _VERDICT.match(line)
        if match:
            return match
    return None


def tested_commit(task: Node) -> str:
    """The last commit that EVIDENCE gives as `head:`, or the empty string."""
    evidence = "\n".join(task.section("EVIDENCE").lines)
    commits: list[str] = _HEAD.findall(evidence)
    if not commits:
        return ""
    return commits[-1]


def changed_terms(old: Node, new: Node) -> list[str]:
    """The parts of the contract that differ. A verify commit may write all the rest."""
    # The bound ids are left out because the sections that hold them are compared whole.
    changed = [name for name in contract.changed_terms(old, new) if name != contract.BOUND_IDS]
    for name in _SEALED_SECTIONS:
        if canon(old.section(name).lines) != canon(new.section(name).lines):
            changed.append(name)
    for key in _SEALED_KEYS:
        if old.texts(key) != new.texts(key):
            changed.append(key)
    return changed


@per_node
def sealed_checks(task: Node) -> list[Check]:
    """Each item of CHECKS, with the lines that it wraps onto."""
    items: list[tuple[int, str]] = []
    for number, line in task.section("CHECKS").numbered():
        text = line.strip()
        if items and line[:1].isspace() and not text.startswith(("- ", "* ")):
            first_line, start = items.pop()
            items.append((first_line, f"{start} {text}"))
        elif text:
            items.append((number, text))
    return [_read_check(number, text) for number, text in items]


def _read_check(line: int, item: str) -> Check:
    text = _FALSIFIER.split(item)[0]
    name = "a check"
    numbered = _CHECK.match(text)
    if numbered:
        name = numbered[1]
        text = text[numbered.end(1) :]

    covers = []
    covering = _COVERS.search(text)
    if covering:
        covers = _referents(covering[1])
        text = text.replace(covering[0], "", 1)

    fields = [field.strip() for field in text.lstrip("-* ").split("·") if field.strip()]
    mode = ""
    if numbered and fields and _is_mode(fields[0], is_alone=len(fields) == 1):
        mode = fields.pop(0).lower()
    return Check(name, covers, mode, " · ".join(fields), line)


def _is_mode(field: str, *, is_alone: bool) -> bool:
    if is_alone:
        return field.lower() in _MODES_WITHOUT_FILE
    return not file_names(field)


def _referents(text: str) -> list[str]:
    """A range such as `M1-M3` stands for each rule in it."""
    referents = []
    for match in _REFERENT.finditer(text):
        letter, first, last = match.groups()
        if letter:
            referents += [f"{letter}{number}" for number in range(int(first), int(last) + 1)]
        else:
            referents.append(match[0])
    return referents


def rules_without_check(task: Node) -> list[contract.Rule]:
    covered = {referent for check in sealed_checks(task) for referent in check.covers}
    return [rule for rule in contract.rules(task) if rule.id not in covered]


def file_names(text: str) -> list[str]:
    """All that could be a file's path: each word, and each quoted span, up to a test's name or a line number."""
    pieces = re.findall(r"""`[^`]*`|"[^"]*"|\S+""", text)
    names = []
    for piece in pieces:
        unquoted = piece.strip('`"')
        for word in [unquoted, *unquoted.split()]:
            name = re.split("[:#]", word)[0].strip("`'\"(),;").rstrip(".")
            if "/" in name or "." in name:
                names.append(name.replace("\\", "/").removeprefix("./"))
    return list(dict.fromkeys(names))


def check_command(task: Node) -> str:
    """What PLAN gives as `check:`, or the empty string."""
    match = _CHECK_COMMAND.search("\n".join(task.section("PLAN").lines))
    if not match:
        return ""
    command = match[1].strip()
    if command.startswith("`"):
        return command.split("`")[1]
    return command


def command_folders(task: Node) -> list[str]:
    """The folders that PLAN's `check:` enters with `cd`."""
    return [folder.strip("'\"") for folder in _ENTERED_FOLDER.findall(check_command(task))]


def check_ids(task: Node) -> list[str]:
    """The test ids that the checks name, such as `tests/test_price.py::test_rounding`."""
    ids = []
    for check in sealed_checks(task):
        ids += [word.strip("`") for word in check.test.split() if "::" in word]
    return ids


def named_checks(task: Node) -> list[NamedCheck]:
    if task.stamps or not has_checks(task):
        return [NamedCheck(each.test, [each.test], each.covers, each.line) for each in contract.listed_checks(task)]
    checks = []
    for check in sealed_checks(task):
        if check.covers:
            checks.append(NamedCheck(check.test.strip("`") or check.id, _names_in(check), check.covers, check.line))
    return checks


def _names_in(check: Check) -> list[str]:
    """A check of ADD 4.x may give an id, a file, a whole command or prose."""
    if check.mode == "rubric":
        return []
    first_field = check.test.partition(" · ")[0].strip("`")
    ids = [word.strip("`'\",;") for word in check.test.split() if "::" in word]
    has_spaced_title = len(ids) == 1 and first_field.startswith(ids[0]) and ".py::" not in ids[0]
    if has_spaced_title:
        return [first_field]
    files = [name for name in file_names(check.test) if file_kinds.is_test_file(name)]
    if ids or files:
        return ids or files
    if check.is_a_test and first_field:
        return [first_field]
    return []
