"""The links between notes as plain data: for other programs, and for finding a way from one note to another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape
from typing import Any

from vaulttools.vault.note import folder_of
from vaulttools.vault.vault import Vault

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_GRAPHML_KEYS = {
    "node": {"label": "string", "folder": "string", "tags": "string", "topic": "string"},
    "edge": {"kind": "string", "weight": "int"},
}


def node_link_data(vault: Vault, topics: dict[str, str]) -> dict[str, Any]:
    """In the form that networkx reads. Private notes are left out. An edge's weight is its number of links."""
    notes = {path: note for path, note in vault.notes.items() if path not in vault.private}
    edges = Counter(edge for edge in vault.edges() if edge.source in notes and edge.target in notes)
    return {
        "directed": True,
        "multigraph": True,
        "nodes": [
            {
                "id": path,
                "label": note.title,
                "folder": folder_of(path),
                "tags": list(dict.fromkeys(note.tags)),
                "topic": topics.get(path, ""),
            }
            for path, note in notes.items()
        ],
        "edges": [
            {"source": source, "target": target, "kind": kind, "weight": count}
            for (source, target, kind), count in edges.items()
        ],
    }


def graphml(graph: dict[str, Any]) -> Iterator[str]:
    """The lines of `node_link_data` as GraphML, which has no lists, so spaces part the tags."""
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for element, keys in _GRAPHML_KEYS.items():
        for key, kind in keys.items():
            yield f'<key id="{key}" for="{element}" attr.name="{key}" attr.type="{kind}"/>'
    yield '<graph edgedefault="directed">'
    for element, names in (("node", ["id"]), ("edge", ["source", "target"])):
        for item in graph[f"{element}s"]:
            attributes = " ".join(f'{name}="{_xml(item[name])}"' for name in names)
            data = "".join(f'<data key="{key}">{_xml(item[key])}</data>' for key in _GRAPHML_KEYS[element] if item[key])
            yield f"<{element} {attributes}>{data}</{element}>"
    yield "</graph>"
    yield "</graphml>"


def _xml(value: str | int | list[str]) -> str:
    return escape(_NOT_XML.sub("\ufffd", " ".join(value) if isinstance(value, list) else str(value)))


def shortest_path(vault: Vault, start: str, end: str, *, directed: bool) -> list[str]:
    """The files on the way, with both ends. Empty if there is no way. It never leads through an attachment."""
    neighbours = defaultdict(list)
    for source, target, _ in vault.edges():
        if target in vault.notes or target in (start, end):
            neighbours[source].append(target)
            if not directed:
                neighbours[target].append(source)
    came_from, queue = {start: start}, [start]
    for path in queue:
        if end in came_from:
            break
        new = dict.fromkeys((other for other in neighbours[path] if other not in came_from), path)
        came_from |= new
        queue += new
    way = [end] if end in came_from else []
    while way and way[-1] != start:
        way.append(came_from[way[-1]])
    return way[::-1]
