"""The failure that users are meant to read."""


class VaultError(Exception):
    """A command cannot be carried out. The message names the cause, and is shown without a traceback."""
