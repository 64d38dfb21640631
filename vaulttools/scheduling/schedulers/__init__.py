"""The system's schedulers."""

from vaulttools.scheduling.schedulers.base import Scheduler
from vaulttools.scheduling.schedulers.cron import Cron
from vaulttools.scheduling.schedulers.launchd import Launchd
from vaulttools.scheduling.schedulers.systemd import Systemd
from vaulttools.scheduling.schedulers.windows import Windows

# In order of preference.
SCHEDULERS: dict[str, Scheduler] = {each.name: each for each in (Windows(), Launchd(), Systemd(), Cron())}
