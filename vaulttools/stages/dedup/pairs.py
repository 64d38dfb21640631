"""A group's kept note beside its first copy, as the owner is shown them."""

from vaulttools.stages.dedup import identity
from vaulttools.stages.dedup.differences import Text, compare, describe, labels_for, shown_value
from vaulttools.stages.dedup.groups import Group
from vaulttools.vault.vault import Vault


class Pair:
    def __init__(self, vault: Vault, group: Group) -> None:
        self._group = group
        self._paths = group.keep, group.copies[0]
        self._notes = [vault.notes[path] for path in self._paths]
        ours, theirs = (Text(vault, path) for path in self._paths)
        self._is_same_text = ours.flat == theirs.flat
        self._seem_one = self._is_same_text or identity.names_agree(*self._paths)
        self._differences = compare(ours, theirs)
        self._conflicts = [
            key for key in identity.conflicts(*self._notes) if self._seem_one or key not in identity.DESCRIPTIVE_KEYS
        ]

    def is_on_two_things(self) -> bool:
        """Like two versions of a product: much is the same, but not the names and not the facts."""
        return not self._seem_one and (bool(self._conflicts) or self._differences.are_in_fields)

    def explain(self) -> str:
        if self._is_same_text:
            parts = ["They have the same text."]
        elif self._group.tier == "topic":
            parts = ["They seem to say the same in other words."]
        else:
            parts = [f"They share {self._group.share:.0%} of the shorter note's own text."]
        labels = labels_for(*self._paths)
        for key in self._conflicts[:2]:
            ours, theirs = (shown_value(note.get(key)) for note in self._notes)
            parts.append(f"The {key} is “{ours}” in {labels[0]} and “{theirs}” in {labels[1]}.")
        return " ".join([*parts, *describe(self._differences, *self._paths)])
