"""What the system's schedulers have in common."""

import os
import subprocess
from abc import ABC, abstractmethod
from string import Template
from typing import NamedTuple

from vaulttools.disk import shipped
from vaulttools.errors import VaultError

Texts = dict[str, str]  # By where each one is kept.


class Entry(NamedTuple):
    """A command for a scheduler to run at some minutes of every hour."""

    id: str
    description: str
    command: list[str]
    environment: dict[str, str]
    minutes: list[int]


class Obstacle(NamedTuple):
    cause: str
    fix: str = "Run `memory jobs install` again."


class Scheduler(ABC):
    name: str
    is_manual = False  # Its texts are commands that the owner must run.

    @abstractmethod
    def is_available(self) -> bool: ...

    @abstractmethod
    def render(self, entry: Entry) -> Texts: ...

    @abstractmethod
    def installed(self, id: str) -> Texts:
        """Empty if there is no such entry."""

    @abstractmethod
    def add(self, entry: Entry) -> None:
        """Replaces the entry of the same id, and leaves all others alone."""

    @abstractmethod
    def remove(self, id: str) -> None: ...

    @abstractmethod
    def obstacle(self, id: str) -> Obstacle | None:
        """What keeps an installed entry from being run, if anything is known to."""


def fill(template: str, **values: object) -> str:
    return Template(shipped(f"jobs/templates/{template}").read_text(encoding="utf-8")).substitute(values)


def ask(*command: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Run a program that may say no. If there is no such program, the exit status is 127, as in a shell."""
    try:
        return subprocess.run(command, input=stdin, capture_output=True, env=os.environ | {"LC_ALL": "C"}, check=False)
    except FileNotFoundError:
        return subprocess.CompletedProcess(command, 127, b"", b"it is not installed")


def tell(*command: str, stdin: bytes = b"") -> None:
    if (done := ask(*command, stdin=stdin)).returncode:
        raise refusal(done)


def refusal(done: subprocess.CompletedProcess[bytes]) -> VaultError:
    return VaultError(f"`{' '.join(done.args)}` failed: {' '.join(done.stderr.decode(errors='replace').split())}")
