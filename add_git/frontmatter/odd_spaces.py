"""Characters that look like a space, or like nothing. They come with text that is pasted from a page or a chat."""

import re

_WIDE = "\u00a0\u2000-\u200a\u202f\u205f\u3000"
_INVISIBLE = "\u200b\u2060\ufeff"
ODD_SPACE = f"[{_WIDE}{_INVISIBLE}]"

FIX = "type the line's spaces again, as ordinary ones"


def has_any(text: str) -> bool:
    return not text.isascii() and re.search(ODD_SPACE, text) is not None


def as_it_looks(text: str) -> str:
    """The text that a person sees."""
    return re.sub(f"[{_WIDE}]", " ", re.sub(f"[{_INVISIBLE}]", "", text))


def complaint(line: str) -> str:
    """Which character it is and where, since nobody can see it. The line must have one."""
    found = re.search(ODD_SPACE, line)
    assert found
    name = "an unusual space"
    if found[0] == "\u00a0":
        name = "a no-break space"
    return f"this line cannot be read: it has {name} (U+{ord(found[0]):04X}) in column {found.start() + 1}"
