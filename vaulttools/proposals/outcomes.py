"""Why an operation was not carried out."""


class StaleError(Exception):
    """What the operation needs is no longer true. The message says what."""


class AlreadyDoneError(StaleError):
    """The vault is already as the operation would leave it."""
