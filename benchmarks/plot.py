"""CPU time against size, on logarithmic axes, as SVG."""

from collections.abc import Mapping, Sequence
from math import log10

_COLOURS = ("#777777", "#0072b2", "#d55e00", "#009e73")
_TIMES = {10: "10 ms", 100: "100 ms", 1_000: "1 s", 10_000: "10 s"}


def svg(sizes: Sequence[int], lines: Mapping[str, Sequence[float]]) -> str:
    def x(size: float) -> int:
        return round(80 + 380 * log10(size / sizes[0]) / log10(sizes[-1] / sizes[0]))

    def y(ms: float) -> int:
        return round(300 - 80 * log10(ms / 10))

    shapes = ['<rect width="660" height="340" fill="white"/>', '<text x="10" y="20">CPU time</text>']
    for ms, label in _TIMES.items():
        shapes.append(f'<path d="M80 {y(ms)}H460" stroke="#dddddd"/>')
        shapes.append(f'<text x="70" y="{y(ms) + 4}" text-anchor="end">{label}</text>')
    shapes += (f'<text x="{x(size)}" y="324" text-anchor="middle">{size:,} tasks</text>' for size in sizes)
    for colour, (name, times) in zip(_COLOURS, lines.items(), strict=True):
        points = " ".join(f"{x(size)},{y(ms)}" for size, ms in zip(sizes, times, strict=True))
        shapes.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes.append(f'<text x="468" y="{y(times[-1]) + 4}" fill="{colour}">{name}</text>')
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="660" height="340" font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, *shapes, "</svg>", ""])
