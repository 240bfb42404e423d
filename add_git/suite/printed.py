"""The results of Go and Cargo, which write no report. They are read from the output on its way to the terminal."""

import json
import os
import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from add_git.suite.process import Output
from add_git.suite.reports import FAILED, PASSED, SKIPPED, Case, case_id

_LONGEST_LINE = 1_000_000
_MOST_HELD_LINES = 10_000
_DESCRIPTORS = {Output.SHOWN: 1, Output.TO_STDERR: 2}
_COLOUR = re.compile(r"\x1b(?:\[[0-9;]*m|\(B)|\x0f")

_GO_RESULTS = {"pass": PASSED, "fail": FAILED, "skip": SKIPPED}
_GO_PROGRESS = re.compile(r"=== (?:RUN|PAUSE|CONT|NAME) |PASS$")

_CARGO_START = re.compile(r"running \d+ tests?")
_CARGO_TEST = re.compile(r"test (?P<name>.+?)(?: - should panic| - compile fail| - compile)? \.\.\. (?P<rest>.*)")
_CARGO_END = re.compile(r"test result: \w+\. (?P<passed>\d+) passed")


class Printed:
    def __init__(self) -> None:
        self.cases: list[Case] = []
        self.has_started = False

    def read(self, line: bytes) -> bytes:
        """Returns what to show for the line."""
        raise NotImplementedError

    def end(self) -> None:
        """The command has ended."""


class GoEvents(Printed):
    """Shows the events of `go test -json` as `go test` would have printed them."""

    def __init__(self, *, is_verbose: bool, shows_json: bool) -> None:
        super().__init__()
        self._is_verbose = is_verbose
        self._shows_json = shows_json
        self._held: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._results: dict[str, dict[str, str]] = defaultdict(dict)
        """By package and test. It is empty for a test that has not ended."""

    def read(self, line: bytes) -> bytes:
        try:
            event = json.loads(line)
            action = event["Action"]
        except (ValueError, KeyError, TypeError):
            return line
        self.has_started = True
        package = event.get("Package", "")
        test = event.get("Test", "")
        if test and (action == "run" or action in _GO_RESULTS):
            self._add_result(package, test, _GO_RESULTS.get(action, ""))
        elif action in _GO_RESULTS:
            self._end_package(package, has_failed=action == "fail")
        if self._shows_json:
            return line
        return self._text(event, package, test).encode(errors="replace")

    def _add_result(self, package: str, test: str, result: str) -> None:
        self._results[package][test] = result
        if result:
            self.cases.append(Case(case_id(package, test), result))

    def _end_package(self, package: str, *, has_failed: bool) -> None:
        results = self._results.pop(package, {})
        if not has_failed:
            return
        unfinished = [test for test in results if not results[test]]
        self.cases += [Case(case_id(package, test), FAILED) for test in unfinished]
        if not unfinished and FAILED not in results.values():
            self.cases.append(Case(package, FAILED, did_not_load=not results))

    def _text(self, event: dict[str, Any], package: str, test: str) -> str:
        """A test's output is held until it is known to have failed."""
        text = str(event.get("Output", ""))
        if self._is_verbose:
            return text
        if _GO_PROGRESS.match(text):
            return ""
        if not test or test.startswith("Benchmark"):
            unfinished = [key for key in self._held if key[0] == package and text.startswith("FAIL")]
            return "".join(line for key in unfinished for line in self._held.pop(key)) + text
        held = self._held[package, test]
        if text.lstrip().startswith("--- FAIL"):
            held.insert(0, text)
        elif len(held) < _MOST_HELD_LINES:
            held.append(text)
        if event["Action"] in _GO_RESULTS:
            del self._held[package, test]
        if event["Action"] == "fail":
            return "".join(held)
        return ""


class CargoLines(Printed):
    """With --nocapture a test's output may stand where its result would, so the closing lists decide."""

    def __init__(self) -> None:
        super().__init__()
        self._results: dict[str, str] = {}
        self._listed_as_failed: list[str] | None = None
        self._is_running = False

    def read(self, line: bytes) -> bytes:
        text = _COLOUR.sub("", line.decode(errors="replace")).rstrip("\r\n")
        test = _CARGO_TEST.fullmatch(text)
        end = _CARGO_END.match(text)
        if _CARGO_START.fullmatch(text):
            self.end()
            self.has_started = self._is_running = True
        elif end:
            self._end_binary(int(end["passed"]))
        elif text in ("failures:", "successes:"):
            self._listed_as_failed = [] if text == "failures:" else None
        elif self._listed_as_failed is not None:
            if text.strip() in self._results:
                self._listed_as_failed.append(text.strip())
        elif test and self._is_running:
            self._results[test["name"]] = _cargo_result(test["rest"])
        return line

    def _end_binary(self, counted_as_passed: int) -> None:
        results = self._results | dict.fromkeys(self._listed_as_failed or [], FAILED)
        passed = [name for name in results if results[name] in (PASSED, "")]
        unsure = PASSED if len(passed) <= counted_as_passed else SKIPPED
        self.cases += [Case(name, result or unsure) for name, result in results.items()]
        self._results = {}
        self._listed_as_failed = None
        self._is_running = False

    def end(self) -> None:
        """A binary that aborts, as on a stack overflow, prints no summary."""
        if self._is_running:
            self._results = {name: result or FAILED for name, result in self._results.items()}
            self._end_binary(0)


def _cargo_result(text: str) -> str:
    if text.startswith("ignored"):
        return SKIPPED
    return {"ok": PASSED, "FAILED": FAILED}.get(text, "")


@contextmanager
def reading(printed: Printed | None, output: Output) -> Iterator[int | None]:
    """Gives the descriptor to which the command is to print, or None if its output is not read."""
    if printed is None:
        yield None
        return
    source, sink = os.pipe()
    # A server that the command leaves running keeps the pipe open, so the end is marked.
    last_line = os.urandom(16).hex().encode() + b"\n"
    thread = threading.Thread(target=_pass_on, args=(source, last_line, printed, output), daemon=True)
    thread.start()
    try:
        yield sink
    finally:
        os.write(sink, last_line)
        os.close(sink)
        thread.join()
        printed.end()


def _pass_on(source: int, last_line: bytes, printed: Printed, output: Output) -> None:
    with open(source, "rb") as lines:
        while line := lines.readline(_LONGEST_LINE):
            shown = printed.read(line.removesuffix(last_line))
            # The results are still needed if nobody reads the output any more.
            with suppress(OSError):
                while shown and output in _DESCRIPTORS:
                    shown = shown[os.write(_DESCRIPTORS[output], shown) :]
            if line.endswith(last_line):
                return
