"""The stretches of time that a query names."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from vaulttools.vault.dates import readings

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, 9)} | {
    "sept": 9
}
_YEAR = r"((?:19|20)\d\d)"
_DAY_OF = re.compile(r"(\d(?:st|nd|rd|th)?) of\b")
_DAY_AND_YEAR = re.compile(r"(?:\S+ ){0,2}\S*(?:19|20)\d\d\S*")
_MONTH_AND_YEAR = re.compile(rf"\b([a-z]{{3,9}})\.?,?(?: of)? ?{_YEAR}\b|(?<!\d){_YEAR}[-/年](\d\d?)(?!\d)")
_MONTH_ALONE = re.compile(rf"\b(?:in|during|of|since|last|early|late|mid)[ -]({_MONTHS.replace(' ', '|')})\b")
_YEAR_ALONE = re.compile(rf"(?<![\w.]){_YEAR}(?![\d])")
_RELATIVE = re.compile(r"\b(?:today|yesterday|(this|last) (week|month|year))\b")


class Period(NamedTuple):
    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def days_from(self, day: date) -> int:
        """Negative before it, 0 within it, positive after it."""
        return min((day - self.first).days, 0) + max((day - self.last).days, 0)


def named_periods(text: str, today: date) -> list[Period]:
    """The most exact time that the text names. It may be several, as with 01/02/2024 or a month with no year."""
    text = _DAY_OF.sub(r"\1", " ".join(text.lower().split()))
    if days := [
        date.fromtimestamp(time) for found in _DAY_AND_YEAR.findall(text) for time in readings(found.replace(",", ", "))
    ]:
        return [Period(day, day) for day in days]
    months = [
        (int(year or leading_year), _MONTH_NUMBERS.get(name, 0) if name else int(number))
        for name, year, leading_year, number in _MONTH_AND_YEAR.findall(text)
    ]
    if found := [_month(year, month) for year, month in months if 1 <= month <= 12]:
        return found
    years = sorted(set(map(int, _YEAR_ALONE.findall(text))))
    if names := sorted(set(_MONTH_ALONE.findall(text))):
        return [_month(year, _MONTH_NUMBERS[name]) for name in names for year in years or range(1990, today.year + 1)]
    if years:
        return [_year(year) for year in years]
    return [_relative(found, today) for found in _RELATIVE.finditer(text)]


def _month(year: int, month: int) -> Period:
    return Period(date(year, month, 1), date(year + month // 12, month % 12 + 1, 1) - timedelta(1))


def _year(year: int) -> Period:
    return Period(date(year, 1, 1), date(year, 12, 31))


def _relative(found: re.Match[str], today: date) -> Period:
    back = found[1] == "last" or found[0] == "yesterday"
    if found[2] == "year":
        return _year(today.year - back)
    if found[2] == "month":
        day = today - timedelta(today.day * back)
        return _month(day.year, day.month)
    if found[2] == "week":
        monday = today - timedelta(today.weekday() + 7 * back)
        return Period(monday, monday + timedelta(6))
    return Period(today - timedelta(back), today - timedelta(back))
