import math
from datetime import datetime

import pytest

from vaulttools.errors import VaultError
from vaulttools.scheduling.logbook import Run
from vaulttools.scheduling.manifest import load_job
from vaulttools.scheduling.runner import due_time
from vaulttools.scheduling.schedule import Schedule


def at(day, hour, minute=0):
    """In June 2026, whose first day is a Monday."""
    return datetime(2026, 6, day, hour, minute).timestamp()


@pytest.mark.parametrize(
    ("text", "after", "expected"),
    [
        ("03:30", at(1, 3, 29), at(1, 3, 30)),
        ("3:30", at(1, 3, 30) + 0.4, at(2, 3, 30)),
        (" 22:05 ", at(1, 9), at(1, 22, 5)),
        ("0 9 * * Sat", at(1, 9), at(6, 9)),
        ("*/20 * * * *", at(1, 9, 41), at(1, 10)),
    ],
)
def test_the_next_time(text, after, expected):
    assert Schedule(text).next_after(after) == expected


@pytest.mark.parametrize("text", ["25:00", "nightly", "* * * *", "* * * * * *", "0 0 31 2 *", "* * * * * touch x"])
def test_nonsense_is_refused(text):
    with pytest.raises(VaultError, match="not a time of day"):
        Schedule(text)


@pytest.mark.parametrize(
    ("text", "minutes"),
    [("03:30", [0, 15, 30, 45]), ("22:07", [7, 22, 37, 52]), ("0,10 * * * *", [0, 10, 15, 30, 45])],
)
def test_a_job_is_woken_on_time_and_every_quarter_hour(text, minutes):
    assert Schedule(text).wake_minutes() == minutes


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([], at(5, 8)),
        ([Run(at(5, 3, 30), "ok")], at(6, 3, 30)),
        ([Run(at(1, 3, 30), "ok")], at(2, 3, 30)),
        ([Run(at(5, 3, 30), "failed")], at(6, 3, 30)),
        ([Run(at(4, 3, 30), "ok"), Run(at(5, 3, 30), "interrupted")], at(5, 3, 30)),
        ([Run(at(4, 3, 30), "ok"), Run(at(5, 7), "paused")], at(5, 3, 30)),
        ([Run(at(4, 3, 30), "ok"), Run(at(28, 3, 30), "ok")], at(5, 3, 30)),
    ],
    ids=["never run", "ran tonight", "slept", "failed", "shut down", "paused", "clock set back"],
)
def test_when_the_nightly_job_is_due(tmp_path, runs, expected):
    assert due_time(load_job(tmp_path, "dream"), runs, now=at(5, 8)) == expected


def test_a_job_that_is_off_is_never_due(small_vault):
    vault = small_vault(settings='[jobs.dream]\nschedule = "Off"')
    assert due_time(load_job(vault.root, "dream"), [], now=at(5, 8)) == math.inf
