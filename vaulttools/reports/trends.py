"""What the journal says over time: the meters day by day, and the owner's answers week by week."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import NamedTuple

from vaulttools.journal import Cycle, Decision, Journal
from vaulttools.stages.meters import METERS
from vaulttools.vault.dates import local_date

MONTHS = 12
_LAST_TIME = 4e9  # A journal is only text, and a time past this would overflow a date on some systems.


class Reading(NamedTuple):
    day: date
    meters: dict[str, float]


class Answers(NamedTuple):
    """Counts by kind of proposal."""

    accepted: Counter[str]
    rejected: Counter[str]
    automatic: Counter[str]


def date_of(time: float) -> date:
    return local_date(min(time, _LAST_TIME))


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def readings(cycles: list[Cycle]) -> list[Reading]:
    """One for each day, oldest first, up to the last change. A meter that a cycle skipped keeps its value."""
    days: dict[date, dict[str, float]] = {}
    latest: dict[str, float] = {}
    # After the clock has been set back, the last cycle to run is the newest, whatever the others' times say.
    newest = next((cycle.time for cycle in reversed(cycles) if not cycle.backfilled), 0)
    for cycle in sorted(cycles, key=lambda cycle: cycle.time):
        known = {name: value for name, value in cycle.meters.items() if name in METERS}
        if known and (cycle.backfilled or cycle.time <= newest):
            days[date_of(cycle.time)] = latest = latest | known
    found = [Reading(*item) for item in days.items()]
    while len(found) > 1 and _as_shown(found[-1]) == _as_shown(found[-2]):
        found.pop()
    months = sorted({reading.day.replace(day=1) for reading in found})[-MONTHS - 1 :]
    return [reading for reading in found if reading.day >= months[0]]


def _as_shown(reading: Reading) -> dict[str, str]:
    """Without the inbox's age, which moves every day though nothing has happened."""
    return {name: METERS[name].show(value) for name, value in reading.meters.items() if name != "inbox_age"}


def answers_by_week(journal: Journal) -> dict[date, Answers]:
    """By each week's Monday. An answer that was undone or withdrawn does not count."""
    weeks: dict[date, Answers] = defaultdict(lambda: Answers(Counter(), Counter(), Counter()))
    for decision in {decision.id: decision for decision in journal.of(Decision)}.values():
        if decision.verdict != "withdrawn":
            week = weeks[monday_of(date_of(decision.time))]
            counts = week.rejected if decision.verdict == "rejected" else week.accepted
            (week.automatic if decision.auto else counts)[decision.kind] += 1
    return dict(weeks)
