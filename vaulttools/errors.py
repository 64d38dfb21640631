"""The failure that users are meant to read."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class VaultError(Exception):
    """A command cannot be carried out. The message names the cause, and is shown without a traceback."""


def missing_extra(name: str) -> str:
    return f'the `{name}` extra; in a clone of vaulttools, run: pipx install --force ".[ingest,mcp]"'


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, VaultError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error}. This is a fault in vaulttools; VAULTTOOLS_DEBUG=1 shows its traceback"


@contextmanager
def surviving(note: Callable[[str], None]) -> Iterator[None]:
    """A failure of the block is described to `note`, and the work after it goes on."""
    try:
        yield
    except Exception as error:
        if os.environ.get("VAULTTOOLS_DEBUG"):
            raise
        note(describe(error))
