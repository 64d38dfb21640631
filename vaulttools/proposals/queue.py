"""The proposals that wait for an answer on this device."""

from pathlib import Path

import msgspec

from vaulttools.disk import LOCAL, local, read_state, write_atomically
from vaulttools.errors import VaultError
from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.proposal import Proposal
from vaulttools.vault.dates import DAY

FORMAT = 1
_ACCEPTED_FOR = 300 * DAY


class Attention(msgspec.Struct, frozen=True):
    """Something for the owner to look at, with no edit to go with it."""

    section: str  # Its heading on the review map.
    paths: list[str]
    text: str  # Plain text.


class Queue(msgspec.Struct):
    proposals: list[Proposal] = []  # Answered ones stay until the next cycle, so that undo brings them back.
    offered: dict[str, float] = {}  # When each id was first offered.
    attention: dict[str, list[Attention]] = {}  # By stage.
    cycle_time: float = 0  # When a cycle last made the queue.
    version: int = FORMAT

    def waiting(self, snapshot: Snapshot) -> list[Proposal]:
        return [proposal for proposal in self.proposals if not is_answered(proposal, snapshot)]


def is_answered(proposal: Proposal, snapshot: Snapshot) -> bool:
    """A rejection lasts. An acceptance lasts long enough that an edit the owner took out is not pressed again."""
    decision = snapshot.answer(proposal.kind, proposal.paths, proposal.detail)
    return decision is not None and (decision.verdict == "rejected" or snapshot.now - decision.time < _ACCEPTED_FOR)


def is_rejected(proposal: Proposal, snapshot: Snapshot) -> bool:
    return snapshot.is_rejected(proposal.kind, proposal.paths, proposal.detail)


def load_queue(root: Path) -> Queue:
    path = root / LOCAL / "queue.json"
    queue = read_state(path, Queue)
    if queue.version > FORMAT:
        raise VaultError(f"{path} was written by a newer vaulttools; upgrade to read it")
    return queue


def save_queue(root: Path, queue: Queue) -> None:
    write_atomically(local(root, "queue.json"), msgspec.json.encode(queue), durable=False)


def pick(proposals: list[Proposal], ids: list[str]) -> list[Proposal]:
    """The proposals with these ids, which may be abbreviated, in the queue's order."""
    chosen = {expand_id(prefix, [proposal.id for proposal in proposals], "waiting proposal") for prefix in ids}
    return [proposal for proposal in proposals if proposal.id in chosen]


def expand_id(prefix: str, ids: list[str], what: str) -> str:
    matches = sorted({known for known in ids if prefix and known.startswith(prefix.lower())})
    if not matches:
        raise VaultError(f"No {what} has the id '{prefix}'")
    if len(matches) > 1:
        raise VaultError(f"'{prefix}' could be {' or '.join(matches)}; give more of the id")
    return matches[0]
