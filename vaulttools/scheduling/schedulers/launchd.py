"""launchd: one agent of the user's own for each entry."""

import os
import shutil
from pathlib import Path

from vaulttools.disk import write_atomically
from vaulttools.scheduling.schedulers.base import Entry, Obstacle, Scheduler, Texts, ask, fill, tell


class Launchd(Scheduler):
    name = "launchd"

    def is_available(self) -> bool:
        return bool(shutil.which("launchctl"))

    def render(self, entry: Entry) -> Texts:
        import plistlib

        agent = plistlib.loads(fill("launchd.plist").encode()) | {
            "Label": entry.id,
            "ProgramArguments": entry.command,
            "EnvironmentVariables": entry.environment,
            # Unlike StartInterval, this fires on waking if its time passed during sleep.
            "StartCalendarInterval": [{"Minute": minute} for minute in entry.minutes],
        }
        return {str(_agent(entry.id)): plistlib.dumps(agent).decode()}

    def installed(self, id: str) -> Texts:
        return {str(_agent(id)): os.fsdecode(_agent(id).read_bytes())} if _agent(id).exists() else {}

    def add(self, entry: Entry) -> None:
        self.remove(entry.id)  # launchd refuses to load a label twice.
        for agent, text in self.render(entry).items():
            write_atomically(Path(agent), text.encode())
            Path(agent).chmod(0o644)  # It also refuses a file that others may write.
            tell("launchctl", "bootstrap", _domain(), agent)

    def remove(self, id: str) -> None:
        ask("launchctl", "bootout", f"{_domain()}/{id}")
        _agent(id).unlink(missing_ok=True)

    def obstacle(self, id: str) -> Obstacle | None:
        if ask("launchctl", "print", f"{_domain()}/{id}").returncode:
            return Obstacle(f"The agent {id} is not loaded.")
        return None


def _agent(id: str) -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{id}.plist"


def _domain() -> str:
    return f"gui/{os.getuid()}"
