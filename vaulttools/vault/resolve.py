"""Finds the file that a link opens, by Obsidian's procedure."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

from msgspec import Struct

from vaulttools.vault.note import folder_of, is_canvas, name_of


class Resolution(Struct, frozen=True, gc=False):
    path: str | None
    anchor: str = ""  # What follows the first "#".
    rivals: tuple[str, ...] = ()  # Files that Obsidian may open instead on another machine.
    miscased: bool = False


def tidy(text: str) -> str:
    """Spell text as Obsidian does inside: composed, and with plain spaces."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.replace("\xa0", " ").replace("\u202f", " "))


def fold(text: str) -> str:
    """The form in which names are compared."""
    return tidy(text).lower()


def split_anchor(target: str) -> tuple[str, str]:
    path, _, anchor = target.partition("#")
    return path.strip(), anchor


def join_relative(folder: str, relative: str) -> str:
    parts = folder.split("/") if folder else []
    for part in relative.split("/"):
        if part == "..":
            del parts[-1:]
        elif part != ".":
            parts.append(part)
    return "/".join(parts)


class Resolver:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[tuple[str, str]]] = {}
        for path in paths:
            folded = fold(path)
            self._by_name.setdefault(folded.rpartition("/")[2], []).append((folded, path))
        self._backwards: dict[str, list[tuple[str, str]]] = {}  # Namesakes, sorted from the end of their paths.
        self._with_ending: dict[str, tuple[list[tuple[str, str]], list[str]]] = {}
        self.settled: dict[str, Resolution] = {}  # Answers that are the same from every note.

    def settle_unique_names(self) -> None:
        """Most links give the exact title or path of a note that has no namesake. This answers them in one pass."""
        by_name, settled = self._by_name, self.settled
        for name, candidates in by_name.items():
            if len(candidates) == 1 and name[-3:] == ".md" and name[:-3] not in by_name:
                path = candidates[0][1][:-3]
                title = path.rpartition("/")[2]
                if title == title.strip() != "" and path[0] > " " and path.isascii() and "#" not in path:
                    settled[path] = settled[title] = Resolution(candidates[0][1])

    def after(self, removed: Iterable[str], added: Iterable[str]) -> "Resolver":
        """A resolver for the same files but these."""
        changed = Resolver(())
        changed._by_name = by_name = self._by_name.copy()
        for path in removed:
            by_name[fold(name_of(path))] = [entry for entry in by_name[fold(name_of(path))] if entry[1] != path]
        for path in added:
            by_name[fold(name_of(path))] = [*by_name.get(fold(name_of(path)), []), (fold(path), path)]
        return changed

    def named(self, name: str) -> list[str]:
        """The files with this name, in any folder and any case."""
        return [path for _, path in self._by_name.get(fold(name), [])]

    def case_clashes(self) -> list[tuple[str, str]]:
        """Pairs of paths that differ only in case or Unicode form."""
        namesakes = (sorted(entries) for entries in self._by_name.values() if len(entries) > 1)
        return [(a[1], b[1]) for entries in namesakes for a, b in pairwise(entries) if a[0] == b[0]]

    def resolve(self, target: str, source: str) -> Resolution:
        if known := self.settled.get(target):
            return known
        if "#" in target and is_canvas(source) and target in self.named(name_of(target)):
            return Resolution(target)  # A file card holds a plain path, and its anchor elsewhere.
        written, anchor = split_anchor(tidy(target))
        if not written:
            return Resolution(source, anchor)
        name = written.rpartition("/")[2].lower()
        candidates = self._by_name.get(name) if "." in name else None
        extension = "" if candidates else ".md"
        candidates = candidates or self._by_name.get(name + ".md")
        if not candidates:
            self.settled[target] = Resolution(None, anchor)
            return self.settled[target]

        is_relative = written.startswith(("./", "../"))
        if len(candidates) == 1 and ("/" not in written or candidates[0][0] == written.lower() + extension):
            best = [candidates[0][1]]
        else:
            wanted = join_relative(tidy(folder_of(source)), written) if is_relative else written
            best = self._choose(wanted.lower() + extension, candidates, fold(folder_of(source)))
        if not best:
            return Resolution(None, anchor)
        spelled = tidy(best[0])
        miscased = not spelled[: len(spelled) - len(extension)].endswith(written.lstrip("./"))
        resolution = Resolution(best[0], anchor, tuple(best[1:]), miscased)
        if len(candidates) == 1 and not is_relative:
            self.settled[target] = resolution
        return resolution

    def _choose(self, wanted: str, candidates: list[tuple[str, str]], folder: str) -> list[str]:
        """The best candidates, first to last. Sorting and remembering keep 2,000 notes of one name cheap."""
        name = name_of(candidates[0][0])
        if name not in self._backwards:
            self._backwards[name] = sorted((folded[::-1], path) for folded, path in candidates)
        backwards, from_root = self._backwards[name], wanted.removeprefix("/")[::-1]
        first = bisect_left(backwards, (from_root,))
        exact = [path for ending, path in backwards[first : first + 8] if ending == from_root]
        if exact or wanted.startswith("/"):
            return exact
        if wanted not in self._with_ending:
            ending = sorted((folded[::-1], path) for folded, path in _starting_with(backwards, wanted[::-1]))
            self._with_ending[wanted] = ending, _shortest(ending)
        ending, shortest = self._with_ending[wanted]
        nearby = _starting_with(ending, folder)
        return _shortest(nearby) if 0 < len(nearby) < len(ending) else shortest


def _starting_with(ordered: list[tuple[str, str]], start: str) -> list[tuple[str, str]]:
    return ordered[bisect_left(ordered, (start,)) : bisect_left(ordered, (start + "\U0010ffff",))]


def _shortest(candidates: list[tuple[str, str]]) -> list[str]:
    least = min((len(folded) for folded, _ in candidates), default=0)
    return [path for folded, path in candidates if len(folded) == least][:8]
