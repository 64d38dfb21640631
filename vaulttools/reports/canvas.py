"""JSON Canvas 1.0 (https://jsoncanvas.org), as far as the topic map uses it."""

from typing import Any, Literal, NamedTuple

import msgspec

OWN = "dream-"  # Starts the id of all that the toolkit draws. Anything else is the owner's.
LEGEND = f"{OWN}legend"

Item = dict[str, Any]
Side = Literal["top", "right", "bottom", "left"]


class Card(msgspec.Struct, omit_defaults=True):
    id: str
    type: str
    x: int
    y: int
    width: int
    height: int
    text: str  # Markdown.
    color: str = ""  # "1" to "6" are the theme's own.


class Line(msgspec.Struct, rename="camel"):
    id: str
    from_node: str
    to_node: str
    from_side: Side = "right"
    to_side: Side = "left"
    label: str = ""
    to_end: str = "none"


class Canvas(NamedTuple):
    cards: list[Card]
    lines: list[Line]
    added: "Document"  # What the owner has drawn, just as Obsidian saved it.


class Document(msgspec.Struct):
    nodes: list[Item] = []
    edges: list[Item] = []


def read_canvas(text: str) -> Canvas:
    """Empty if it is missing or damaged."""
    try:
        document = msgspec.json.decode(text, type=Document)
    except (msgspec.DecodeError, RecursionError):
        document = Document()
    added = Document(*([item for item in items if not _is_own(item)] for items in (document.nodes, document.edges)))
    try:
        cards = msgspec.convert(list(filter(_is_own, document.nodes)), list[Card])
        return Canvas(cards, msgspec.convert(list(filter(_is_own, document.edges)), list[Line]), added)
    except msgspec.ValidationError:
        return Canvas([], [], added)


def _is_own(item: Item) -> bool:
    return str(item.get("id")).startswith(OWN)


def canvas_text(canvas: Canvas) -> str:
    """A line of the owner's goes when a card at either end has gone."""
    ids = [card.id for card in canvas.cards] + [node.get("id") for node in canvas.added.nodes]
    joined = [edge for edge in canvas.added.edges if edge.get("fromNode") in ids and edge.get("toNode") in ids]
    document = {"nodes": [*canvas.added.nodes, *canvas.cards], "edges": [*joined, *canvas.lines]}
    return msgspec.json.format(msgspec.json.encode(document), indent=1).decode() + "\n"
