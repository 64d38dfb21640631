"""JSON Canvas 1.0 (https://jsoncanvas.org), as far as the topic map uses it."""

from typing import Literal

import msgspec

TOPIC_MAP = "Dream topics.canvas"
LEGEND = "legend"  # The id of the card that explains it.

Side = Literal["top", "right", "bottom", "left"]


class Card(msgspec.Struct):
    id: str
    type: str
    x: int
    y: int
    width: int
    height: int
    text: str = ""  # Markdown.
    color: str | msgspec.UnsetType = msgspec.UNSET  # "1" to "6" are the theme's own.


class Line(msgspec.Struct, rename="camel"):
    id: str
    from_node: str
    to_node: str
    from_side: Side = "right"
    to_side: Side = "left"
    to_end: str = "none"
    label: str = ""


class Canvas(msgspec.Struct):
    nodes: list[Card] = []
    edges: list[Line] = []


def read_canvas(text: str) -> Canvas:
    """Empty if it is missing or damaged."""
    try:
        return msgspec.json.decode(text, type=Canvas, strict=False)
    except msgspec.DecodeError:
        return Canvas()


def canvas_text(canvas: Canvas) -> str:
    return msgspec.json.format(msgspec.json.encode(canvas), indent=1).decode() + "\n"
