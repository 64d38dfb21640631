"""The two writes that need no proposal: a new file, and the properties of a note that was captured again.

`memory capture` waits for this module's imports, so the editing machinery is loaded only for a repeat.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from vaulttools.disk import inside, locked, write_atomically
from vaulttools.errors import VaultError
from vaulttools.proposals.outcomes import StaleError
from vaulttools.vault.compose import Value


def create_files(root: Path, files: Mapping[str, bytes]) -> None:
    """Write new files in the order given. It overwrites nothing, and if one fails it leaves none."""
    made = []
    try:
        for name, data in files.items():
            _create(inside(root, name), data)
            made.append(name)
    except BaseException:
        for name in made:
            (root / name).unlink(missing_ok=True)
        raise


def _create(path: Path, data: bytes) -> None:
    def require_free() -> None:
        if os.path.lexists(path):
            raise VaultError(f"{path} already exists, and is left as it is")

    write_atomically(path, data, last_check=require_free)


def reinforce(root: Path, name: str, before: bytes, changes: Mapping[str, Value]) -> None:
    """Set properties, or add to those that are given as lists. Raises StaleError unless the note is `before`."""
    from vaulttools.proposals.property_edits import add_to_list, set_property

    path, data = inside(root, name), before
    for key, value in changes.items():
        data = add_to_list(data, key, value) if isinstance(value, list) else set_property(data, key, value)

    def require_unchanged() -> None:
        if not path.is_file() or path.read_bytes() != before:
            raise StaleError("it was changed by another program meanwhile")

    with locked(root, "write"):
        write_atomically(path, data, last_check=require_unchanged)
