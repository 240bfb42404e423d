"""The YAML that our reader leaves to PyYAML: escapes, block scalars, anchors and tags."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from add_git.errors import Failure
from add_git.frontmatter.values import Value, check_depth

MAX_EXPANDED_VALUES = 100_000


def load(text: str) -> Value:
    """Every scalar stays a string. An error's line counts from the start of `text`."""
    # PyYAML is slow to import, and few nodes need it.
    import yaml

    try:
        loaded = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else 0
        problem = getattr(error, "problem", None) or "it cannot be read"
        raise Failure(f"not valid YAML: {problem}", "correct it, or quote it", line=line) from None
    return _expanded(loaded or "", 0, count(1))


def _expanded(value: Any, depth: int, counter: Iterator[int]) -> Value:
    # A few aliases can describe an enormous or endless value.
    check_depth(depth)
    if next(counter) > MAX_EXPANDED_VALUES:
        raise Failure(f"aliases expand to more than {MAX_EXPANDED_VALUES:,} values", "write the values out")
    if isinstance(value, list):
        return [_expanded(item, depth + 1, counter) for item in value]
    if isinstance(value, dict):
        return {key: _expanded(item, depth + 1, counter) for key, item in value.items()}
    # An escape can name half of a surrogate pair, which no file or terminal can hold.
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
