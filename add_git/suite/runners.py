"""The table of runners: how each is asked for its results, for some of its tests, and to stop at a failure."""

import json
import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import NamedTuple

from add_git.base import disk
from add_git.source import test_ids
from add_git.suite.calls import Call
from add_git.suite.command import file_argument
from add_git.suite.printed import CargoLines, GoEvents, Printed
from add_git.suite.reports import Report, read_records, report_of

_PLUGINS = Path(__file__).absolute().with_name("plugins")
_SPECIAL_IN_PATTERN = re.compile(r"[\\^$.*+?()\[\]{}|/]")
_SPECIAL_IN_GLOB = re.compile(r"[*?()\[\]{}|!+]")
_JAVA_CLASS = re.compile(r"[\w.$]+")
_JAVA_METHOD = re.compile(r"(\w+)(?:[(\[{].*)?")
# Linux takes 128 kB in one argument, and npm joins all into one. Past this, more tests are run instead.
_LONGEST_SELECTION = 30_000 if os.name == "posix" else 3_000


class Place(NamedTuple):
    """Where an earlier run saw a test."""

    file: str
    """From the command's folder. It is empty if the runner did not tell."""
    group: str
    """For Node, the outermost test or `describe` that holds it."""


@dataclass
class Launch:
    """One start of a runner. Its row changes the words and the variables, and says where the results will be."""

    call: Call
    words: list[str]
    variables: dict[str, str]
    cwd: str
    folder: str
    """A temporary one, for this run alone. Each XML or JSON Lines file in it is read as a report."""
    needs_report: bool
    """It is false if the user's own flags name one."""
    only: Sequence[str]
    first_failure: bool
    may_be_broken: bool
    places: Mapping[str, frozenset[Place]]
    usual_reports: Sequence[str] = ()
    """Those that the runner writes unasked."""
    printed: Printed | None = None

    def has(self, *flags: str) -> bool:
        return any(word.partition("=")[0] in flags for word in self.call.arguments)

    def append(self, *flags: str) -> None:
        self.words += [*(self.call.before_flags or ()), *flags]
        self.call = self.call._replace(before_flags=())

    def insert(self, *flags: str) -> None:
        """Before the user's own arguments, so that theirs win."""
        self.words[self.call.start : self.call.start] = flags

    def replace_arguments(self, arguments: Sequence[str]) -> None:
        self.words[self.call.start :] = arguments

    def keep_snapshots(self, *update_flags: str) -> None:
        """A run that rewrites the snapshots would pass on any code."""
        if self.may_be_broken and self.call.start is not None:
            self.replace_arguments([word for word in self.words[self.call.start :] if word not in update_flags])

    def extend_variable(self, name: str, value: str, separator: str = " ") -> None:
        """Also where the command sets it, as in `env NAME=value`."""
        self.variables[name] = separator.join(filter(None, [self.variables.get(name), value]))
        for position, word in enumerate(self.words):
            if word.startswith(f"{name}=") and word not in self.call.arguments:
                self.words[position] = f"{word}{separator}{value}"

    def plugin(self, name: str) -> Path:
        self.variables["ADD_GIT_RESULTS"] = self.folder
        return _PLUGINS / name

    def offer_python_plugins(self, **request: object) -> None:
        self.extend_variable("PYTHONPATH", str(self.plugin("")), os.pathsep)
        Path(self.folder, "request.json").write_text(json.dumps({"only": list(self.only), **request}), "utf-8")

    def selected_files(self) -> list[str]:
        """It is empty unless the file of each selected test is known."""
        files = set()
        for test in self.only:
            files |= {place.file for place in self.places.get(test, [Place("", "")])}
        if "" in files:
            return []
        return _if_short([file_argument(os.path.realpath(self.cwd), file, self.cwd) for file in sorted(files)])

    def written(self, pattern: str) -> list[str]:
        return [os.path.join(self.folder, name) for name in sorted(glob(pattern, root_dir=self.folder))]

    def reports(self) -> list[Report]:
        """What a plugin recorded, or the runner printed."""
        reports = [read_records(disk.read_bytes(path)) for path in self.written("*.jsonl")]
        if self.printed and self.printed.has_started:
            reports.append(report_of(self.printed.cases))
        return reports

    def collected(self) -> dict[str, str]:
        """The file of each test that pytest collected."""
        files = {}
        for path in self.written("*.files"):
            files.update(json.loads(disk.read_bytes(path)))
        return files


class Row(NamedTuple):
    prepare: Callable[[Launch], None]
    can_select: Callable[[Call], bool]


# Python


def _pytest(launch: Launch) -> None:
    launch.keep_snapshots("--snapshot-update", "--force-regen", "--regen-all")
    options = []
    if launch.first_failure:
        # Nobody reads this run's output, and pytest parses every file of a traceback in order to show it.
        options += ["-x", "--tb=no"]
    if _takes_pytest_plugin(launch.call):
        options += ["-p", "add_git_pytest"]
        launch.offer_python_plugins(options=shlex.join(options), needs_report=launch.needs_report)
    elif launch.needs_report and not any("no:junitxml" in word for word in launch.call.arguments):
        options.append(f"--junitxml={os.path.join(launch.folder, 'pytest.xml')}")
    launch.extend_variable("PYTEST_ADDOPTS", shlex.join(options))


def _takes_pytest_plugin(call: Call) -> bool:
    return not call.fixed & {"PYTHONPATH", "PYTEST_ADDOPTS"}


def _unittest(launch: Launch) -> None:
    if launch.call.start is None or not _takes_unittest_plugin(launch.call):
        return
    launch.offer_python_plugins()
    launch.words[launch.call.start - 1] = "add_git_unittest"
    if launch.first_failure:
        launch.append("-f")


def _takes_unittest_plugin(call: Call) -> bool:
    return call.start is not None and "PYTHONPATH" not in call.fixed


# JavaScript


def _vitest(launch: Launch) -> None:
    if not _takes_flags(launch.call):
        return
    if launch.may_be_broken:
        launch.variables.pop("UPDATE_SNAPSHOT", None)
        # A script may hold the flag, so it is undone. Only the same spelling does that.
        launch.append(*(f"--no-{flag.lstrip('-')}" for flag in ("-u", "--update") if launch.has(flag)))
    # On a terminal it would go on to watch the files. Given a flag twice, it crashes.
    if not launch.has("--run", "--watch", "-w", "--no-watch"):
        launch.append("--run")
    launch.append(*launch.selected_files())
    if not launch.has("-t", "--testNamePattern"):
        titles = [test_ids.parse(test).name for test in launch.only]
        launch.append(*_title_flag("--testNamePattern", titles))
    if launch.first_failure and not launch.has("--bail"):
        launch.append("--bail=1")
    if launch.needs_report:
        if not launch.has("--reporter"):
            launch.append("--reporter=default")
        launch.append("--reporter=junit", f"--outputFile.junit={os.path.join(launch.folder, 'vitest.xml')}")


def _jest(launch: Launch) -> None:
    if not _takes_flags(launch.call):
        return
    if not launch.has("--runTestsByPath", "--findRelatedTests") and launch.selected_files():
        # The first flag ends any list, such as that of --reporters, that would take in the files.
        launch.append("--watchAll=false", *map(_escaped, launch.selected_files()))
    if launch.may_be_broken:
        launch.append("--updateSnapshot=false")
    if not launch.has("-t", "--testNamePattern"):
        titles = [test_ids.parse(test).name for test in launch.only]
        launch.append(*_title_flag("--testNamePattern", titles))
    if launch.first_failure and not launch.has("--bail", "-b"):
        launch.append("--bail=1")
    # The flag takes the place of the reporters in the configuration, one of which may write the user's report.
    if launch.has("--reporters"):
        launch.append(f"--reporters={launch.plugin('jest.cjs')}")
    elif launch.needs_report:
        launch.append("--reporters=default", f"--reporters={launch.plugin('jest.cjs')}")


def _mocha(launch: Launch) -> None:
    plugin = launch.plugin("mocha.cjs")
    if not _takes_flags(launch.call):
        launch.extend_variable("MOCHA_OPTIONS", f'--require "{plugin}"')
        return
    launch.append(f"--require={plugin}")
    if launch.first_failure:
        launch.append("--bail")
    if not launch.has("-g", "--grep", "-f", "--fgrep", "-i", "--invert"):
        # mocha-junit-reporter has the whole title after the `::`.
        titles = [*launch.only, *(test_ids.parse(test).name for test in launch.only)]
        launch.append(*_title_flag("--grep", titles))
    # Files that it is given are added to those of its configuration, so the others are named instead.
    selected = set(map(os.path.normpath, launch.selected_files()))
    if selected:
        others = {place.file for places in launch.places.values() for place in places} - selected - {""}
        plain = [file for file in sorted(others) if not _SPECIAL_IN_GLOB.search(file)]
        launch.append(*_if_short([f"--ignore={file}" for file in plain]))


def _node(launch: Launch) -> None:
    """Node has no flag to stop at the first failure."""
    launch.keep_snapshots("--test-update-snapshots")
    flags = [f"--test-reporter={launch.plugin('node.mjs').as_uri()}", "--test-reporter-destination=stdout"]
    own_flags = [*launch.call.arguments, *launch.variables.get("NODE_OPTIONS", "").split()]
    named = {word.partition("=")[0] for word in own_flags}
    # With several reporters, each needs a destination.
    if "--test-reporter" not in named:
        flags.append("--test-reporter=spec")
    if "--test-reporter-destination" not in named:
        flags.append("--test-reporter-destination=stdout")
    if launch.call.start is None:
        launch.extend_variable("NODE_OPTIONS", " ".join(flags))
        return
    _narrow_node_files(launch)
    if not launch.has("--test-name-pattern"):
        flags += _title_flag("--test-name-pattern", _node_titles(launch))
    # It takes a flag that follows a file for another file.
    launch.insert(*flags)


def _narrow_node_files(launch: Launch) -> None:
    files = launch.selected_files()
    # From version 21 Node takes a path for a glob.
    if not files or any(map(_SPECIAL_IN_GLOB.search, files)):
        return
    known = {place.file for places in launch.places.values() for place in places}
    known |= {str(folder) for file in known for folder in Path(file).parents}
    kept = []
    previous = ""
    for word in launch.words[launch.call.start :]:
        is_value = previous.startswith("-") and "=" not in previous and previous != "--test"
        names_tests = os.path.normpath(word) in known or "*" in word
        if word.startswith("-") or is_value or not names_tests:
            kept.append(word)
        previous = word
    launch.replace_arguments([*kept, *files])


def _node_titles(launch: Launch) -> list[str]:
    """A subtest runs only if those that hold it match too, so all of its group is named."""
    if not all(test in launch.places for test in launch.only):
        return []
    groups = {place for test in launch.only for place in launch.places[test]}
    return [test_ids.parse(test).name for test, places in launch.places.items() if places & groups]


def _title_flag(flag: str, titles: Sequence[str]) -> list[str]:
    """An id may have ` > ` or `::` where the runner matches a space, and has one space for any run of them."""
    patterns = []
    for title in dict.fromkeys(titles):
        words = map(_escaped, title.split())
        pattern = r"\s+".join(words).replace(r"\s+>\s+", r"\s+(?:>\s+)?").replace("::", r"\s*(?:::)?\s*")
        patterns.append(pattern)
    if not patterns:
        return []
    return _if_short([rf"{flag}=^\s*(?:{'|'.join(patterns)})\s*$"])


def _escaped(text: str) -> str:
    return _SPECIAL_IN_PATTERN.sub(r"\\\g<0>", text)


# Go, Rust and Java


def _go(launch: Launch) -> None:
    # Without -count it may replay an earlier result.
    flags = ["-json", "-count=1"]
    if launch.may_be_broken:
        # What vet finds in broken code is no test's doing.
        flags.append("-vet=off")
    if launch.first_failure:
        flags.append("-failfast")
    if launch.call.start is not None:
        flags += _narrow_go(launch)
        # -C must be the first flag.
        if launch.call.arguments[:1] == ["-C"]:
            launch.call = launch.call._replace(start=launch.call.start + 2)
        launch.insert(*flags)
    elif launch.call.is_alone:
        # The variable would also change what `go list` prints, and make `go vet` always pass.
        launch.extend_variable("GOFLAGS", " ".join(flags))
    is_verbose = launch.has("-v", "--v", "-test.v")
    launch.printed = GoEvents(is_verbose=is_verbose, shows_json=launch.has("-json", "--json"))


def _narrow_go(launch: Launch) -> list[str]:
    """Puts the packages of the selected tests in the place of `./...`, and returns the flag that names the tests."""
    tests = [test_ids.parse(test) for test in launch.only]
    if not tests or not all(test.owner for test in tests):
        return []
    arguments = []
    previous = ""
    for word in launch.call.arguments:
        if word.endswith("...") and not word.startswith("-") and previous != "-coverpkg":
            arguments += sorted({test.owner for test in tests})
        else:
            arguments.append(word)
        previous = word
    launch.replace_arguments(arguments)
    functions = sorted({test.name.partition("/")[0] for test in tests})
    return _if_short([f"-run=^({'|'.join(functions)})$"])


def _cargo(launch: Launch) -> None:
    """Cargo stops after the first binary that fails, and has no flag to stop sooner."""
    launch.printed = CargoLines()
    if launch.may_be_broken:
        launch.variables["INSTA_UPDATE"] = "no"
        launch.variables.pop("UPDATE_EXPECT", None)
    if launch.call.start is None:
        return
    if launch.first_failure:
        launch.replace_arguments([word for word in launch.call.arguments if word != "--no-fail-fast"])
    for_tests = []
    if launch.has("-q", "--quiet") and not launch.has("--format"):
        # Otherwise it prints only a dot for each test.
        for_tests.append("--format=pretty")
    # The name of a doctest has spaces, at which rustdoc splits it.
    if launch.only and not any(" " in test for test in launch.only) and _if_short(launch.only):
        for_tests += launch.only
        # The user's own filter or --skip would change its meaning.
        if not launch.has("--exact", "--skip"):
            for_tests.append("--exact")
    if for_tests and not launch.has("--"):
        launch.append("--")
    launch.append(*for_tests)


def _maven(launch: Launch) -> None:
    launch.usual_reports = ["**/target/*-reports/TEST-*.xml"]
    if not _takes_flags(launch.call):
        return
    if launch.first_failure:
        launch.append("-Dsurefire.skipAfterFailureCount=1")
    tests = [test_ids.parse(test) for test in launch.only]
    if not tests or launch.has("-Dtest") or not all(_JAVA_CLASS.fullmatch(test.owner) for test in tests):
        return
    patterns = set()
    for test in tests:
        method = _JAVA_METHOD.fullmatch(test.name)
        # The star takes in the cases of JUnit 4. A display name tells no method, so its whole class is run.
        patterns.add(f"{test.owner}#{method[1]}*" if method else test.owner)
    # Another module of the project may have none of these tests.
    allow_none = ["-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]
    launch.append(*_if_short([f"-Dtest={','.join(sorted(patterns))}", *allow_none]))


def _if_short(words: Sequence[str]) -> list[str]:
    if sum(map(len, words)) > _LONGEST_SELECTION:
        return []
    return list(words)


def _takes_flags(call: Call) -> bool:
    """What follows `--` is no flag."""
    return call.before_flags is not None and "--" not in call.arguments


def _is_outside_script(call: Call) -> bool:
    return call.start is not None


RUNNERS = {
    "pytest": Row(_pytest, _takes_pytest_plugin),
    "unittest": Row(_unittest, _takes_unittest_plugin),
    "vitest": Row(_vitest, _takes_flags),
    "jest": Row(_jest, _takes_flags),
    "mocha": Row(_mocha, _takes_flags),
    "node": Row(_node, _is_outside_script),
    "go": Row(_go, _is_outside_script),
    "cargo": Row(_cargo, _is_outside_script),
    "mvn": Row(_maven, _takes_flags),
}
