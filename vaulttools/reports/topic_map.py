"""The topic map. Its cards are text with obsidian:// links, since file cards would count as backlinks."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from vaulttools.index.topic_names import title_case
from vaulttools.index.topics import Topic, Topics
from vaulttools.phrasing import counted
from vaulttools.reports.canvas import LEGEND, OWN, Canvas, Card, Line, canvas_text, read_canvas
from vaulttools.reports.folder import MARK, TOPIC_MAP, publish, read_report
from vaulttools.reports.layout import GAP, HEIGHT, WIDTH, Place, arrange, facing_sides, is_in_sight
from vaulttools.reports.markup import link, text
from vaulttools.vault.note import folder_of, name_of, title_of

_CENTRAL_NOTES, _MAX_GROUPS, _MAX_UNLINKED = 5, 60, 24
_LINE_WIDTH = 34  # Characters that fit across a card.


def write_topic_map(root: Path, topics: Topics) -> str:
    canvas = read_canvas(read_report(root, TOPIC_MAP))
    last = {card.id.removeprefix(OWN): card for card in canvas.cards}
    places = arrange(topics.main, {id: (card.x, card.y) for id, card in last.items()})
    names = {topic.id: _cut(title_case(topic.name[0]), _LINE_WIDTH) for topic in topics.main}
    cards = []
    for topic in sorted(topics.main, key=lambda topic: places[topic.id][::-1]):
        x, y = places[topic.id]
        colour = last[topic.id].color if topic.id in last else _colour(x // (WIDTH + GAP), y // (HEIGHT + GAP))
        cards.append(Card(OWN + topic.id, "text", x, y, WIDTH, HEIGHT, _topic_text(root, topic, names), colour))
    canvas = Canvas(_framed(root, topics, cards), _lines(topics.main, places), canvas.added)
    return publish(root, TOPIC_MAP, canvas_text(canvas))


def _colour(column: int, row: int) -> str:
    """One of the theme's six, and another than each neighbour's in the wall."""
    return "654231"[(column + 3 * row + row // 2) % 6]


def _framed(root: Path, topics: Topics, cards: list[Card]) -> list[Card]:
    """With the legend above, and what belongs to no topic below."""
    left, top = min((card.x for card in cards), default=0), min((card.y for card in cards), default=0)
    width = max([3 * WIDTH + 2 * GAP, *(card.x + WIDTH - left for card in cards)])
    bottom = max((card.y + HEIGHT + GAP for card in cards), default=0)
    notes = sum(len(topic.notes) for topic in topics.main)
    legend = (
        f"**{counted(notes, 'note')} in {counted(len(cards), 'topic')}.** A line counts the links between neighbours."
        if cards
        else "**No topics yet.** They appear as notes link to each other."
    )
    legend += f" {MARK}: each cycle renews these cards where you put them, and keeps what you add."
    framed = [Card(LEGEND, "text", left, top - 140, width, 90, legend), *cards]
    for id, words in _leftovers(root, topics):
        shown = _width(re.sub(r"\(obsidian:[^)]*\)", "", words))
        height = 150 + 30 * (shown * WIDTH // (_LINE_WIDTH * width))
        framed.append(Card(OWN + id, "text", left, bottom, width, height, words))
        bottom += height + GAP // 3
    return framed


def _topic_text(root: Path, topic: Topic, names: dict[str, str]) -> str:
    size = counted(len(topic.notes), "note")
    about = topic.name[1:]
    while _width(f"{size} · {', '.join(about)}") > _LINE_WIDTH + 2:
        about.pop()
    parts = [
        f"### {text(names[topic.id])}",
        f"**{size}**" + f" · {text(', '.join(about))}" * bool(about),
        "\n".join(f"- {_short_link(root, path)}" for path in topic.notes[:_CENTRAL_NOTES]),
    ]
    if topic.bridges:
        to, _, note = topic.bridges[0]
        parts.append(f"Bridge to {text(_cut(names[to], 26))}: {_short_link(root, note, 26)}")
    else:
        parts.append("No link joins it to another topic.")
    return "\n\n".join(parts)


def _leftovers(root: Path, topics: Topics) -> Iterator[tuple[str, str]]:
    """The id and text of each card for notes that are in no topic."""
    for id, heading, groups in (("smaller", "Smaller topics", topics.smaller), ("islands", "Islands", topics.islands)):
        if groups:
            about = f"**{counted(sum(map(len, groups)), 'note')}** in {counted(len(groups), 'group')}"
            about += ", linked only among themselves" * (id == "islands")
            entries = [f"{_short_link(root, notes[0])}\xa0({len(notes):,})" for notes in groups[:_MAX_GROUPS]]
            yield id, _listing(heading, about, entries, len(groups))
    if unlinked := topics.unlinked:
        folders = Counter(filter(None, map(folder_of, unlinked))).most_common(3)
        about = f"**{counted(len(unlinked), 'note')}** with no link to or from another"
        about += "".join(f" · {count:,} in {text(name_of(folder))}" for folder, count in folders if count > 1)
        entries = [_short_link(root, path) for path in unlinked[:_MAX_UNLINKED]]
        yield "unlinked", _listing("Unlinked", about, entries, len(unlinked))


def _listing(heading: str, about: str, entries: list[str], total: int) -> str:
    more = [f"and {total - len(entries):,} more"] * (total > len(entries))
    return f"### {heading}\n\n{about}\n\n{' · '.join(entries + more)}"


def _lines(topics: list[Topic], places: dict[str, Place]) -> list[Line]:
    """For each topic, the best bridge that can be drawn, and any other that comes near its strongest."""
    drawn = {}
    for topic in topics:
        clear = [each for each in topic.bridges if is_in_sight(places[topic.id], places[each.to], [*places.values()])]
        for bridge in clear[:1] + [each for each in clear[1:] if each.links >= topic.bridges[0].links / 3]:
            drawn[min(topic.id, bridge.to), max(topic.id, bridge.to)] = bridge.links
    return [
        Line(f"{OWN}{one}-{other}", OWN + one, OWN + other, *facing_sides(places[one], places[other]), f"{links:,}")
        for (one, other), links in sorted(drawn.items())
    ]


def _short_link(root: Path, path: str, room: int = _LINE_WIDTH - 2) -> str:
    return link(root, path, _cut(title_of(path), room))


def _cut(words: str, room: int) -> str:
    if _width(words) <= room:
        return words
    while _width(words) >= room:
        words = words[:-1]
    return words.rstrip(" ,") + "…"


def _width(words: str) -> int:
    """Characters of East Asian scripts, and emoji, are twice as wide."""
    return len(words) + sum(character >= "\u2e80" for character in words)
