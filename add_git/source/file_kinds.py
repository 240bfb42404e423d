"""What a file is for, by its path. The commit hook imports this, so a pattern is compiled only once it is used."""

import re

PYTEST_SETTINGS = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")

_SOURCE_SUFFIXES = (
    ".bats", ".c", ".cc", ".cjs", ".cpp", ".cs", ".cts", ".dart", ".exs", ".feature", ".fs", ".go", ".java", ".js",
    ".jsx", ".kt", ".lua", ".mjs", ".mts", ".php", ".py", ".rb", ".rs", ".scala", ".sh", ".sql", ".swift", ".ts",
    ".tsx",
)  # fmt: skip

_MARKUP = r"(?i)\.(?:md|mdx|markdown|rst|adoc)$"
_OTHER_PROSE = r"""(?x)
    /docs?/.*\.(?:txt|png|jpe?g|gif|svg)$
    | /(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|NEWS)(?:\.txt)?$
"""
_PLAIN_TEXT = r"(?i)\.txt$|/(?:authors|contributors|thanks|notice|readme|todo)$"
_TEXT_FOR_TOOLS = r"(?i)(?:requirements|constraints|cmakelists|[.-]lock\b).*\.txt$"
_CHANGELOG = r"(?i)/(?:change_?log|changes|history|news|release[-_]?notes)(?:\.(?:md|mdx|markdown|rst|adoc|txt))?$"
_LOCK_FILE = r"(?i)(?:[.-]lock(?:b|file|\.json|\.ya?ml|\.toml|\.hcl)?|/go\.sum|/npm-shrinkwrap\.json)$"
_SETTINGS = r"""(?x)
    /(?: pyproject\.toml | setup\.(?:py|cfg) | tox\.ini | \.?pytest\.(?:ini|toml) | (?:requirements|constraints)[^/]*
       | package\.json | [tj]sconfig[^/]*\.json | \.env[^/]* | \.babelrc
    )$
"""
_RUNNER_SETTINGS = r"/(?:package\.json|(?:jest|vitest|vite)\.config\.\w+|\.mocharc\.\w+)$"
_BESIDE_THE_PRODUCT = r"""(?x)
    ^/(?: docs? | examples? | benchmarks? | benches | dist | vendor )/
    | ^/(?: setup\.py | noxfile\.py | build\.rs | bench(?:marks?)?\.\w+ | [\w.-]+\.config\.[cm]?[jt]s )$
    | /(?: docs?/(?:source/)?conf\.py | [gG](?:ulp|runt)file\.[cm]?js )$
    | \.min\.js$
"""
_TEST_FOLDER = r"/(?:tests?|testing|specs?|__tests__|__mocks__|__snapshots__|testdata|(?:__)?fixtures(?:__)?)/"
_TEST_HELPER = r"""(?ix)
    /(?: tests?[-_]?(?:utils?|helpers?|support|setup) | setup[-_]?tests? | (?:jest|vitest)\.setup )(?:/|\.\w+$)
    | \.snap$
"""
_DATA_FOLDER = rf"{_TEST_FOLDER}|/(?:templates|prompts|data)/"
_TEST_SUPPORT = rf"{_TEST_FOLDER}|(?:test|helper|assert)[^/]*$"
_ANY_TEST = r"""(?x)
    (?: /test_[^/]* | [._-](?:test|spec) | \w(?:Tests?|Spec) )
    \.(?:c|cc|cpp|cs|dart|exs|fs|go|java|kt|lua|php|rb|rs|scala|sh|swift)$
    | \.(?:bats|feature)$
    | /tests/[^/]*\.rs$
"""


def _matches(pattern: str, path: str) -> bool:
    return re.search(pattern, f"/{path}") is not None


def is_source_file(name: str) -> bool:
    return name.endswith(_SOURCE_SUFFIXES)


def is_test_file(name: str) -> bool:
    return is_source_file(name) and bool(re.search(r"(?:(?<![a-z])(?:test|spec)|Test|Spec)s?(?![a-z])", name))


def is_prose(path: str) -> bool:
    """Whether it is sure that only people read the file. Markdown among fixtures or templates is data."""
    if not _matches(_MARKUP, path) and not _matches(_OTHER_PROSE, path):
        return False
    if is_settings(path) or _matches(_TEXT_FOR_TOOLS, path):
        return False
    return _matches(r"/README\.md$", path) or not _matches(_DATA_FOLDER, path)


def is_mergeable_text(path: str) -> bool:
    """Whether lines from two sides cannot break the file. Unlike prose, it may be a text that code reads."""
    if _matches(_MARKUP, path) or is_changelog(path):
        return True
    return _matches(_PLAIN_TEXT, path) and not _matches(_TEXT_FOR_TOOLS, path)


def is_changelog(path: str) -> bool:
    return _matches(_CHANGELOG, path)


def is_lock_file(path: str) -> bool:
    return _matches(_LOCK_FILE, path)


def is_settings(path: str) -> bool:
    """It says what is installed or how code is run, so it bears on tests that never name it."""
    if _matches(_SETTINGS, path):
        return not _matches(_MARKUP, path)
    return is_lock_file(path)


def is_runner_settings(path: str) -> bool:
    """It can say which tests are run."""
    return path.rpartition("/")[2] in PYTEST_SETTINGS or _matches(_RUNNER_SETTINGS, path)


def is_beside_the_product(path: str) -> bool:
    """Code that projects do not write tests for: what builds the product, comes of that build, or shows its use."""
    return _matches(_BESIDE_THE_PRODUCT, path)


def lies_among_tests(path: str) -> bool:
    """The product may still load it."""
    return _matches(_TEST_FOLDER, path) or _matches(_TEST_HELPER, path)


def is_collected_by_name(path: str) -> bool:
    """For a language whose imports are not read."""
    if path.endswith(".go"):
        return path.endswith("_test.go")
    # Maven and Gradle keep the product there, whatever its classes are called.
    if _matches("/src/main/", path):
        return False
    return is_test_file(path) or is_named_as_any_test(path)


def is_named_as_any_test(path: str) -> bool:
    """In a language without a reader, only its name tells a test file from a helper."""
    return _matches(_ANY_TEST, path) and not _matches("/node_modules/", path)


def is_test_support(path: str) -> bool:
    return _matches(_TEST_SUPPORT, path)
