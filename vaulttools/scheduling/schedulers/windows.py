"""Task Scheduler. The toolkit changes nothing there: it prints PowerShell commands for the owner to run."""

import math
import re
import subprocess
import sys

from vaulttools.scheduling.schedulers.base import Entry, Obstacle, Scheduler, Texts, ask, fill

PLACE = "PowerShell"


class Windows(Scheduler):
    name = "windows"
    is_manual = True

    def is_available(self) -> bool:
        return sys.platform == "win32"

    def render(self, entry: Entry) -> Texts:
        program, *arguments = entry.command
        first = entry.minutes[0]
        command = fill(
            "windows.ps1",
            id=_quote(entry.id),
            description=_quote(entry.description),
            program=_quote(program.replace("python.exe", "pythonw.exe")),  # It opens no window.
            arguments=_quote(subprocess.list2cmdline(arguments)),
            first=first,
            interval=math.gcd(60, *(minute - first for minute in entry.minutes)),
        )
        return {PLACE: command}

    def installed(self, id: str) -> Texts:
        if ask("schtasks", "/Query", "/TN", id).returncode:
            return {}
        return {PLACE: f"Unregister-ScheduledTask -TaskName {_quote(id)} -Confirm:$false\n"}

    def add(self, entry: Entry) -> None:
        """The owner runs what `render` gives."""

    def remove(self, id: str) -> None:
        """The owner runs what `installed` gives."""

    def obstacle(self, id: str) -> Obstacle | None:
        return None


def _quote(text: str) -> str:
    """PowerShell takes curly quotes for straight ones."""
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
