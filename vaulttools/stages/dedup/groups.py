"""Sorts notes that share text into tiers: identical, probable and overlap."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from vaulttools.index.per_file import per_file
from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.dedup import identity
from vaulttools.stages.dedup.differences import Differences, Text, compare
from vaulttools.stages.dedup.prints import Print, note_prints, take_print
from vaulttools.stages.dedup.shingles import FEW, MIN_SHARED, Match, match_bodies
from vaulttools.stages.dedup.statements import disagreement
from vaulttools.vault import roles
from vaulttools.vault.note import folder_of, is_markdown
from vaulttools.vault.vault import Vault

Tier = Literal["identical", "probable", "overlap", "topic"]
COPY_TIERS = ("identical", "probable")

_CROWD_PROSE = 50  # Shingles of prose that tell a crowd of copies from a crowd of filled-in forms.
_PROBABLE_OF_SMALLER, _PROBABLE_OF_LARGER = 0.8, 0.6
_SHARED_PROSE = 0.3  # Notes with less of their prose in common share only code or links, as translations do.
_LONG_COUNT = 100  # In so large a family, "Note 2024" is a number and not a year.
_FIELD = re.compile(r"[\W_]*([^:]{1,30}):[:*_]* (.+)")


class Group(Struct, frozen=True):
    tier: Tier
    keep: str
    copies: list[str]
    share: float = 1  # How much of the smaller note's own text the other has.


def twin_groups(snapshot: Snapshot) -> list[Group]:
    """The surest first. Get it with `snapshot.shared(twin_groups)`. A note is a copy in one group at most."""
    prints = snapshot.shared(note_prints)
    same_text = defaultdict(list)
    for path, found in prints.items():
        same_text[found.text].append(path)
    bodies = sorted((sorted(paths, key=_plainest) for paths in same_text.values()), key=lambda paths: _place(paths[0]))
    numbers: dict[object, int] = {}
    names = [numbers.setdefault(_place(paths[0])[:3], len(numbers)) for paths in bodies]
    own, matches = match_bodies([prints[paths[0]].words for paths in bodies], names, _template_words(snapshot.vault))

    sorter = _Sorter(snapshot)
    for paths, count in zip(bodies, own, strict=False):
        if len(paths) > 1 and count >= min(MIN_SHARED, len(prints[paths[0]].words) / 8):
            sorter.add_same_text(paths)
    for match in sorted(matches, key=lambda match: -match.shared / max(own[match.first], own[match.second])):
        sorter.add_match(bodies[match.first][0], bodies[match.second][0], match, own[match.first], own[match.second])
    return sorter.groups()


def _plainest(path: str) -> tuple[bool, bool, int, str]:
    name = identity.name(path)
    return not name.stem, not name.is_plain, len(path), path


def _place(path: str) -> tuple[bool, str, str, bool, int, str]:
    """Puts a folder's notes of one name together, the plainest first. All nameless notes count as one name."""
    name = identity.name(path)
    return not name.stem, name.stem and folder_of(path), name.stem, not name.is_plain, len(path), path


def _template_words(vault: Vault) -> list[bytes]:
    left_out = (path for path in vault.notes if path not in vault.subjects and path not in vault.private)
    files = {p: vault.listing.files[p] for p in left_out if is_markdown(p) and vault.exclusions.is_template(p)}
    return [found.words for found in per_file(vault.root, "template-prints", files, take_print, Print)[0].values()]


class _Sorter:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.vault = snapshot, snapshot.vault
        self.text = lru_cache(maxsize=64)(lambda path: Text(snapshot.vault, path))
        self.copy_of: dict[str, tuple[str, Tier, float]] = {}
        self.overlaps: dict[tuple[str, str], float] = {}

    def add_same_text(self, paths: list[str]) -> None:
        for family in self._families(paths):
            kept: list[str] = []
            for path in identity.originals_first(self.snapshot, family) if len(family) > 1 else ():
                keep = next((keep for keep in kept[:FEW] if self._may_merge(path, keep, len(family))), None)
                if keep:
                    self.copy_of[path] = keep, "identical", 1
                else:
                    kept.append(path)
            if len(kept) <= FEW and len(self.text(paths[0]).prose) >= MIN_SHARED:
                self.overlaps |= {(kept[0], path): 1 for path in kept[1:]}

    def _families(self, paths: list[str]) -> Iterator[list[str]]:
        """The same text makes copies of notes with unrelated names only if it says enough to be no stub or form."""
        by_name = defaultdict(list)
        for path in paths:
            by_name[identity.name(path).stem].append(path)
        prose = len(self.text(paths[0]).prose)
        places = {_place(path)[:3] for path in paths}
        if prose >= (MIN_SHARED if len(places) <= FEW else _CROWD_PROSE) or (
            prose and all(roles.is_memory(self.vault.notes[path]) for path in paths)
        ):
            yield paths
            return
        nameless = by_name.pop("", [])
        if len(by_name) == 1 and len(self.text(paths[0]).flat) > 100:
            next(iter(by_name.values())).extend(nameless)
        elif nameless:
            yield nameless
        for first, *others in by_name.values():
            if identity.name(first).is_plain:
                yield [first, *(p for p in others if not identity.name(p).is_plain or self._one_in_inbox(first, p))]

    def _one_in_inbox(self, *paths: str) -> bool:
        return any(map(self.vault.in_inbox, paths))

    def _may_merge(self, copy: str, keep: str, family_size: int) -> bool:
        notes = self.vault.notes[copy], self.vault.notes[keep]
        occasions = [identity.occasion(note, years=family_size < _LONG_COUNT) for note in notes]
        return (
            (
                occasions[0] == occasions[1]
                or not (occasions[0] or identity.name(copy).stem)
                or self.vault.in_inbox(copy)
            )
            and (family_size >= _LONG_COUNT or not identity.are_apart(*notes))
            and not identity.conflicts(*notes)
            and not self._links_differ(copy, keep)
            and not self._rejected(copy, keep)
        )

    def _links_differ(self, first: str, second: str) -> bool:
        """In another folder, the same `![](photo.jpg)` may show another photo."""
        if folder_of(first) == folder_of(second):
            return False
        resolve = self.vault.resolver.resolve
        targets = {link.target for link in self.vault.notes[first].links}
        opened = (
            {resolve(link.target, first).path, resolve(link.target, second).path} - {None, first, second}
            for link in self.vault.notes[second].links
            if link.target in targets
        )
        return any(len(files) > 1 for files in opened)

    def _rejected(self, copy: str, keep: str) -> bool:
        decision = self.snapshot.answer("merge", [copy, keep], "")
        return decision is not None and decision.verdict == "rejected"

    def add_match(self, first: str, second: str, match: Match, *own: int) -> None:
        first, second = self._kept(first), self._kept(second)
        if first == second or identity.are_apart(self.vault.notes[first], self.vault.notes[second]):
            return
        ours, theirs = self.text(first).prose, self.text(second).prose
        least, shared = min(len(ours), len(theirs)), len(ours & theirs)
        if (match.in_crowd and shared < _CROWD_PROSE) or (least >= MIN_SHARED and shared < _SHARED_PROSE * least):
            return
        share = round(match.shared / min(own), 2)
        if share >= _PROBABLE_OF_SMALLER and match.shared >= _PROBABLE_OF_LARGER * max(own) and shared >= MIN_SHARED:
            keep, copy = identity.originals_first(self.snapshot, [first, second])
            if self._is_probable(copy, keep):
                self.copy_of[copy] = keep, "probable", share
                return
        holder_first = own[0] >= own[1] or identity.names_agree(first, second)
        self.overlaps.setdefault((first, second) if holder_first else (second, first), share)

    def _is_probable(self, copy: str, keep: str) -> bool:
        if not identity.names_agree(copy, keep) or not self._may_merge(copy, keep, 2):
            return False
        differences = compare(self.text(copy), self.text(keep))
        # "Part 1" and "Part 2" are a series, and two folders may each have their "Plan", unless one adds nothing.
        names = identity.name(copy), identity.name(keep)
        named_as_copy = (names[0].is_plain != names[1].is_plain) or names[0].says_copy or self.vault.in_inbox(copy)
        one_sided = not differences.changed and not (differences.only_first and differences.only_second)
        return (named_as_copy or one_sided) and not _facts_differ(differences)

    def _kept(self, path: str) -> str:
        while path in self.copy_of:
            path = self.copy_of[path][0]
        return path

    def groups(self) -> list[Group]:
        found: dict[tuple[Tier, str, str], dict[str, float]] = defaultdict(dict)
        for copy, (keep, tier, share) in self.copy_of.items():
            final = self._kept(keep)
            found[tier if final == keep else "probable", final, ""][copy] = share
        for (first, second), share in self.overlaps.items():
            first, second = self._kept(first), self._kept(second)
            notes = self.vault.notes[first], self.vault.notes[second]
            if first != second and not identity.are_apart(*notes) and not self._rejected(second, first):
                family = "" if identity.names_agree(first, second) else second
                found["overlap", first, family][second] = share
        groups = [Group(tier, keep, sorted(shares), min(shares.values())) for (tier, keep, _), shares in found.items()]
        order = (*COPY_TIERS, "overlap")
        return sorted(groups, key=lambda group: (order.index(group.tier), -group.share, group.keep, group.copies))


def _facts_differ(differences: Differences) -> bool:
    """Whether a number, a date, a negation or a field such as "Guest: Ada" is not the same in both."""
    if any(disagreement(ours, theirs) for ours, theirs in differences.changed):
        return True
    ours = [pair[0] for pair in differences.changed] + differences.only_first
    theirs = [pair[1] for pair in differences.changed] + differences.only_second
    fields = [
        {found[1] for line in side if len(line) < 100 and (found := _FIELD.match(line))} for side in (ours, theirs)
    ]
    return not fields[0].isdisjoint(fields[1])
