"""Tidying: puts finished and long-silent work out of view, and brings back what is used again."""

from collections.abc import Iterator

from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.operations import Move, Operation, Unchanged, Unlinked
from vaulttools.proposals.places import in_view, is_folder_note, project_files, to_shelf
from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import Attention
from vaulttools.stages import StageResult
from vaulttools.vault import roles
from vaulttools.vault.dates import DAY, day_of
from vaulttools.vault.note import Note, folder_of, name_of

ARTIFACTS = frozenset({"plan", "scratch", "scratchpad", "draft", "wip", "todo", "progress", "handoff", "tmp", "temp"})
CLOSED = frozenset({"closed", "done", "complete", "completed", "finished", "cancelled", "canceled", "abandoned"})
_COOLING_DAYS = 30  # A project that has just closed is still being referred to.
_NOTICE_AT = 0.9  # Of the time to archiving: four and a half of five years.


def run(snapshot: Snapshot) -> StageResult:
    vault, limits = snapshot.vault, snapshot.vault.config.tidying
    result = StageResult(proposals=[*_closed_projects(snapshot), *_used_again(snapshot)])
    moving = {path for proposal in result.proposals for path in proposal.moves}
    artifacts = ARTIFACTS | set(map(roles.label, limits.artifacts))
    for path, note in vault.subjects.items():
        if path in vault.backlinks or path in moving or roles.is_archived(path) or not _may_age(snapshot, note):
            continue
        days = snapshot.clock.silence(path)
        unused = f"unused since {day_of(snapshot.clock.last_use(path))}, and nothing links to it"
        if roles.is_memory(note) and days > limits.archive_after_days:
            steps: list[Operation] = [Move(path, f"{roles.ARCHIVE}/{in_view(path)}"), *_still_unused(note)]
            result.proposals.append(_proposal("archive", f"Archive {note.title}", f"A memory {unused}", 0.8, steps))
        elif roles.is_memory(note) and days > _NOTICE_AT * limits.archive_after_days:
            due = day_of(snapshot.now + (limits.archive_after_days - days) * DAY)
            notice = f"It is {unused}. Unless it is used, archiving will be proposed from {due}."
            result.attention.append(Attention("Nearing the archive", [path], notice))
        elif days > limits.shelve_after_days and not roles.is_shelved(path) and (why := _artifact(note, artifacts)):
            confidence = round(0.9 - 0.3 * limits.shelve_after_days / days, 2)
            reason, steps = f"A working note ({why}) {unused}", [to_shelf([path]), *_still_unused(note)]
            result.proposals.append(_proposal("shelve", f"Shelve {note.title}", reason, confidence, steps))
    return result


def _still_unused(note: Note) -> list[Operation]:
    return [Unchanged(note.path, note.digest), Unlinked(note.path)]


def _may_age(snapshot: Snapshot, note: Note) -> bool:
    vault = snapshot.vault
    return not (
        roles.is_lasting(note) or roles.is_dated(note) or vault.in_inbox(note.path) or vault.why_protected(note)
    )


def _artifact(note: Note, words: frozenset[str]) -> str:
    """What marks the note as made for a piece of work, if anything does."""
    labels = [("kind", note.kind), *(("tag", tag) for tag in note.tags)]
    labels += [("folder", folder) for folder in note.path.split("/")[:-1]]
    for what, label in labels:
        if roles.label(label) in words:
            return f"{what} “{label}”"
    return ""


def _is_closed_project(note: Note) -> bool:
    """A finished task inside a project is not one."""
    if note.status not in CLOSED or roles.is_dated(note):
        return False
    folder = folder_of(folder_of(note.path)) if is_folder_note(note.path) else folder_of(note.path)
    return "project" in map(roles.label, [note.kind, *note.tags, name_of(folder)])


def _closed_projects(snapshot: Snapshot) -> Iterator[Proposal]:
    vault = snapshot.vault
    for path, note in vault.subjects.items():
        if not _is_closed_project(note) or roles.is_put_away(path):
            continue
        files = project_files(vault, path)
        notes = [vault.notes[file] for file in files if file in vault.notes]
        if any(vault.why_protected(each) for each in notes) or roles.is_lasting(note):
            continue
        last_use = max(snapshot.clock.last_use(each.path) for each in notes)
        if snapshot.now - last_use > _COOLING_DAYS * DAY:
            staying = {each.path for each in notes if roles.is_lasting(each)}
            move = to_shelf([file for file in files if file not in staying])
            name = f"{name_of(folder_of(path))} ({len(move.places)} files)" if move.others else note.title
            reason = f"Its status is {note.status}, and it is unused since {day_of(last_use)}"
            yield _proposal("shelve", f"Shelve the project {name}", reason, 0.9, [move, Unchanged(path, note.digest)])


def _used_again(snapshot: Snapshot) -> Iterator[Proposal]:
    """Obsidian's recent files do not count here: shelving a note by hand puts it among them."""
    clock = snapshot.clock
    for path, note in snapshot.vault.subjects.items():
        if roles.is_shelved(path) and not roles.is_archived(path) and not snapshot.vault.is_retired(note):
            edited, recalled = clock.last_edit(path), clock.last_recall(path)
            shelved = clock.last_move(path) or clock.first_seen(path)
            used = max(edited if edited > shelved else 0, recalled)
            if used > shelved and snapshot.now - used < _COOLING_DAYS * DAY:
                reason = (
                    f"It was {'recalled' if used == recalled else 'edited'} on {day_of(used)}, after it was shelved"
                )
                yield _proposal("unshelve", f"Bring back {note.title}", reason, 0.85, [Move(path, in_view(path))])


def _proposal(kind: str, title: str, reason: str, confidence: float, steps: list[Operation]) -> Proposal:
    paths = [steps[0].path]
    return Proposal(
        stage="tidying", kind=kind, title=title, reason=reason, confidence=confidence, paths=paths, operations=steps
    )
