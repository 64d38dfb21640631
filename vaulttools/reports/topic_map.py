"""The topic map. Its cards are text with obsidian:// links, since file cards would count as backlinks."""

from collections import Counter
from pathlib import Path

from vaulttools.index.topic_names import title_case
from vaulttools.reports.canvas import LEGEND, TOPIC_MAP, Canvas, Card, Line, canvas_text, read_canvas
from vaulttools.reports.folder import MARK, publish, read_report
from vaulttools.reports.layout import GAP, HEIGHT, WIDTH, Place, arrange, facing_sides, is_in_sight
from vaulttools.reports.markup import counted, link, text
from vaulttools.reports.topics import Topic, Topics
from vaulttools.vault.note import folder_of, name_of, title_of

_COLOURS = "654231"
_CENTRAL_NOTES, _LINES_PER_TOPIC, _EXAMPLES = 4, 3, 6
_LINE_CHARACTERS = 34  # What fits across a card.


def write_topic_map(root: Path, topics: Topics) -> str:
    last = {card.id: card for card in read_canvas(read_report(root, TOPIC_MAP)).nodes}
    places = arrange(topics.main, {id: (card.x, card.y) for id, card in last.items()})
    names = {topic.id: title_case(topic.name[0]) for topic in topics.main}
    cards = []
    for topic in sorted(topics.main, key=lambda topic: places[topic.id][::-1]):
        x, y = places[topic.id]
        colour = _COLOURS[(x // (WIDTH + GAP) + 3 * (y // (HEIGHT + GAP)) + y // (2 * (HEIGHT + GAP))) % 6]
        colour = (last[topic.id].color or colour) if topic.id in last else colour
        cards.append(Card(topic.id, "text", x, y, WIDTH, HEIGHT, _topic_text(root, topic, names), colour))
    canvas = Canvas(_framed(root, topics, cards), _lines(topics.main, places))
    return publish(root, TOPIC_MAP, canvas_text(canvas))


def _framed(root: Path, topics: Topics, cards: list[Card]) -> list[Card]:
    """With the legend above, and what belongs to no topic below."""
    left, top = min((card.x for card in cards), default=0), min((card.y for card in cards), default=0)
    width = max([3 * WIDTH + 2 * GAP, *(card.x + WIDTH - left for card in cards)])
    bottom = max((card.y + HEIGHT + GAP for card in cards), default=0)
    notes = sum(len(topic.notes) for topic in topics.main)
    legend = (
        f"**{counted(len(cards), 'topic')} of {counted(notes, 'note')}.** A line counts the links between two topics."
        if cards
        else "**No topics yet.** They appear as notes link to each other."
    )
    legend += f" {MARK}: cards stay where you put them, and all else is replaced by each cycle."
    rest = {id: words for id, words in _leftovers(root, topics).items() if words}
    share = (width + GAP) // max(len(rest), 2)
    return [
        Card(LEGEND, "text", left, top - 140, width, 90, legend),
        *cards,
        *(Card(id, "text", left + at * share, bottom, share - GAP, HEIGHT, rest[id]) for at, id in enumerate(rest)),
    ]


def _topic_text(root: Path, topic: Topic, names: dict[str, str]) -> str:
    about = _cut(", ".join(topic.name[1:]), _LINE_CHARACTERS - 8)
    parts = [
        f"### {text(_cut(names[topic.id], 27))}",
        f"**{counted(len(topic.notes), 'note')}**" + f" · {text(about)}" * bool(about),
        "\n".join(f"- {_short_link(root, path)}" for path in topic.notes[:_CENTRAL_NOTES]),
    ]
    if topic.bridges:
        to, _, note = topic.bridges[0]
        parts.append(f"Bridge to *{text(_cut(names[to], 27))}*: {_short_link(root, note)}")
    else:
        parts.append("No link joins it to another topic.")
    return "\n\n".join(parts)


def _leftovers(root: Path, topics: Topics) -> dict[str, str]:
    def listed(heading: str, about: str, lines: list[str]) -> str:
        return f"### {heading}\n\n{about}\n\n" + "\n".join(f"- {line}" for line in lines) if lines else ""

    def groups(heading: str, found: list[list[str]]) -> str:
        about = f"**{counted(sum(map(len, found)), 'note')}** in {counted(len(found), 'group')}"
        lines = [f"{_short_link(root, notes[0], 26)} and {len(notes) - 1:,} more" for notes in found[:_EXAMPLES]]
        return listed(heading, about, lines)

    folders = Counter(map(folder_of, topics.unlinked)).most_common(_EXAMPLES)
    first_in = {folder_of(path): path for path in reversed(topics.unlinked)}
    lone = [_short_link(root, path) for path in topics.unlinked[:_EXAMPLES]]
    if len(topics.unlinked) > _EXAMPLES and len(folders) > 1:
        lone = [
            f"{count:,} in {text(_cut(name_of(folder), 14)) or 'no folder'}: {_short_link(root, first_in[folder], 18)}"
            for folder, count in folders
        ]
    return {
        "smaller": groups("Smaller topics", topics.smaller),
        "islands": groups("Islands", topics.islands),
        "unlinked": listed("Unlinked", f"**{counted(len(topics.unlinked), 'note')}** with no link in or out", lone),
    }


def _lines(topics: list[Topic], places: dict[str, Place]) -> list[Line]:
    strongest = {
        (min(topic.id, bridge.to), max(topic.id, bridge.to)): bridge.links
        for topic in topics
        for bridge in topic.bridges[:_LINES_PER_TOPIC]
    }
    return [
        Line(f"{one}-{other}", one, other, *facing_sides(places[one], places[other]), label=f"{links:,}")
        for (one, other), links in sorted(strongest.items())
        if is_in_sight(places[one], places[other], list(places.values()))
    ]


def _short_link(root: Path, path: str, room: int = _LINE_CHARACTERS) -> str:
    return link(root, path, _cut(title_of(path), room))


def _cut(words: str, room: int) -> str:
    """Characters of East Asian scripts, and emoji, are twice as wide."""
    used = 0
    for at, character in enumerate(words):
        used += 2 if character >= "\u2e80" else 1
        if used > room:
            return words[: at - 1].rstrip(" ,") + "…"
    return words
