"""install, uninstall, doctor, sync and resolve, and the help for what git calls."""

from typing import Annotated

import typer

from add_git.cli.options import Format, Output, finish
from add_git.git.choose import snapshot
from add_git.git.repository import Repository


def install(
    server: Annotated[bool, typer.Option("--server", help="Install pre-receive in a bare repository.")] = False,
) -> None:
    """Install the hooks, the merge driver and the attributes. Hooks that you have keep running."""
    from add_git.install import install as wiring
    from add_git.report import terminal

    done = wiring.install(Repository(), server=server)
    terminal.say(*done.changes or ["nothing to change"])
    if not done.has_bundle:
        terminal.say("there is no bundle here yet; the hooks do nothing until there is")
    if done.to_commit:
        terminal.say(f"commit this for your team: {terminal.command('git', 'add', *done.to_commit)}")
    for name, fault in done.faults.items():
        terminal.warn(f"add-git: {name}: {fault.problem}", f"  fix: {fault.fix}")
    finish(not done.faults)


def uninstall() -> None:
    """Undo what install did in this clone."""
    from add_git.install import install as wiring
    from add_git.report import terminal

    terminal.say(*wiring.uninstall(Repository()) or ["nothing to change"])


def doctor(
    fix: Annotated[bool, typer.Option("--fix", help="Mend what can be mended.")] = False, output: Format = Output.text
) -> None:
    """Is this clone wired up? Exit 1 if not."""
    from add_git.install import install as wiring
    from add_git.report import json_output, terminal

    repo = Repository()
    changes = wiring.install(repo, server=repo.is_bare).changes if fix else []
    faults = wiring.examine(repo)
    ok = not any(faults.values())
    if output == Output.json:
        checks = [
            {"name": name, "ok": not fault, **(fault._asdict() if fault else {})} for name, fault in faults.items()
        ]
        print(json_output.document(ok=ok, checks=checks, changes=changes))
    else:
        terminal.say(*changes)
        for name, fault in faults.items():
            terminal.say(*[f"FAULT  {name}: {fault.problem}", f"  fix: {fault.fix}"] if fault else [f"ok     {name}"])
    finish(ok)


def sync(
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if a file is behind.")] = False,
    output: Format = Output.text,
) -> None:
    """Compile index.md, log.md and graph.json from the nodes."""
    from add_git.compile import save as notary
    from add_git.load import discovery
    from add_git.report import json_output, terminal
    from add_git.report.sync_text import remarks

    plans = [notary.plan(bundle, create=not check) for bundle in discovery.required(snapshot())]
    behind = [bundle.full(name) for bundle, compiled in plans for name in compiled.behind]
    for plan in plans:
        if not check:
            notary.write(plan)
        terminal.warn(*remarks(plan.bundle.root, plan.compiled._replace(moved=[]) if check else plan.compiled))
    ok = not (check and behind)
    if output == Output.json:
        print(json_output.document(ok=ok, behind=behind))
    elif ok:
        terminal.say(*[f"wrote {path}" for path in behind] or ["nothing is behind"])
    else:
        terminal.say(*(f"{path} is behind" for path in behind), "  fix: add-git sync")
    finish(ok)


def resolve(output: Format = Output.text) -> None:
    """Finish the bundle's part of a merge, rebase or pick that has stopped. Exit 1 while anything is left."""
    from add_git.report import json_output, terminal
    from add_git.resolve import resolve as notary

    settled, left = notary.resolve(Repository())
    if output == Output.json:
        print(
            json_output.document(
                ok=not left,
                settled=[{"path": path, "how": how} for path, how in settled.items()],
                left=[{"path": path, "reason": reason} for path, reason in left.items()],
            )
        )
    else:
        terminal.say(*(f"settled  {path}: {how}" for path, how in sorted(settled.items())))
        terminal.say(*(f"left     {path}: {reason}" for path, reason in sorted(left.items())))
        if left:
            terminal.say("  fix: settle each and git add it, then add-git resolve")
        else:
            terminal.say("all is staged; git status says how to go on" if settled else "nothing to resolve")
    finish(not left)


def hook(name: Annotated[str, typer.Argument(help="A git hook, or a hook id of the pre-commit framework.")]) -> None:
    """Do a hook's work. ADD_GIT=0 turns it off."""
    from add_git.hooks.dispatch import run_hook

    raise typer.Exit(run_hook(name, []))


def merge_driver(files: Annotated[list[str], typer.Argument(metavar="BASE OURS THEIRS MARKER_SIZE PATH")]) -> None:
    """Merge three versions of a file into OURS. Exit 10 if it wrote a conflict."""
    from add_git.hooks import merge_driver

    raise typer.Exit(merge_driver.merge_driver(files))
