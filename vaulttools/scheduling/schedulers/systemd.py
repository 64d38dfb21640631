"""systemd: a service and a timer of the user's own for each entry."""

import os
from pathlib import Path

from vaulttools.disk import write_atomically
from vaulttools.scheduling.schedulers.base import Entry, Obstacle, Scheduler, Texts, ask, fill, tell

_SYSTEMCTL = ("systemctl", "--user")
_IN_QUOTES = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})


class Systemd(Scheduler):
    name = "systemd"

    def is_available(self) -> bool:
        return ask(*_SYSTEMCTL, "show", "--property=Version").returncode == 0

    def render(self, entry: Entry) -> Texts:
        # The program is not the first word, in which systemd allows no quote or backslash.
        words = [*(f"{name}={value}" for name, value in entry.environment.items()), "nice", *entry.command]
        values = {
            "description": entry.description.replace("%", "%%").rstrip("\\"),
            "command": " ".join(f'"{word.translate(_IN_QUOTES)}"' for word in words),
            "minutes": ",".join(f"{minute:02}" for minute in entry.minutes),
        }
        return {str(unit): fill(f"systemd{unit.suffix}", **values) for unit in _units(entry.id)}

    def installed(self, id: str) -> Texts:
        return {str(unit): os.fsdecode(unit.read_bytes()) for unit in _units(id) if unit.exists()}

    def add(self, entry: Entry) -> None:
        for unit, text in self.render(entry).items():
            write_atomically(Path(unit), os.fsencode(text))
        tell(*_SYSTEMCTL, "daemon-reload")
        tell(*_SYSTEMCTL, "enable", "--now", f"{entry.id}.timer")

    def remove(self, id: str) -> None:
        """The files go even if systemd does not answer, as it may not over ssh."""
        ask(*_SYSTEMCTL, "disable", "--now", f"{id}.timer")
        for unit in (*_units(id), _folder() / "timers.target.wants" / f"{id}.timer"):
            unit.unlink(missing_ok=True)
        ask(*_SYSTEMCTL, "daemon-reload")

    def obstacle(self, id: str) -> Obstacle | None:
        if ask(*_SYSTEMCTL, "is-active", f"{id}.timer").returncode:
            return Obstacle(f"The timer {id} is not active.")
        return None


def _folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")


def _units(id: str) -> list[Path]:
    return [_folder() / f"{id}.service", _folder() / f"{id}.timer"]
