"""What a file is for, by its path."""

import re

_PROSE = re.compile(
    r"""
    \.(?:md|mdx|markdown|rst|adoc)$
    | /docs?/.*\.(?:txt|png|jpe?g|gif|svg)$
    | /(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|NEWS)(?:\.txt)?$
    """,
    re.VERBOSE,
)
_TEST_FOLDER = r"/(?:tests?|testing|specs?|__tests__|__mocks__|__snapshots__|testdata|(?:__)?fixtures(?:__)?)/"
_DATA_FOLDER = re.compile(rf"{_TEST_FOLDER}|/(?:templates|prompts|data)/")
_TEST_SUPPORT = re.compile(rf"{_TEST_FOLDER}|(?:test|helper|assert)[^/]*$")
_ANY_TEST = re.compile(
    r"""
    (?: /test_[^/]* | [._-](?:test|spec) | \w(?:Tests?|Spec) )
    \.(?:c|cc|cpp|cs|dart|exs|fs|go|java|kt|lua|php|rb|rs|scala|sh|swift)$
    | \.(?:bats|feature)$
    | /tests/[^/]*\.rs$
    """,
    re.VERBOSE,
)
_SETTINGS = re.compile(
    r"""
    /(?: pyproject\.toml | setup\.(?:py|cfg) | tox\.ini | \.?pytest\.(?:ini|toml) | (?:requirements|constraints)[^/]*
       | package\.json | [tj]sconfig[^/]*\.json | [^/]*[.-]lock(?:b|\.json|\.yaml)? | \.env[^/]* | \.babelrc
    )$
    """,
    re.VERBOSE,
)


def is_prose(path: str) -> bool:
    """Markdown among fixtures or templates is data, since code reads it."""
    rooted = f"/{path}"
    if is_settings(path) or not _PROSE.search(rooted):
        return False
    return rooted.endswith("/README.md") or not _DATA_FOLDER.search(rooted)


def is_settings(path: str) -> bool:
    """It says what is installed or how code is run, so it bears on tests that never name it."""
    return _SETTINGS.search(f"/{path}") is not None


def is_in_test_folder(path: str) -> bool:
    return re.search(_TEST_FOLDER, f"/{path}") is not None


def is_named_as_any_test(path: str) -> bool:
    """In a language without a reader, only its name tells a test file from a helper."""
    rooted = f"/{path}"
    return "/node_modules/" not in rooted and _ANY_TEST.search(rooted) is not None


def is_test_support(path: str) -> bool:
    return _TEST_SUPPORT.search(f"/{path}") is not None
