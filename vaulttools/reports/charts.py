"""A meter and its trend as inline SVG, which takes its colours from the theme around it."""

from datetime import date
from html import escape
from itertools import accumulate, pairwise
from statistics import median

from vaulttools.stages.meters import Meter

_WIDTH, _HEIGHT = 240, 152
_LEFT, _RIGHT, _TOP, _BOTTOM = 14, 226, 74, 124
_LONG_GAP = 62  # Days. An unusually long time without readings is shortened and dotted, or it would fill the chart.
# Obsidian defines these variables for each theme. The second value reads on both white and black.
_COLOURS = {
    1: "var(--color-green,rgb(31,150,84))",
    -1: "var(--color-red,rgb(224,72,82))",
    0: "var(--color-blue,rgb(58,128,226))",
}

Series = list[tuple[date, float]]


def chart_grid(charts: list[str]) -> str:
    """One HTML block. A blank line would end it, and Obsidian would show the rest as text."""
    share = 23 if len(charts) % 3 else 30  # Rows of four, or of three where that leaves no gap.
    style = f"display:grid;grid-template-columns:repeat(auto-fill,minmax(max(200px,{share}%),1fr));gap:12px"
    return "\n".join([f'<div style="{style}">', *charts, "</div>\n"])


def chart(meter: Meter, series: Series) -> str:
    (first_day, first), (last_day, last) = series[0], series[-1]
    change = meter.change(last, first)
    verdict = meter.better * (1 if last > first else -1) * bool(change)
    colour = _COLOURS[verdict]
    trend = f"{change} since {_day(first_day)}" + {1: ", better", -1: ", worse", 0: ""}[verdict] if change else "steady"
    parts = [
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" rx="10" fill="currentColor" fill-opacity=".05"/>',
        _text(_LEFT, 25, meter.label, 'font-size="13" opacity=".8"'),
        _text(_LEFT, 56, meter.show(last), 'font-size="27" font-weight="600"'),
        _text(_RIGHT, 56, change, f'font-size="14" font-weight="600" text-anchor="end" style="fill:{colour}"'),
        _text(_RIGHT, 142, _day(last_day), 'font-size="11" opacity=".7" text-anchor="end"'),
        _line(series, colour),
    ]
    if first_day != last_day:
        parts.append(_text(_LEFT, 142, f"{_day(first_day)}: {meter.show(first)}", 'font-size="11" opacity=".7"'))
    label = escape(f"{meter.label}: {meter.show(last)}, {trend}")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" width="100%" fill="currentColor" '
        f'role="img" aria-label="{label}">{"".join(parts)}</svg>'
    )


def _line(series: Series, colour: str) -> str:
    values = [value for _, value in series]
    low, high = min(values), max(values)
    # At least a tenth of the value is in view, so that a ripple does not look like a cliff.
    span = max(high - low, abs(high) / 10) or 1
    middle = (low + high) / 2 if high else span / 2
    gaps = [(later - earlier).days for (earlier, _), (later, _) in pairwise(series)]
    longest = max(_LONG_GAP, 3 * median(gaps or [0]))
    days = [0, *accumulate(min(gap, longest) for gap in gaps)]
    xs = [_RIGHT - (_RIGHT - _LEFT) * (days[-1] - day) / (days[-1] or 1) for day in days]
    ys = [(_TOP + _BOTTOM) / 2 - (_BOTTOM - _TOP) * (value - middle) / span for value in values]
    points = [f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True)]
    solid = "".join(f"{'LM'[gap > longest]}{point}" for gap, point in zip(gaps, points[1:], strict=True))
    dotted = "".join(f"M{a}L{b}" for gap, (a, b) in zip(gaps, pairwise(points), strict=True) if gap > longest)
    floor = _BOTTOM + 4
    return (
        f'<path d="M{_LEFT},{floor}H{_RIGHT}" stroke="currentColor" stroke-opacity=".2"/>'
        f'<g style="fill:{colour};stroke:{colour}" stroke-width="2" stroke-linejoin="round" stroke-linecap="round">'
        f'<path d="M{xs[0]:.1f},{floor}L{" ".join(points)}V{floor}" stroke="none" fill-opacity=".13"/>'
        f'<path d="M{points[0]}{solid}" fill="none"/><path d="{dotted}" fill="none" stroke-dasharray="0 5"/>'
        f'<circle cx="{_RIGHT}" cy="{ys[-1]:.1f}" r="2.5"/></g>'
    )


def _text(x: int, y: int, words: str, attributes: str) -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{escape(words)}</text>' if words else ""


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
