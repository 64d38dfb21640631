"""Keeps the index warm, and offers links and twins for new notes. It writes no note."""

import gc
import time
from pathlib import Path

from vaulttools import review
from vaulttools.capture.catalogue import survey
from vaulttools.index.snapshot import Snapshot, take_snapshot
from vaulttools.proposals.proposal import Proposal
from vaulttools.vault import roles
from vaulttools.vault.files import is_report, list_files
from vaulttools.watcher.arrivals import is_open_for_writing
from vaulttools.watcher.rounds import Round, State

CLIPPINGS = "clippings"
_MOST_AT_ONCE = 100  # The queue holds far fewer proposals than these would give. The night's cycle sees to the rest.


def is_intake(path: str, inbox: str) -> bool:
    return roles.in_inbox(path, inbox) or (roles.under(path, CLIPPINGS) and not roles.is_archived(path))


class Notes:
    def __init__(self, root: Path, state: State) -> None:
        self.root, self.state = root, state
        self.seconds_to_look = 0.0
        self._tended: int | None = None  # What the vault's files were like when they last needed nothing more.

    def tend(self, done: Round) -> None:
        started = time.monotonic()
        files = list_files(self.root).files.items()
        look = hash(tuple((path, stat.size, stat.modified) for path, stat in files if not is_report(path)))
        self.seconds_to_look = time.monotonic() - started
        if look != self._tended:
            self._tended = look if self._catch_up(done) else None
            gc.collect()  # The command line makes collection rare, and a snapshot is large.

    def _catch_up(self, done: Round) -> bool:
        """Returns whether no note was left for later."""
        from vaulttools.recall import Searcher

        snapshot = take_snapshot(self.root, time.time())
        vault = snapshot.vault
        digests = {path: note.digest for path, note in vault.subjects.items() if is_intake(path, vault.inbox)}
        changed = [path for path, digest in digests.items() if self.state.seen.get(path) != digest]
        unfinished = {path for path in changed if is_open_for_writing(self.root / path)}
        fresh = [path for path in changed if path not in unfinished and not vault.notes[path].blank]
        fresh = sorted(fresh, key=lambda path: -vault.listing.files[path].modified)[:_MOST_AT_ONCE]
        if fresh and (proposals := _proposals_for(snapshot, fresh)):
            offered = review.offer(self.root, time.time(), proposals, done.notices)
            done.proposals += [proposal.summary() for proposal in offered]
        self.state.seen = {path: digest for path, digest in digests.items() if path not in unfinished}
        survey(self.root, vault.inbox)
        Searcher(self.root, embed=False).refresh()
        return not unfinished


def _proposals_for(snapshot: Snapshot, paths: list[str]) -> list[Proposal]:
    """Merges first. A note that may be merged away needs no links."""
    from vaulttools.stages import dedup, inbox, linker

    merges = dedup.propose_for(snapshot, paths)
    twinned = {path for group in snapshot.shared(dedup.twin_groups) for path in (group.keep, *group.copies)}
    if new_twins := twinned.intersection(paths):  # The inbox's own merges are triage's to propose.
        suggested = (item.proposal for item in inbox.triage(snapshot) if item.action == "merge")
        merges += [proposal for proposal in suggested if proposal and new_twins.intersection(proposal.paths)]
    merging = {path for proposal in merges for path in proposal.paths}
    return merges + linker.propose_for(snapshot, [path for path in paths if path not in merging])
