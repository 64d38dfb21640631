"""What a note's name and properties say about which thing it stands for."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from vaulttools.index.snapshot import Snapshot
from vaulttools.vault import roles
from vaulttools.vault.dates import CREATED_KEYS, DAY, UPDATED_KEYS, parse_date, readings
from vaulttools.vault.note import Note, folder_of, title_of, without_md
from vaulttools.vault.resolve import fold

# What file managers and sync tools add, in the languages that they most often do it in.
_COPY = r"(?:copy|kopie|copie|copia|cópia|копия|duplicate)"
_COPY_MARK = re.compile(
    rf"^{_COPY} (?:of|von|de) |[ _-]+\(?{_COPY}(?:[ _-]*\(?\d+\)?)?\)?$|[ -]*(?:の?コピー|的?副本)(?: ?\d+)?$"
    r"| ?\(\d{1,3}\)$| \([^()]*conflict[^/]*\)$|\.sync-conflict-[\w-]+$"
)
_COUNTER = re.compile(r"(?:[ _]|(?<=\D)-)\d{1,5}$")
_PUNCTUATION = str.maketrans(dict.fromkeys("_-–:,.!?", " "))  # Each system forbids or changes some of these.
_NAMELESS = frozenset(
    {
        "untitled",
        "new note",
        "copy",
        "unbenannt",
        "sans titre",
        "sin título",
        "без названия",
        "無題のファイル",
        "未命名",
        "무제",
    }
)
_FOLDER_FILES = frozenset({"index", "readme", "license", "licence", "changelog", "skill", "agents", "claude", "memory"})
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_LANGUAGE = re.compile(
    r"(?:^|(?<=[/._(-]))(?:(?:ar|bn|ca|cs|da|de|el|en|es|fa|fi|fr|he|hi|hu|id|it|ja|ko|nl|no|pl|pt|ro|ru|sk|sv|th|tr"
    r"|uk|vi|zh)(?:[-_](?:[a-z]{2}|han[st]))?|english|deutsch|german|français|french|español|spanish|japanese|chinese)"
    r"(?=/|\)?$)"
)

DATE_KEYS = (CREATED_KEYS | UPDATED_KEYS) - {"date"}  # These are about the file, while `date` is about its subject.
UPKEEP_KEYS = DATE_KEYS | {"status", "fingerprint", "occurrences", "supersedes", "superseded_by"}
_NOT_IDENTIFYING = UPKEEP_KEYS | {"tags", "aliases", "cssclasses", "publish", "draft", "related", "pinned"}
DESCRIPTIVE_KEYS = frozenset({"title", "date", "description", "summary", "permalink"})  # Most notes differ in these.
_IDENTIFYING_A_MEMORY = frozenset({"source_url", "project", "scope", "lang", "language"})


class Name(NamedTuple):
    stem: str  # Without what copying adds. Empty for the likes of "Untitled 3".
    says_copy: bool
    numbered: bool

    @property
    def is_plain(self) -> bool:
        return bool(self.stem) and not self.says_copy and not self.numbered


@lru_cache(maxsize=4096)
def read_name(title: str) -> Name:
    stem, marks = _COPY_MARK.subn("", fold(title))
    counter = _COUNTER.search(stem)
    if counter and readings(stem) and not readings(stem[: counter.start()]):
        counter = None  # It is the end of a date.
    stem = " ".join(stem[: counter.start() if counter else None].translate(_PUNCTUATION).split())
    return Name("" if stem in _NAMELESS else stem, bool(marks), bool(counter))


def name(path: str) -> Name:
    return read_name(title_of(path))


def names_agree(first: str, second: str) -> bool:
    stems = name(first).stem, name(second).stem
    return stems[0] == stems[1] or not all(stems)


def occasion(note: Note, *, years: bool = True) -> str:
    """The day or period that a note is named for. Notes for two occasions are not twins, whatever they say."""
    title = _COPY_MARK.sub("", fold(note.title))  # A sync conflict's date is not the note's.
    path = f"{folder_of(note.path)}/{title}"
    if roles.is_dated(Note(path)):
        found = str(readings(title) or readings(path) or re.sub(r" \d$", "", title))
    else:
        found = " ".join(_YEAR.findall(title)) if years and name(note.path).stem else ""
    return "" if found and roles.is_memory(note) else found


def belong_to_their_folders(first: str, second: str) -> bool:
    """Each folder needs its own README or index, however alike they are."""
    return name(first).is_plain and name(first).stem in _FOLDER_FILES and folder_of(first) != folder_of(second)


def language(note: Note) -> str:
    """As a property, a folder (`de/`) or the end of the name (`Guide.de`, `Guide (German)`) gives it."""
    return note.text_property("lang", "language") or " ".join(_LANGUAGE.findall(without_md(fold(note.path))))


def are_apart(first: Note, second: Note) -> bool:
    """Whether they are for different occasions or in different languages."""
    occasions = occasion(first), occasion(second)
    return (all(occasions) and occasions[0] != occasions[1]) or are_translations(first, second)


def are_translations(first: Note, second: Note) -> bool:
    languages = language(first), language(second)
    if languages[0] == languages[1] or all(languages):
        return languages[0] != languages[1]
    return len({re.sub(r"\W", "", _LANGUAGE.sub("", without_md(fold(note.path)))) for note in (first, second)}) == 1


def are_a_series(first: str, second: str) -> bool:
    ours, theirs = name(first), name(second)
    return bool(ours.stem) and ours.stem == theirs.stem and ours.numbered and theirs.numbered


def conflicts(first: Note, second: Note) -> list[str]:
    """The properties that both have, with values that make them notes on different things."""
    both_memories = roles.is_memory(first) and roles.is_memory(second)
    return [
        key
        for key in map(str.lower, first.properties)
        if (key in _IDENTIFYING_A_MEMORY if both_memories else key not in _NOT_IDENTIFYING)
        and (ours := _values(key, first.get(key)))
        and (theirs := _values(key, second.get(key)))
        and ours.isdisjoint(theirs)
    ]


def _values(key: str, value: Any) -> set[object]:
    items = [item for item in (value if isinstance(value, list) else [value]) if item not in (None, "")]
    if key == "title":
        return {read_name(str(item)).stem for item in items}
    return {(key == "date" and parse_date(item)) or fold(str(item)).strip("[]/ ") for item in items}


def originals_first(snapshot: Snapshot, paths: list[str]) -> list[str]:
    """The note to keep comes first: one that is filed, in view and properly named, and then the earliest."""
    vault = snapshot.vault
    # A file's time is that of its last edit, so without git or a property the name is the better witness.
    dates_known = snapshot.repo or all(CREATED_KEYS & set(map(str.lower, vault.notes[p].properties)) for p in paths)

    def rank(path: str) -> tuple[object, ...]:
        note, named, created = vault.notes[path], name(path), snapshot.clock.created(path)
        return (
            vault.in_inbox(path),
            roles.is_put_away(path),
            not roles.is_pinned(note),
            named.says_copy or not named.stem,
            created // DAY if dates_known else 0,
            named.numbered,
            -len(vault.backlinks.get(path, ())),
            created // DAY,
            len(path),
            path,
        )

    return sorted(paths, key=rank)
