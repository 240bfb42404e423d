"""CPU time against size, on logarithmic axes, as SVG."""

from collections.abc import Mapping, Sequence
from math import log10

_COLOURS = ("#777777", "#0072b2", "#d55e00", "#009e73")
_TIMES = {10: "10 ms", 100: "100 ms", 1_000: "1 s", 10_000: "10 s"}
_OPENING_TAG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="660" height="340" font-family="sans-serif" font-size="13">'
)

# These are in pixels, from the top left corner.
_LEFT = 80
_RIGHT = 460
_BOTTOM = 300
_TENFOLD_HEIGHT = 80


def svg(sizes: Sequence[int], lines: Mapping[str, Sequence[float]]) -> str:
    """`lines` gives, for each label, the time in milliseconds at each size."""
    shapes = ['<rect width="660" height="340" fill="white"/>', '<text x="10" y="20">CPU time</text>']
    shapes += _axes(sizes)
    for colour, (label, times) in zip(_COLOURS, lines.items(), strict=True):
        points = " ".join(f"{_x(size, sizes)},{_y(ms)}" for size, ms in zip(sizes, times, strict=True))
        shapes.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes.append(f'<text x="{_RIGHT + 8}" y="{_y(times[-1]) + 4}" fill="{colour}">{label}</text>')
    return "\n".join([_OPENING_TAG, *shapes, "</svg>", ""])


def _axes(sizes: Sequence[int]) -> list[str]:
    shapes = []
    for ms, label in _TIMES.items():
        shapes.append(f'<path d="M{_LEFT} {_y(ms)}H{_RIGHT}" stroke="#dddddd"/>')
        shapes.append(f'<text x="{_LEFT - 10}" y="{_y(ms) + 4}" text-anchor="end">{label}</text>')
    for size in sizes:
        shapes.append(f'<text x="{_x(size, sizes)}" y="{_BOTTOM + 24}" text-anchor="middle">{size:,} tasks</text>')
    return shapes


def _x(size: int, sizes: Sequence[int]) -> int:
    share_of_width = log10(size / sizes[0]) / log10(sizes[-1] / sizes[0])
    return round(_LEFT + (_RIGHT - _LEFT) * share_of_width)


def _y(ms: float) -> int:
    return round(_BOTTOM - _TENFOLD_HEIGHT * log10(ms / min(_TIMES)))
