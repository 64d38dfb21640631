"""Stages read a snapshot and return what they found. They write nothing to the vault and do not read the time."""

from typing import Literal

from msgspec import Struct

from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import Attention

Severity = Literal["error", "warning", "info"]


class Finding(Struct, frozen=True):
    rule: str
    path: str
    line: int
    severity: Severity
    message: str
    repair: Proposal | None = None


class StageResult(Struct, kw_only=True):
    proposals: list[Proposal] = []  # The guards choose among them, best confidence first.
    findings: list[Finding] = []
    attention: list[Attention] = []  # Most important first.
    meters: dict[str, float] = {}  # Named in `meters.METERS`.
    partial: bool = False  # Only some notes were looked at, so this stage's waiting proposals stay in the queue.
