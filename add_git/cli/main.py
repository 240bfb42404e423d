"""The entry point: it turns failures into messages and exit codes, and serves git before typer is imported."""

import gc
import io
import os
import sys

from add_git.base import progress, terminal
from add_git.base.errors import Failure

_INTERRUPTED = 130
_BROKEN_PIPE = 141


def run() -> int:
    """The process is short, and what it reads lives to its end, so collecting garbage would be wasted work."""
    gc.disable()
    exit_code = main()
    gc.freeze()
    return exit_code


def main(argv: list[str] | None = None) -> int:
    if argv is None:
        argv = sys.argv[1:]
    _set_up_output()
    try:
        exit_code = _dispatch(argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except Exception as error:
        failure = _as_failure(error)
        _print_failure(argv, failure)
        return failure.exit_code
    return exit_code


def _print_failure(args: list[str], failure: Failure) -> None:
    # A hook that succeeds does not pay for this import.
    from add_git.cli import app

    terminal.print_error(failure)
    app.print_failure_as_json(args, failure)


def _set_up_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
            # On Windows, Python writes a file or a pipe in the system's code page, and its readers expect UTF-8.
            if not stream.isatty():
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stderr.isatty():
        progress.listen(terminal.ProgressLine().show)


def _as_failure(error: Exception) -> Failure:
    """Python's own exit code for an exception, 1, would read as a verdict."""
    if isinstance(error, Failure):
        return error
    if isinstance(error, OSError):
        return Failure(f"{error.filename or 'a file'}: {error.strerror}", "correct that, and run the command again")
    if os.environ.get("ADD_GIT_DEBUG"):
        raise error
    return Failure(f"internal error: {error!r}", "please report this; ADD_GIT_DEBUG=1 shows where it is")


def _dispatch(args: list[str]) -> int:
    # Git starts these two on every commit and merge, so each imports only what it needs, and neither imports typer.
    has_operand = len(args) > 1 and not args[1].startswith("-")
    if has_operand and args[0] == "merge-driver":
        from add_git.wiring.merge_driver import merge_driver

        return merge_driver(args[1:])
    if has_operand and args[0] == "hook":
        from add_git.wiring.hooks import run_hook

        return run_hook(args[1], args[2:])

    from add_git.cli.app import run_app

    return run_app(args)
