"""The dream cycle. It changes no note, nor HEAD, nor the git index."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path

from vaulttools import journal
from vaulttools.config import require_known
from vaulttools.disk import REPORTS, inside, locked, sweep_scratch_files
from vaulttools.errors import VaultError, surviving
from vaulttools.index.snapshot import Snapshot, take_snapshot
from vaulttools.proposals import guards, transaction
from vaulttools.proposals.proposal import Fold
from vaulttools.proposals.queue import Queue, load_queue, save_queue
from vaulttools.reports.digest import Night, write_digest
from vaulttools.reports.folder import spare_git_conflicts
from vaulttools.reports.lint_report import write_lint_report
from vaulttools.reports.review_map import read_ticks
from vaulttools.review import last_words, present, waiting
from vaulttools.stages import StageResult
from vaulttools.stages.meters import earlier_meters
from vaulttools.vault.dates import DAY, day_of

# Each is a module of `stages` with a `run(snapshot)`. Their proposals are reviewed and applied in this order.
STAGES = ("lint", "dedup", "inbox", "upkeep", "tidying", "linker", "maps", "meters")

Progress = Callable[[str, int, int], None]  # What is being done, and how many of how many steps are finished.


def run_stage(name: str, snapshot: Snapshot) -> StageResult:
    result: StageResult = import_module(f"vaulttools.stages.{name}").run(snapshot)
    return result


def dream(
    root: Path,
    now: float,
    *,
    only: Collection[str] = (),
    skip: Collection[str] = (),
    embed: bool = True,
    progress: Progress = lambda *_: None,
) -> Night:
    with locked(root, "cycle", wait=0, busy=f"A cycle is already running on {root}"):
        progress("Reading the vault", 0, 1)
        snapshot = _record_what_happened(take_snapshot(root, now))
        stages = _chosen_stages(snapshot, only, skip)
        night = Night(day=day_of(now))
        results = {}
        for done, name in enumerate(stages):
            progress(f"Running {name}", done, len(stages))
            with _reporting_failure(night, f"The {name} stage"):
                results[name] = run_stage(name, snapshot)
        with _reporting_failure(night, "The judge"):
            from vaulttools.judge import weigh

            night.notices += weigh(snapshot, results)

        progress("Writing the reports", len(stages), len(stages))
        with transaction.writing(root):
            for folder in (REPORTS, f"{REPORTS}/lint"):
                sweep_scratch_files(inside(root, folder))
            if journal.read_journal(root) != snapshot.journal:  # The owner has been answering meanwhile.
                snapshot = take_snapshot(root, now)
            _make_queue(snapshot, results, night)
            _write_reports(snapshot, results, night)
        if embed:
            _embed(snapshot, night, progress)
    return night


def _chosen_stages(snapshot: Snapshot, only: Collection[str], skip: Collection[str]) -> list[str]:
    configured = snapshot.vault.config.dream.skip
    for name in (*only, *skip, *configured):
        require_known(name, STAGES, "stage")
    return [name for name in STAGES if name not in skip and (name in only if only else name not in configured)]


def _reporting_failure(night: Night, what: str) -> AbstractContextManager[None]:
    return surviving(lambda cause: night.failures.append(f"{what} failed: {cause}"))


def _record_what_happened(snapshot: Snapshot) -> Snapshot:
    """Proposals that the owner merged or carried out by hand count as accepted. Renames are noted too."""
    events: list[journal.AnyEvent] = []
    if noticed := snapshot.lineage.noticed:
        events.append(journal.Moved(noticed, time=snapshot.now))
    events += last_words(snapshot, Fold(snapshot.vault, waiting(snapshot)))
    if not events:
        return snapshot
    journal.append(snapshot.vault.root, events)
    return Snapshot(snapshot.vault, snapshot.now, snapshot.repo, snapshot.status, snapshot.history)


def _make_queue(snapshot: Snapshot, results: dict[str, StageResult], night: Night) -> None:
    """What a stage proposed earlier stays if the stage did not run, or looked at only some notes."""
    root = snapshot.vault.root
    old, ticks = load_queue(root), read_ticks(root)
    settled = {name for name, result in results.items() if not result.partial}
    turned_off = set(snapshot.vault.config.dream.skip) - results.keys()
    kept = [proposal for proposal in old.waiting(snapshot) if proposal.stage not in settled | turned_off]
    found = {name: results[name].proposals if name in results else [] for name in STAGES}
    selection = guards.select(snapshot, old, found, kept, ticks.accept | ticks.never)

    attention = {name: items for name, items in old.attention.items() if name not in turned_off}
    attention |= {name: result.attention for name, result in results.items()}
    night.proposals = [edit.proposal for edit in selection.fold.edits]
    night.new = [proposal for proposal in night.proposals if day_of(selection.offered[proposal.id]) == night.day]
    night.held_back = selection.held_back
    night.attention = [item for items in attention.values() for item in items]
    night.meters = {name: value for result in results.values() for name, value in result.meters.items()}
    night.earlier = earlier_meters(snapshot, night.meters)
    night.notices += selection.notices

    queue = Queue(night.proposals, selection.offered, attention, snapshot.now)
    save_queue(root, queue)
    counts = {name: count for name, count in selection.found.items() if name in results}
    journal.append(root, [journal.Cycle(night.meters, counts, time=snapshot.now)])
    with _reporting_failure(night, "Writing the review map and the branch"):
        night.reports["Review map"], night.branch = present(snapshot, queue, selection.fold)


def _write_reports(snapshot: Snapshot, results: dict[str, StageResult], night: Night) -> None:
    root = snapshot.vault.root
    if snapshot.repo:
        spare_git_conflicts(root)
    if "lint" in results:
        night.findings = results["lint"].findings
        night.reports["Lint report"] = write_lint_report(root, night.day, night.findings)
    with _reporting_failure(night, "Writing the dashboard"):
        from vaulttools.reports.browse import write_browse_surface

        night.reports |= write_browse_surface(snapshot, night.meters)
    if unasked := [d.title for d in snapshot.decisions.values() if d.auto and snapshot.now - d.time < 1.5 * DAY]:
        night.notices.append(
            f"Applied unasked: {len(unasked)}, such as “{unasked[-1]}”. See memory log and memory undo."
        )
    if night.branch.notice:
        night.notices.append(night.branch.notice)
    if damaged := snapshot.journal.damaged:
        night.notices.append(f"Journal lines that cannot be read were skipped: {', '.join(damaged[:3])}.")
    night.digest = write_digest(root, night)


def _embed(snapshot: Snapshot, night: Night, progress: Progress) -> None:
    """Last, since it is slow and no proposal depends on it. Without vectors the cycle has still done its job."""
    from vaulttools.index.vectors import embed_vault

    try:
        embed_vault(snapshot.vault, seconds=snapshot.vault.config.dream.embed_seconds, progress=progress)
    except VaultError as error:
        night.notices.append(f"Nothing was embedded: {error}")
        write_digest(snapshot.vault.root, night)
