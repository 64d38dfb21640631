"""The dashboard: each meter with its trend, and what was answered week by week.

It is made from the journal alone and never says what day it is, so an idle vault leaves it unchanged.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from vaulttools.journal import Cycle, Journal
from vaulttools.phrasing import counted
from vaulttools.reports.charts import chart, chart_grid
from vaulttools.reports.folder import DASHBOARD, FOOTER, publish
from vaulttools.reports.markup import link, text
from vaulttools.reports.trends import Answers, Reading, answers_by_week, monday_of, readings
from vaulttools.stages.meters import METERS

_ALWAYS_DRAWN = ("in_view", "connected", "own_links", "orphans", "broken_links", "quality")
_WEEKLY = ("in_view", "own_links", "orphans", "broken_links")
_WEEKS = 8


class Dashboard(NamedTuple):
    summary: str  # Markdown.
    charts: str  # HTML.
    tables: str  # Markdown.


def write_dashboard(root: Path, dashboard: Dashboard, views: dict[str, str]) -> str:
    links = " · ".join(link(root, path, words) for words, path in views.items())
    return publish(root, DASHBOARD, "\n".join([*dashboard, f"## Views\n\n{links}\n"]) + FOOTER)


def make_dashboard(journal: Journal, unrecorded: Sequence[Cycle] = ()) -> Dashboard:
    days = readings([*journal.of(Cycle), *unrecorded])
    weeks = answers_by_week(journal)
    tables = _weekly(days, weeks) + _by_kind([weeks[monday] for monday in sorted(weeks)[-_WEEKS:]])
    if not days:
        return Dashboard("Nothing has been measured yet.\n", "", tables)
    series = {name: [(day, meters[name]) for day, meters in days if name in meters] for name in METERS}
    charts = [chart(METERS[name], series[name]) for name in METERS if series[name] and _is_worth_drawing(name, days)]
    return Dashboard(f"{_summary(days)}\n", chart_grid(charts), tables)


def _is_worth_drawing(name: str, days: list[Reading]) -> bool:
    """Not a line that lies at zero, or on another line."""
    twin = {"connected_with_generated": "connected", "errors": "broken_links"}.get(name, "")
    return name in _ALWAYS_DRAWN or any(meters.get(name, 0) != meters.get(twin, 0) for _, meters in days)


def _summary(days: list[Reading]) -> str:
    last = days[-1]
    if len(days) == 1:
        return f"**First measured on {last.day}.** In a vault with git, `memory meters --backfill` adds the past."
    before = next((day for day in reversed(days) if (last.day - day.day).days >= 7), days[0])
    moves: dict[str, list[str]] = {"Better": [], "Worse": []}
    for name, meter in METERS.items():
        change = name in last.meters and meter.change(last.meters[name], before.meters.get(name))
        if change and meter.better and name in (*_ALWAYS_DRAWN, "twins", "inbox"):
            improved = (last.meters[name] - before.meters[name]) * meter.better > 0
            moves["Better" if improved else "Worse"].append(f"{meter.label.lower()} {change}")
    verdicts = [f"**{verdict}:** {', '.join(changes)}." for verdict, changes in moves.items() if changes]
    return " ".join([f"From {before.day} to {last.day}.", *(verdicts or ["**No better and no worse.**"])])


def _weekly(days: list[Reading], answers: dict[date, Answers]) -> str:
    """Only weeks in which something was answered or a meter moved."""
    rows: dict[date, list[str]] = {}
    earlier: dict[str, float] = {}
    for monday, meters in {monday_of(day): meters for day, meters in days}.items():
        if any(meters.get(name) != earlier.get(name) for name in _WEEKLY) or monday in answers:
            rows[monday] = [_moved(name, meters, earlier) for name in _WEEKLY]
        earlier = meters
    columns = ["Week of", *(METERS[name].label for name in _WEEKLY), "Proposals accepted"]
    lines = [
        [str(monday), *rows.get(monday, [""] * len(_WEEKLY)), _acceptance(answers.get(monday))]
        for monday in sorted(rows.keys() | answers.keys(), reverse=True)[:_WEEKS]
    ]
    if answers:
        return _table("Week by week", columns, lines)
    table = _table("Week by week", columns[:-1], [line[:-1] for line in lines])
    return f"{table}\nAcceptance rates will appear here when you have answered a proposal.\n"


def _moved(name: str, meters: dict[str, float], earlier: dict[str, float]) -> str:
    if name not in meters:
        return ""
    change = METERS[name].change(meters[name], earlier.get(name))
    return METERS[name].show(meters[name]) + f" ({change})" * bool(change)


def _acceptance(answers: Answers | None) -> str:
    if not answers:
        return "–"
    accepted, rejected, automatic = (counts.total() for counts in answers)
    parts = [f"{accepted:,} of {accepted + rejected:,} ({_rate(accepted, rejected)})"] if accepted + rejected else []
    return ", ".join(parts + [f"{automatic:,} automatic"] * bool(automatic))


def _by_kind(weeks: list[Answers]) -> str:
    accepted = sum((week.accepted for week in weeks), Counter[str]())
    rejected = sum((week.rejected for week in weeks), Counter[str]())
    rows = [
        [text(kind), f"{accepted[kind]:,}", f"{rejected[kind]:,}", _rate(accepted[kind], rejected[kind])]
        for kind, _ in (accepted + rejected).most_common()
    ]
    heading = f"Your answers in the last {counted(len(weeks), 'week')} of review".replace(" 1 week", " week")
    return "\n" + _table(heading, ["Kind of proposal", "Accepted", "Rejected", "Acceptance"], rows) if rows else ""


def _rate(accepted: int, rejected: int) -> str:
    return f"{accepted / (accepted + rejected):.0%}"


def _table(heading: str, columns: list[str], rows: list[list[str]]) -> str:
    lines = [columns, ["---", *["---:"] * (len(columns) - 1)], *rows]
    return f"## {heading}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines) if rows else ""
