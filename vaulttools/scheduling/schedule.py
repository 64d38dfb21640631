"""When a job is due, in local time."""

import re
from datetime import datetime

from cronsim import CronSim, CronSimError

from vaulttools.errors import VaultError

CATCH_UP_MINUTES = 15

_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d)")


class Schedule:
    """A time of day, five cron fields, or `off`."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.lower().split())
        self.is_off = self.text == "off"
        daily = _TIME_OF_DAY.fullmatch(self.text)
        self._fields = f"{daily[2]} {daily[1]} * * *" if daily else self.text
        if not self.is_off and not self._is_valid():
            raise VaultError(f"'{text}' is not a time of day (03:30), five cron fields (30 3 * * 1-5) or 'off'")

    @property
    def words(self) -> str:
        words = self.text if self.is_off else CronSim(self._fields, datetime.now()).explain()
        return words[0].lower() + words[1:]

    def next_after(self, time: float) -> float:
        return next(CronSim(self._fields, datetime.fromtimestamp(time))).timestamp()

    def wake_minutes(self) -> list[int]:
        """The minutes of each hour at which to ask whether the job is due: its own, and enough to catch up soon."""
        own = {0} if self.is_off else CronSim(self._fields, datetime.now()).minutes
        return sorted(own | set(range(min(own) % CATCH_UP_MINUTES, 60, CATCH_UP_MINUTES)))

    def _is_valid(self) -> bool:
        try:
            return len(self._fields.split()) == 5 and any(CronSim(self._fields, datetime.now()))
        except CronSimError:
            return False
