"""Places the topic map's cards like bricks in a wall, where each has six neighbours and none can overlap."""

import math
from itertools import combinations

from vaulttools.index.topics import Topic
from vaulttools.reports.canvas import Side

Place = tuple[int, int]  # A card's top left corner.

WIDTH, HEIGHT, GAP = 380, 340, 100
_ACROSS, _DOWN = WIDTH + GAP, HEIGHT + GAP


def arrange(topics: list[Topic], kept: dict[str, Place]) -> dict[str, Place]:
    """Cards that were on the last map stay where they are. New ones go near those they have most links with."""
    places = {topic.id: kept[topic.id] for topic in topics if topic.id in kept}
    newcomers = [topic for topic in topics if topic.id not in places]
    pulls = {topic.id: _pulls(topic) for topic in topics}
    for topic in topics:
        for other, pull in _pulls(topic).items():
            pulls[other][topic.id] += pull

    def strain(id: str, place: Place) -> float:
        # The root makes one more neighbour worth more than bringing a far card a little nearer.
        return sum(pull * math.dist(place, places[to]) ** 0.5 for to, pull in pulls[id].items() if to in places)

    columns = 3 if len(topics) <= 9 else 4  # More would not be readable across one screen.
    wall = [
        (column * _ACROSS + row % 2 * _ACROSS // 2, row * _DOWN)
        for row in range(4 * len(topics))
        for column in range(columns)
    ]
    free = [place for place in wall if not any(_overlap(place, other) for other in places.values())][: len(newcomers)]
    for topic in newcomers:
        places[topic.id] = min(free, key=lambda place: strain(topic.id, place))
        free.remove(places[topic.id])
    improved = True
    while improved:
        improved = False
        for one, other in combinations([topic.id for topic in newcomers], 2):
            before = strain(one, places[one]) + strain(other, places[other])
            places[one], places[other] = places[other], places[one]
            if strain(one, places[one]) + strain(other, places[other]) < before - 1e-6:
                improved = True
            else:
                places[one], places[other] = places[other], places[one]
    return places


def _pulls(topic: Topic) -> dict[str, float]:
    """Shares of the strongest bridge, so that a small topic has as much say in its place as a large one."""
    return {bridge.to: (bridge.links / topic.bridges[0].links) ** 2 for bridge in topic.bridges}


def _overlap(one: Place, other: Place) -> bool:
    return abs(one[0] - other[0]) < WIDTH and abs(one[1] - other[1]) < HEIGHT


def is_in_sight(start: Place, end: Place, places: list[Place]) -> bool:
    """Whether a line between two cards keeps clear of the others. One that ran behind a card would mislead."""
    steps = [(start[0] + (end[0] - start[0]) * at / 16, start[1] + (end[1] - start[1]) * at / 16) for at in range(17)]
    return not any(
        abs(x - other[0]) < WIDTH / 2 + GAP * 0.6 and abs(y - other[1]) < HEIGHT / 2 + GAP / 4
        for other in places
        if other not in (start, end)
        for x, y in steps
    )


def facing_sides(start: Place, end: Place) -> tuple[Side, Side]:
    if abs(end[1] - start[1]) > HEIGHT:
        return ("bottom", "top") if end[1] > start[1] else ("top", "bottom")
    return ("right", "left") if end[0] > start[0] else ("left", "right")
