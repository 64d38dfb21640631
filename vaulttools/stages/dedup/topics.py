"""Notes that say the same in other words. Vectors find them, so they are only ever shown."""

from array import array
from collections import Counter

from vaulttools.index.snapshot import Snapshot
from vaulttools.index.vectors import similar_pairs
from vaulttools.stages.dedup import identity
from vaulttools.stages.dedup.groups import Group, is_rejected, twin_groups
from vaulttools.stages.dedup.own_text import Body, own_text
from vaulttools.stages.dedup.prints import note_prints

# A long note's vector is the mean of many passages, and such means lie close together.
_SHORT_COSINE, _LONG_COSINE, _SHORT_WORDS = 0.82, 0.92, 150
_MAX_PARTNERS = 2  # A note that is close to more is one of a kind of note, not a twin.
_MIN_OWN, _OWN_SHARE = 15, 0.7
_LENGTHS = 2  # One may be this many times as long as the other.
_SHARED_WORDS = 0.25  # A translation, which a multilingual model finds just as close, shares fewer.


def topic_groups(snapshot: Snapshot) -> list[Group]:
    """Pairs that no other tier has, the closest first. There are none until the vault is embedded."""
    vault = snapshot.vault
    close = similar_pairs(vault, _SHORT_COSINE)
    if not close:
        return []
    prints = snapshot.shared(note_prints)
    bodies = {body.paths[0]: body for body in snapshot.shared(own_text).bodies if _is_written(body)}
    close = [pair for pair in close if pair[0] in bodies and pair[1] in bodies]
    partners = Counter(path for pair in close for path in pair[:2])
    known = {path for group in snapshot.shared(twin_groups) for path in group.copies}

    def are_twins(first: str, second: str, cosine: float) -> bool:
        notes = vault.notes[first], vault.notes[second]
        shorter, longer = sorted((bodies[first].size, bodies[second].size))
        ours, theirs = (set(array("I", prints[path].words)) for path in (first, second))
        return (
            (cosine >= _LONG_COSINE or longer <= _SHORT_WORDS)
            and longer <= _LENGTHS * shorter
            and len(ours & theirs) >= _SHARED_WORDS * min(len(ours), len(theirs))
            and not identity.are_apart(*notes)
            and not identity.are_a_series(first, second)
            and set(identity.conflicts(*notes)) <= identity.DESCRIPTIVE_KEYS
            and not is_rejected(snapshot, first, second)
        )

    groups = []
    for first, second, cosine in close:
        is_lone_pair = known.isdisjoint((first, second)) and max(partners[first], partners[second]) <= _MAX_PARTNERS
        if is_lone_pair and are_twins(first, second, cosine):
            keep, copy = identity.originals_first(snapshot, [first, second])
            groups.append(Group("topic", keep, [copy], round(cosine, 2)))
    return groups


def _is_written(body: Body) -> bool:
    """Notes that are mostly template are all close to each other."""
    return body.own >= max(_MIN_OWN, _OWN_SHARE * body.size)
