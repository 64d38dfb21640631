"""The switch for all unattended work on a vault."""

import os
from pathlib import Path

from vaulttools.disk import LOCAL, inside, local, write_atomically

PAUSED = f"{LOCAL}/paused"
PAUSED_NOTICE = "Unattended work is paused; `memory resume` starts it again."


def is_paused(root: Path) -> bool:
    return os.path.exists(root / PAUSED)


def pause(root: Path) -> None:
    write_atomically(local(root, Path(PAUSED).name), b"")


def resume(root: Path) -> None:
    inside(root, PAUSED).unlink(missing_ok=True)
