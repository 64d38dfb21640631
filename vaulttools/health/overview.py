"""The last cycle, the queue and the inbox, at a glance."""

from collections import Counter
from pathlib import Path

from msgspec import Struct

from vaulttools.index.snapshot import take_snapshot
from vaulttools.pause import is_paused
from vaulttools.proposals.queue import load_queue
from vaulttools.reports.folder import DIGEST, report_path
from vaulttools.reports.review_map import read_ticks
from vaulttools.scheduling.status import JobStatus, job_statuses
from vaulttools.stages.inbox import inbox_notes


class LastCycle(Struct):
    time: float
    digest: str | None
    meters: dict[str, float]


class Waiting(Struct):
    waiting: int
    ticked: int
    by_stage: dict[str, int]


class Inbox(Struct):
    folder: str
    notes: int


class Overview(Struct, kw_only=True):
    vault: str
    notes: int
    last_cycle: LastCycle | None  # On any device.
    queue: Waiting
    inbox: Inbox
    paused: bool
    jobs: list[JobStatus]


def overview(root: Path, now: float) -> Overview:
    snapshot = take_snapshot(root, now, for_reports=False)
    vault = snapshot.vault
    cycles = snapshot.journal.nights()
    digest_path = report_path(root, DIGEST)
    written = digest_path if (root / digest_path).exists() else None
    proposals, ticks = load_queue(root).waiting(snapshot), read_ticks(root)
    return Overview(
        vault=str(root),
        notes=len(vault.notes),
        last_cycle=LastCycle(cycles[-1].time, written, cycles[-1].meters) if cycles else None,
        queue=Waiting(
            len(proposals),
            len({proposal.id for proposal in proposals} & (ticks.accept | ticks.never)),
            dict(Counter(proposal.stage for proposal in proposals)),
        ),
        inbox=Inbox(vault.inbox, len(inbox_notes(vault))),
        paused=is_paused(root),
        jobs=job_statuses(root, now),
    )
