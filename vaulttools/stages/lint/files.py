"""Rules about whole notes and files."""

import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec

from vaulttools.stages.lint.context import Context, Fault
from vaulttools.stages.lint.unresolved import ATTACHMENT
from vaulttools.vault import roles
from vaulttools.vault.files import is_report
from vaulttools.vault.names import name_fault
from vaulttools.vault.note import folders_of, name_of
from vaulttools.vault.resolve import fold

_CONFLICT_COPY = re.compile(r"(?i) \([^()/]*conflicted copy[^/]*\)|\.sync-conflict-\d{8}-\d{6}(?:-\w+)?")
_ONEDRIVE_COPY = re.compile(r"(.+?)-[A-Z][A-Z0-9 -]{3,20}(\.md)")
_SITE_FILES = re.compile(r"(?i)(favicon|logo|icon|banner|apple-touch-icon)[^/]*")
_INDEX_LINES, _INDEX_BYTES = 200, 25_000


def unreadable_note(context: Context) -> Iterator[Fault]:
    """A note is not UTF-8, cannot be opened, or is past a limit.

    It is skipped, stays a link target and is never edited. No file that it may link to is called unused, or moved.
    """
    vault = context.vault
    for path, note in vault.notes.items():
        if note.unreadable and vault.is_looked_after(path):
            yield Fault(path, 1, f"Skipped: {note.unreadable}")
    for path, cause in vault.listing.skipped.items():
        if vault.is_looked_after(path):
            yield Fault(path, 1, f"Skipped: {cause}")


def merge_markers(context: Context) -> Iterator[Fault]:
    """A note still holds the `<<<<<<<`, `=======` and `>>>>>>>` lines of a git conflict."""
    for path, note in context.vault.subjects.items():
        if note.conflict_line:
            yield Fault(path, note.conflict_line, "A git conflict was never resolved")


def sync_conflict(context: Context) -> Iterator[Fault]:
    """A sync tool left a conflict copy, which may hold the only version of an edit.

    OneDrive's `Note-COMPUTER.md` looks like an ordinary name, so it counts only beside a `Note.md` with mostly the
    same lines. iCloud's `Note 2.md` is left to `memory twins`.
    """
    vault = context.vault
    for path in vault.listing.files:
        original = ""
        if "onflict" in path and _CONFLICT_COPY.search(name_of(path)):
            original = _CONFLICT_COPY.sub("", path)
        elif (
            not path[-7:].islower() and (found := _ONEDRIVE_COPY.fullmatch(path)) and found[1] + found[2] in vault.notes
        ):
            ours, theirs = (set(vault.read(name).splitlines()) - {b"", b"---"} for name in (path, found[1] + found[2]))
            original = found[1] + found[2] if len(ours & theirs) > 0.8 * len(ours | theirs) else ""
        if original and vault.is_looked_after(path):
            yield Fault(path, 1, f"A sync conflict's copy of {original}; compare the two")


def unportable_name(context: Context) -> Iterator[Fault]:
    """A name will not work on another system or in a link, or differs from its neighbour's only in case."""
    vault = context.vault
    files = vault.listing.files
    for place in sorted([*folders_of(files), *files]):
        if fault := name_fault(name_of(place)):
            paths = [place] if place in files else vault.files_under(place)
            if path := next(filter(vault.is_looked_after, paths), None):
                yield Fault(path, 1, f"“{name_of(place)}”: {fault}")
    for first, second in vault.resolver.case_clashes():
        if vault.is_looked_after(second) and first not in vault.private:
            yield Fault(second, 1, f"On macOS and Windows this is the same file as {first}")


def long_memory_index(context: Context) -> Iterator[Fault]:
    """An agent's `MEMORY.md` is past 200 lines or 25 KB, and what lies beyond is cut off when it is loaded."""
    vault = context.vault
    for path in vault.resolver.named("MEMORY.md"):
        if name_of(path) == "MEMORY.md" and path in vault.subjects:
            data = vault.read(path).rstrip()
            loaded = min(_INDEX_LINES, data[:_INDEX_BYTES].count(b"\n") + (len(data) <= _INDEX_BYTES))
            if (lines := data.count(b"\n") + 1) > loaded:
                yield Fault(path, loaded + 1, f"Only the first {loaded} of its {lines} lines are loaded")


def orphan(context: Context) -> Iterator[Fault]:
    """No note links to this one, and it links to no note.

    Dated notes, and those in the inbox, on the shelf or in the archive, are left out.
    """
    vault = context.vault
    in_succession = set(vault.successors).union(*vault.successors.values())
    for path in sorted(vault.subjects.keys() - context.linked_to - in_succession):
        note = vault.notes[path]
        links_out = any(found.path != path and found.path in vault.notes for found in vault.resolutions[path])
        if links_out or note.blank or roles.is_dated(note) or roles.is_retired(note) or roles.is_pinned(note):
            continue
        if not (vault.in_inbox(path) or roles.is_put_away(path) or vault.unparsed.linker_of(path)):
            yield Fault(path, 1, "Nothing links here, and it links to no note")


def empty_note(context: Context) -> Iterator[Fault]:
    """A note has neither text nor properties."""
    for path, note in context.vault.subjects.items():
        if note.blank and not note.properties and not note.bad_properties:
            yield Fault(path, 1, "The note is empty")


def unused_attachment(context: Context) -> Iterator[Fault]:
    """No link, embed, property, canvas or HTML tag names this attachment."""
    vault = context.vault
    unlinked = defaultdict(list)
    for path in vault.listing.files.keys() - vault.notes.keys() - context.linked_to:
        is_attachment = ATTACHMENT.search(path) and not path.endswith(".base") and not _SITE_FILES.fullmatch(path)
        if is_attachment and not is_report(path) and vault.is_looked_after(path):
            unlinked[fold(name_of(path))].append(path)
    if not unlinked:
        return
    # A broken link's repair, a cover property or a base may name a file without resolving to it.
    mentions = [[note.properties, note.references] for note in vault.notes.values()]
    mentions += [[link.target] for _, link, found in context.suspect_links if not found.path]
    mentions += [[rival] for _, _, found in context.suspect_links for rival in found.rivals]
    mentions += [[vault.read(path).decode(errors="replace")] for path in vault.listing.files if path.endswith(".base")]
    named = _names_in(msgspec.json.encode(mentions).decode(), set(unlinked))
    for path in sorted(path for name, paths in unlinked.items() if name not in named for path in paths):
        if not vault.unparsed.linker_of(path):
            yield Fault(path, 1, "No note links to it or embeds it")


def _names_in(text: str, names: set[str]) -> set[str]:
    """Those of these file names that stand in the text, found from their extensions in one pass."""
    text = fold(text).replace("%20", " ")
    lengths = {len(name) for name in names}
    extensions = "|".join({name.rpartition(".")[2] for name in names})
    ends = (found.end() for found in re.finditer(rf"\.(?:{extensions})\b", text))
    return names & {text[end - length : end] for end in ends for length in lengths}
