"""The entry point. What git and CI call is served here, before typer and its start-up time."""

import gc
import io
import os
import sys

from add_git.errors import Failure


def main(argv: list[str] | None = None) -> int:
    args = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = _dispatch(args)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Failure as failure:
        return _failed(failure)
    except OSError as error:
        return _failed(
            Failure(f"{error.filename or 'a file'}: {error.strerror}", "mend that, and run the command again")
        )
    except Exception as error:
        # Python's own exit code, 1, would read as a verdict.
        if os.environ.get("ADD_GIT_DEBUG"):
            raise
        return _failed(Failure(f"internal error: {error!r}", "please report this; ADD_GIT_DEBUG=1 shows where it is"))


def run() -> int:
    """The process is short, and what it reads lives to its end, so collecting garbage would be wasted work."""
    gc.disable()
    code = main()
    gc.freeze()
    return code


def _failed(failure: Failure) -> int:
    from add_git.report.terminal import print_error

    print_error(failure)
    return failure.exit_code


def _dispatch(args: list[str]) -> int:
    if len(args) > 1 and not args[1].startswith("-"):
        if args[0] == "merge-driver":
            from add_git.hooks.merge_driver import merge_driver

            return merge_driver(args[1:])
        if args[0] == "hook":
            from add_git.hooks.dispatch import run_hook

            return run_hook(args[1], args[2:])
    if args and args[0] in ("check", "verify"):
        from add_git.cli import verdicts

        if (given := verdicts.parsed(args[0], args[1:])) is not None:
            return (verdicts.check if args[0] == "check" else verdicts.verify)(**given)
    if len(args) > 3 and args[0] == "run" and args[2] == "--" and not args[1].startswith("-"):
        from add_git.cli import running

        return running.run(args[1], args[3:], [])
    from add_git.cli.app import build

    try:
        build(args[0] if args else "")(args, prog_name="add-git", obj=args)
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    return 0
