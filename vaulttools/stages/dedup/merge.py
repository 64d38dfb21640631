"""The merge: the kept note gains what only the copy has, and the copy is marked as superseded."""

from collections.abc import Iterator
from typing import Any

from vaulttools.errors import VaultError
from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.operations import AddToList, Append, Operation, SetProperty, Unchanged
from vaulttools.proposals.proposal import Proposal
from vaulttools.stages.dedup import identity
from vaulttools.stages.dedup.carried_text import text_to_carry
from vaulttools.stages.dedup.differences import Text, contrast, labels_for, shown_value
from vaulttools.vault import roles
from vaulttools.vault.note import Note, as_list, is_markdown
from vaulttools.vault.resolve import fold
from vaulttools.vault.syntax import whole_link
from vaulttools.vault.vault import Vault

# These would publish, hide or pin the kept note, or give two notes one address.
_NEVER_CARRIED = frozenset(
    {"publish", "dg-publish", "share", "draft", "private", "permalink", "slug", "id", "uid", "uuid", "title"}
    | {"pinned", "heat_pin", "always_load", "lifecycle_tier", "expires", "cssclasses", "status", "supersedes"}
)


def require_mergeable(vault: Vault, copy: str, keep: str) -> None:
    """For a merge that the owner asks for."""
    if copy == keep:
        raise VaultError(f"{copy} cannot be merged into itself")
    for path in (copy, keep):
        if not is_markdown(path) or path not in vault.notes:
            raise VaultError(f"{path} is not a note")
        if cause := vault.notes[path].unreadable:
            raise VaultError(f"{path} cannot be read: {cause}")
        if problem := vault.notes[path].bad_properties:
            raise VaultError(f"The properties of {path} do not parse: {problem.message}")
        if path in vault.successors:
            raise VaultError(f"{path} is already superseded by {vault.successors[path][0]}")


def merge_proposal(snapshot: Snapshot, copy: str, keep: str) -> Proposal:
    """Whatever only the copy has is carried over, or else quoted in the reason."""
    vault = snapshot.vault
    old, new = vault.notes[copy], vault.notes[keep]
    ours, theirs = Text(vault, copy), Text(vault, keep)
    labels = labels_for(copy, keep)
    is_identical = ours.flat == theirs.flat
    reasons = ["They have the same text."] if is_identical else []
    steps: list[Operation] = [Unchanged(copy, old.digest), Unchanged(keep, new.digest)]
    if not is_identical:
        text, variants = text_to_carry(vault, ours, theirs)
        if text:
            steps.append(Append(keep, text))
            reasons.append(f"The text that only {labels[0]} has is added to the end of {labels[1]}.")
        elif variants:
            reasons.append("They have the same text but for small changes.")
        else:
            reasons.append(f"{labels[1]} has all the text of {labels[0]}.")
        reasons += ["Some lines stand under other headings or items."] * ours.is_arranged_unlike(theirs)
        reasons += [f"{contrast(*pair, labels)}." for pair in variants]

    carried = list(_carried_properties(vault, old, new))
    if carried:
        reasons.append(f"Carried over: {', '.join(step.key for step in carried)}.")
    if left := list(_left_behind(old, new, {step.key for step in carried})):
        reasons.append(f"Only in the copy, and staying there: {'; '.join(left)}.")
    steps += carried
    if _is_empty(old.get("status")) or (roles.is_memory(old) and old.status in roles.MEMORY_STATUSES):
        steps.append(SetProperty(copy, "status", "superseded", replaces=tuple(sorted(roles.MEMORY_STATUSES))))
    steps.append(SetProperty(copy, "superseded_by", keep, names_file=True))
    return Proposal(
        stage="dedup",
        kind="merge",
        title=f"Merge {labels[0]} into {labels[1]}",
        reason=" ".join(reasons),
        confidence=0.98 if is_identical else 0.8,
        paths=[copy, keep],
        operations=steps,
    )


def _carried_properties(vault: Vault, old: Note, new: Note) -> Iterator[SetProperty | AddToList]:
    known = {"tags": set(map(fold, new.tags)), "aliases": set(map(fold, [new.title, *new.aliases]))}
    own_name = [] if identity.names_agree(old.path, new.path) or roles.is_memory(old) else [old.title]
    offered = {
        "tags": [tag.removeprefix("#") for tag in as_list(old.get("tags"))],
        "aliases": old.aliases + own_name * (not vault.in_inbox(old.path)),
    }
    for key, items in offered.items():
        if lacking := [item for item in items if fold(item) not in known[key]]:
            yield AddToList(new.path, key, lacking)
    for key, value in old.properties.items():
        if (name := key.lower()) in offered or name in identity.UPKEEP_KEYS | _NEVER_CARRIED or _is_empty(value):
            continue
        current = new.get(name)
        if not _means_the_same(vault, value, old.path, new.path):
            continue
        if isinstance(value, list):
            lacking = [item for item in value if item not in current] if isinstance(current, list) else value
            fits = _is_empty(current) or isinstance(current, list)
            if lacking and fits and all(isinstance(item, str) for item in value):
                yield AddToList(new.path, key, lacking)
        elif _is_empty(current) and not isinstance(value, dict):
            yield SetProperty(new.path, key, value)


def _means_the_same(vault: Vault, value: Any, here: str, there: str) -> bool:
    """Whether its links would open the same files from the other note."""
    targets = [link[0] for link in map(whole_link, as_list(value)) if link]
    return all(vault.resolver.resolve(t, here).path == vault.resolver.resolve(t, there).path for t in targets)


def _left_behind(old: Note, new: Note, carried: set[str]) -> Iterator[str]:
    for key, value in old.properties.items():
        name, current = key.lower(), new.get(key.lower())
        is_upkeep = name in ("fingerprint", "tags", "aliases") or (name == "status" and roles.is_memory(old))
        is_held = isinstance(current, list) and all(
            v in current for v in (value if isinstance(value, list) else [value])
        )
        if not (is_upkeep or is_held or key in carried or _is_empty(value) or value == current):
            yield f"{key}: {shown_value(value)}"


def _is_empty(value: Any) -> bool:
    return value in (None, "", [])
