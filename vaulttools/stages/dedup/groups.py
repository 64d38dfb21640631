"""Sorts notes that share text into tiers: identical, probable and overlap."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.dedup import identity
from vaulttools.stages.dedup.differences import Text, compare
from vaulttools.stages.dedup.own_text import Body, Sharing, own_text
from vaulttools.stages.dedup.shingles import FEW, MIN_SHARED
from vaulttools.vault import roles
from vaulttools.vault.note import folder_of

Tier = Literal["identical", "probable", "overlap", "topic"]
COPY_TIERS = ("identical", "probable")

# Lengths are in shingles.
_QUOTATION = 40  # Fewer are a sentence that one note quotes from another.
_CROWD_PROSE = 50  # So much prose tells a crowd of copies from a crowd of filled-in forms.
_OF_SMALLER, _OF_LARGER = 0.8, 0.6  # How much of each note's own text a probable copy shares.
_NEARLY_ALL = 0.9
_SHARED_PROSE = 0.3  # Notes with less of their prose in common share only code, as translations do.
_LONG_COUNT = 100  # In so large a family, "Note 2024" ends in a number and not a year.


class Group(Struct, frozen=True):
    tier: Tier
    keep: str
    copies: list[str]
    share: float = 1  # How much of the smaller note's own text the other has. For `topic`, their cosine.


def twin_groups(snapshot: Snapshot) -> list[Group]:
    """The surest first. Get it with `snapshot.shared(twin_groups)`. No note is proposed for two merges."""
    bodies, pairs = snapshot.shared(own_text)
    sorter = _Sorter(snapshot)
    for body in bodies:
        if len(body.paths) > 1 and body.own >= min(MIN_SHARED, body.size / 2):
            sorter.add_same_text(body)
    for pair in pairs:
        sorter.add_shared_text(pair)
    return sorter.groups()


def originals(snapshot: Snapshot) -> dict[str, str]:
    """For each note that a merge would supersede, the one that would be kept."""
    groups = (group for group in snapshot.shared(twin_groups) if group.tier in COPY_TIERS)
    return {copy: group.keep for group in groups for copy in group.copies}


def is_rejected(snapshot: Snapshot, copy: str, keep: str) -> bool:
    """An owner who has refused the merge has said that they are not twins."""
    return snapshot.is_rejected("merge", [copy, keep])


class _Sorter:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.vault = snapshot, snapshot.vault
        self.text = lru_cache(maxsize=16)(lambda path: Text(snapshot.vault, path))
        self.copy_of: dict[str, tuple[str, Tier, float]] = {}
        self.overlaps: dict[tuple[str, str], float] = {}

    def add_same_text(self, body: Body) -> None:
        prose = len(self.text(body.paths[0]).prose)
        for family in self._families(body, prose):
            kept: list[str] = []
            for path in identity.originals_first(self.snapshot, family):
                years = len(family) < _LONG_COUNT
                if keep := next((keep for keep in kept[:FEW] if self._may_merge(path, keep, years=years)), None):
                    self.copy_of[path] = keep, "identical", 1
                else:
                    kept.append(path)
            if len(kept) <= FEW and prose >= MIN_SHARED:
                self.overlaps |= {(kept[0], path): 1 for path in kept[1:]}

    def _families(self, body: Body, prose: int) -> Iterator[list[str]]:
        """One text makes copies of notes with unrelated names only if it says enough to be no stub or form."""
        by_name = defaultdict(list)
        for path in body.paths:
            by_name[identity.name(path).stem].append(path)
        places = {(stem, stem and folder_of(path)) for stem, paths in by_name.items() for path in paths}
        are_memories = body.size and all(roles.is_memory(self.vault.notes[path]) for path in body.paths)
        if are_memories or prose >= (MIN_SHARED if len(places) <= FEW else _CROWD_PROSE):
            yield body.paths
            return
        if len(by_name) == 2 and "" in by_name and body.own >= MIN_SHARED:
            by_name = defaultdict(list, {"": body.paths})
        for stem, (first, *others) in by_name.items():
            if not stem:
                yield [first, *others]
            elif identity.name(first).is_plain:
                # Without a mark of copying, "Tasks" is one note in each project, and "Part 2" follows "Part 1".
                inbox = self.vault.in_inbox
                yield [
                    first,
                    *(path for path in others if not identity.name(path).is_plain or inbox(path) or inbox(first)),
                ]

    def add_shared_text(self, pair: Sharing) -> None:
        first, second = self._kept(pair.first.paths[0]), self._kept(pair.second.paths[0])
        names_agree = identity.names_agree(first, second)
        smaller, larger = sorted((pair.first.own, pair.second.own))
        is_quotation = pair.shared < min(_QUOTATION, _OF_LARGER * larger)
        if first == second or (is_quotation and not names_agree) or self._are_apart(first, second):
            return
        is_plain_case = not pair.in_crowd and pair.shared >= _NEARLY_ALL * larger
        if not is_plain_case and not self._share_prose(first, second, _CROWD_PROSE if pair.in_crowd else 0):
            return
        share = round(pair.shared / smaller, 2)
        if names_agree and share >= _OF_SMALLER and pair.shared >= _OF_LARGER * larger:
            keep, copy = identity.originals_first(self.snapshot, [first, second])
            if self._is_probable(copy, keep):
                self.copy_of[copy] = keep, "probable", share
                return
        first_leads = names_agree or pair.first.own == larger
        self.overlaps.setdefault((first, second) if first_leads else (second, first), share)

    def _share_prose(self, first: str, second: str, at_least: int) -> bool:
        ours, theirs = self.text(first), self.text(second)
        if not at_least and not (ours.has_code and theirs.has_code):
            return True
        least, shared = min(len(ours.prose), len(theirs.prose)), len(ours.prose & theirs.prose)
        return shared >= at_least and (least < MIN_SHARED or shared >= _SHARED_PROSE * least)

    def _is_probable(self, copy: str, keep: str) -> bool:
        if not self._may_merge(copy, keep) or not self._share_prose(copy, keep, MIN_SHARED):
            return False
        differences = compare(self.text(copy), self.text(keep))
        # An agent updates a fact by saying it again with another word.
        is_restated = differences.changed and any(roles.is_memory(self.vault.notes[path]) for path in (copy, keep))
        if is_restated or self.text(copy).is_arranged_unlike(self.text(keep)):
            return False
        ours, theirs = identity.name(copy), identity.name(keep)
        # "Part 1" and "Part 2" are a series, and two folders may each have their "Plan", unless one adds nothing.
        named_as_copy = ours.is_plain != theirs.is_plain or ours.says_copy or self.vault.in_inbox(copy)
        return (named_as_copy or differences.are_one_sided) and not differences.are_in_facts

    def _may_merge(self, copy: str, keep: str, *, years: bool = True) -> bool:
        notes = self.vault.notes[copy], self.vault.notes[keep]
        ours, theirs = (identity.occasion(note, years=years) for note in notes)
        is_loose = self.vault.in_inbox(copy) or not identity.name(copy).stem
        return (
            (ours == theirs or (is_loose and not (ours and theirs)))
            and not identity.are_translations(*notes)
            and not identity.conflicts(*notes)
            and not identity.belong_to_their_folders(copy, keep)
            and not self._links_differ(copy, keep)
            and not is_rejected(self.snapshot, copy, keep)
        )

    def _are_apart(self, first: str, second: str) -> bool:
        return identity.are_apart(self.vault.notes[first], self.vault.notes[second])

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

    def _kept(self, path: str) -> str:
        while path in self.copy_of:
            path = self.copy_of[path][0]
        return path

    def groups(self) -> list[Group]:
        """Notes that overlap come in pairs, unless they are named alike."""
        found: dict[tuple[Tier, str, str], dict[str, float]] = defaultdict(dict)
        for copy, (keep, tier, share) in self.copy_of.items():
            final = self._kept(keep)
            found[tier if final == keep else "probable", final, ""][copy] = share
        for pair, share in self.overlaps.items():
            first, second = map(self._kept, pair)
            if first != second and not self._are_apart(first, second) and not is_rejected(self.snapshot, second, first):
                is_family = identity.name(first).stem == identity.name(second).stem or not identity.name(second).stem
                found["overlap", first, "" if is_family else second][second] = share
        groups = [Group(tier, keep, sorted(shares), min(shares.values())) for (tier, keep, _), shares in found.items()]
        order = (*COPY_TIERS, "overlap")
        return sorted(groups, key=lambda group: (order.index(group.tier), -group.share, group.keep, group.copies))
