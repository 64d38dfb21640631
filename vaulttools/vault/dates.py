"""Dates as people write them in properties and names."""

import re
from datetime import date, datetime
from typing import Any

DAY = 86400
CREATED_KEYS = frozenset({"created", "captured", "date", "date created", "date_created", "created_at", "creation date"})
UPDATED_KEYS = frozenset({"updated", "modified", "lastmod", "date modified", "date_modified", "updated_at", "last"})
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_YEAR_FIRST = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:[-/._年] ?(\d\d?)[-/._月] ?(\d\d?)(?!\d)|(\d\d)(\d\d)(?=\D|\d{4}|$))"
)
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-/.]) ?(\d\d?)\2 ?((?:19|20)\d\d)(?!\d)")
_IN_WORDS = re.compile(
    r"(?i)(?:(\d\d?)(?:st|nd|rd|th|\.)?[ -]+)?"
    r"\b([a-z]{3})[a-z]*\.?,?[ -]+(?:(\d\d?)(?:st|nd|rd|th)?,? +)?((?:19|20)\d\d)\b"
)
# These are dates only where a date is expected. Each has the form that `readings` knows.
_SHORT_FORMS = (
    (r"(\d\d?([-/. ])\w{1,9}\2)(\d\d)\b", r"\g<1>20\3"),
    (r"(\d{4})[- ]([A-Za-z]+)[- ](\d\d?)\b", r"\3 \2 \1"),
    (r"\d{4}-\d\d$", r"\g<0>-28"),
    (r"[A-Za-z]+ \d{4}$", r"28 \g<0>"),
)


def readings(value: Any) -> list[float]:
    """The days that a value may name, as local midnights: none, one, or two for the likes of 01/02/2024."""
    text = str(value)[:80] if isinstance(value, str | int) else ""
    days: set[tuple[int, int, int]] = set()
    if found := _YEAR_FIRST.search(text):
        days = {(int(found[1]), int(found[2] or found[4]), int(found[3] or found[5]))}
    elif found := _YEAR_LAST.search(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        days = {(year, second, first)} if found[2] == "." else {(year, second, first), (year, first, second)}
    elif (found := _IN_WORDS.search(text)) and found[2].lower() in MONTHS and (found[1] or found[3]):
        days = {(int(found[4]), MONTHS.index(found[2].lower()) + 1, int(found[1] or found[3]))}
    return sorted(time for day in days if (time := _time_of(*day)) is not None)


def parse_date(value: Any) -> float | None:
    """The day that a property names. Of two readings it takes the later, so nothing is thought older than it is."""
    while isinstance(value, list) and value:  # An unquoted [[2024-05-01]] is a list in a list.
        value = value[-1]
    if days := readings(value):
        return max(days)
    text = str(value).strip()[:80]
    if re.fullmatch(r"1\d{9}(?:\d{3})?", text):  # Seconds or milliseconds since 1970.
        return int(text[:10])
    in_full = (found.expand(full) for form, full in _SHORT_FORMS if (found := re.match(form, text)))
    return max(readings(next(in_full, "")), default=None)


def _time_of(year: int, month: int, day: int) -> float | None:
    try:
        return datetime(year, month, day).timestamp()
    except (ValueError, OSError):  # Windows has no local times before 1970.
        return None


def local_date(time: float) -> date:
    return datetime.fromtimestamp(max(time, 2 * DAY)).date()


def day_of(time: float) -> str:
    """The local calendar day, as YYYY-MM-DD."""
    return local_date(time).isoformat()
