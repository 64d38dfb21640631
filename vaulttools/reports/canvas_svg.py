"""Draws a canvas as SVG, for reading without Obsidian."""

import math
from collections.abc import Callable
from html import escape

from vaulttools.reports.canvas import Card, Line, Side

_OUTWARD = {"top": (0, -1), "right": (1, 0), "bottom": (0, 1), "left": (-1, 0)}
_MARGIN = 4


def canvas_svg(cards: list[Card], lines: list[Line], render: Callable[[str], str]) -> str:
    """`render` turns a card's Markdown into HTML."""
    if not cards:
        return ""
    by_id = {card.id: card for card in cards}
    left, top = min(card.x for card in cards) - _MARGIN, min(card.y for card in cards) - _MARGIN
    width = max(card.x + card.width for card in cards) + _MARGIN - left
    height = max(card.y + card.height for card in cards) + _MARGIN - top
    shapes = [
        _line(line, by_id[line.from_node], by_id[line.to_node])
        for line in lines
        if line.from_node in by_id and line.to_node in by_id
    ]
    shapes += [_card(card, render(card.text)) for card in cards]
    svg = f'<svg viewBox="{left} {top} {width} {height}">{"".join(shapes)}</svg>'
    return f'<div class="map" style="--width:{width}px">{svg}</div>'


def _card(card: Card, html: str) -> str:
    style = f' style="--colour:var(--canvas-{card.color})"' if card.color in tuple("123456") else ""
    box = f'x="{card.x}" y="{card.y}" width="{card.width}" height="{card.height}"'
    return f'<foreignObject {box}><div class="card"{style}>{html}</div></foreignObject>'


def _line(line: Line, start: Card, end: Card) -> str:
    points = [
        _beside(start, line.from_side, 0),
        _beside(start, line.from_side, 60),
        _beside(end, line.to_side, 60),
        _beside(end, line.to_side, 0),
    ]
    x, y = (
        sum(weight * point[axis] for weight, point in zip((1, 3, 3, 1), points, strict=True)) / 8 for axis in (0, 1)
    )
    first, *rest = (f"{x:.0f},{y:.0f}" for x, y in points)
    digits = line.label.replace(",", "")[:6]
    thickness = 1.5 + math.log1p(int(digits)) if digits.isdecimal() else 2
    return (
        f'<path d="M{first}C{" ".join(rest)}" stroke-width="{thickness:.1f}"/>'
        f'<text x="{x:.0f}" y="{y:.0f}">{escape(line.label)}</text>'
    )


def _beside(card: Card, side: Side, distance: int) -> tuple[float, float]:
    across, down = _OUTWARD[side]
    return (
        card.x + card.width / 2 + across * (card.width / 2 + distance),
        card.y + card.height / 2 + down * (card.height / 2 + distance),
    )
