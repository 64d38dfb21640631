"""The failure that users are meant to read."""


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
