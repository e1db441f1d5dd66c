"""Draws learning curves as line plots in SVG."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from html import escape

from rulenerc.diagnostics import printable
from rulenerc.experiments.curves import Curve
from rulenerc.experiments.validation import counts_of

_WIDTH, _HEIGHT = 420, 280
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 396, 48, 238  # of the frame
_MAX_TICKS = 6
# Colours that the colour-blind can tell apart, and dashes for print.
_STROKES = (("#0072b2", ""), ("#d55e00", ' stroke-dasharray="6 3"'), ("#333", ' stroke-dasharray="2 2"'))


def curve_plot(curve: Curve, title: str, label: str | None = None) -> str:
    """Plot recall, precision and F1, for the entities of one label or for all."""
    counts = [counts_of(point.scores, label) for point in curve.points]
    lines = {name: [100 * getattr(each, name.lower()) for each in counts] for name in ("recall", "precision", "F1")}
    return _plot(title, curve.unit, [point.size for point in curve.points], lines)


def _plot(title: str, unit: str, sizes: Sequence[float], lines: Mapping[str, Sequence[float]]) -> str:
    percents = [percent for line in lines.values() for percent in line]
    x_ticks, y_ticks = _ticks(0, max(*sizes, 5)), _ticks(max(0, min(percents) - 3), min(100, max(percents) + 3))

    def x(size: float) -> int:
        return round(_LEFT + (_RIGHT - _LEFT) * size / x_ticks[-1])

    def y(percent: float) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (percent - y_ticks[0]) / (y_ticks[-1] - y_ticks[0]))

    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        _text(_LEFT, 18, title, "start", ' font-weight="bold"'),
        _text((_LEFT + _RIGHT) // 2, _HEIGHT - 8, unit, "middle"),
        f'<path stroke="#ddd" d="{"".join(f"M{_LEFT} {y(tick)}H{_RIGHT}" for tick in y_ticks)}"/>',
        *(_text(_LEFT - 6, y(tick) + 4, f"{tick}%", "end") for tick in y_ticks),
        *(_text(x(tick), _BOTTOM + 16, f"{tick:,}", "middle") for tick in x_ticks),
    ]
    for number, ((name, line), (colour, dashes)) in enumerate(zip(lines.items(), _STROKES, strict=False)):
        points, key = [(x(size), y(percent)) for size, percent in zip(sizes, line, strict=True)], _LEFT + 104 * number
        path = f"M{key} 32h24M" + " ".join(f"{left} {top}" for left, top in points)
        dots = "".join(f"M{left} {top}h0" for left, top in points)
        shapes += [
            f'<path fill="none" stroke-width="1.5" stroke="{colour}"{dashes} d="{path}"/>',
            f'<path stroke-width="5" stroke-linecap="round" stroke="{colour}" d="{dots}"/>',
            _text(key + 30, 36, name, "start"),
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}" '
        'font-family="sans-serif" font-size="12">\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def _ticks(low: float, high: float) -> range:
    """Return round numbers that enclose the range."""
    steps = (digit * 10**power for power in range(12) for digit in (1, 2, 5))
    step = next(step for step in steps if high - low <= step * _MAX_TICKS)
    return range(math.floor(low / step) * step, math.ceil(high / step) * step + 1, step)


def _text(left: int, top: int, text: str, anchor: str, style: str = "") -> str:
    return f'<text x="{left}" y="{top}" text-anchor="{anchor}"{style}>{escape(printable(text))}</text>'
