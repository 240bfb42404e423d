"""`python -m unittest`, which also writes a line of JSON for each result and keeps only the selected tests.

It runs in the user's interpreter, so it must work on Python 3.7.
"""

from __future__ import annotations

import json
import os
import sys
import unittest
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

_FOLDER = Path(os.environ["ADD_GIT_RESULTS"])
_ONLY = set(json.loads((_FOLDER / "request.json").read_text(encoding="utf-8"))["only"])
_FILE_NAMES = {test.partition("::")[0].rpartition(".")[0].rpartition(".")[2] + ".py" for test in _ONLY}
_RECORDS = _FOLDER / f"{os.getpid()}.jsonl"


class Loader(unittest.TestLoader):
    def _match_path(self, path: str, full_path: str, pattern: str) -> bool:
        # A test from a module that is not discovered may be imported by any of those that are.
        can_narrow = _FILE_NAMES and all(fnmatch(name, pattern) for name in _FILE_NAMES)
        if can_narrow and path not in _FILE_NAMES:
            return False
        return super()._match_path(path, full_path, pattern)


class Result(unittest.TextTestResult):
    def addSuccess(self, test: Any) -> None:
        super().addSuccess(test)
        _record(test, "passed")

    def addFailure(self, test: Any, err: Any) -> None:
        super().addFailure(test, err)
        _record(test, "failed")

    def addError(self, test: Any, err: Any) -> None:
        super().addError(test, err)
        _record(test, "failed")

    def addUnexpectedSuccess(self, test: Any) -> None:
        super().addUnexpectedSuccess(test)
        _record(test, "failed")

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        super().addSubTest(test, subtest, err)
        if err:
            _record(test, "failed")

    def addSkip(self, test: Any, reason: str) -> None:
        super().addSkip(test, reason)
        # A subtest has the test that holds it.
        _record(getattr(test, "test_case", test), "skipped")

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        super().addExpectedFailure(test, err)
        _record(test, "skipped")


class Runner(unittest.TextTestRunner):
    resultclass = Result  # type: ignore[assignment]

    def run(self, test: Any) -> Any:
        _RECORDS.touch()
        if _ONLY:
            test = unittest.TestSuite(_selected(test))
        return super().run(test)


def _selected(test: Any) -> list[Any]:
    if isinstance(test, unittest.TestSuite):
        return [each for member in test for each in _selected(member)]
    if _did_not_load(test) or "::".join(_owner_and_name(test)) in _ONLY:
        return [test]
    return []


def _owner_and_name(test: Any) -> tuple[str, str]:
    # A failure in setUpClass comes as no test case.
    if not isinstance(test, unittest.TestCase):
        return "", test.id()
    owner, _, name = test.id().rpartition(".")
    return owner, name


def _did_not_load(test: Any) -> bool:
    return type(test).__name__ == "_FailedTest"


def _record(test: Any, result: str) -> None:
    owner, name = _owner_and_name(test)
    module = sys.modules.get(owner.rpartition(".")[0])
    file = getattr(module, "__file__", None) or ""
    record = {"owner": owner, "name": name, "result": result, "file": file, "did_not_load": _did_not_load(test)}
    with _RECORDS.open("a", encoding="utf-8") as records:
        records.write(json.dumps(record) + "\n")


if __name__ == "__main__":
    sys.argv[0] = "python -m unittest"
    unittest.main(module=None, testLoader=Loader(), testRunner=Runner)
