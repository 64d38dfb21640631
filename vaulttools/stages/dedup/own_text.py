"""How much of each note's text is its own, and which notes share theirs."""

from collections import defaultdict
from typing import NamedTuple

from vaulttools.index.per_file import per_file
from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.dedup.prints import Print, note_prints, take_print
from vaulttools.stages.dedup.shingles import match_bodies
from vaulttools.vault.note import folder_of, is_markdown
from vaulttools.vault.vault import Vault


class Body(NamedTuple):
    """One text, and the notes that have it but for whitespace."""

    paths: list[str]  # The most plainly named first.
    size: int  # In words, and so in shingles.
    own: int  # The shingles that come from no template.


class Sharing(NamedTuple):
    first: Body
    second: Body
    shared: int
    in_crowd: bool


class OwnText(NamedTuple):
    bodies: list[Body]
    pairs: list[Sharing]  # The most alike first.


def own_text(snapshot: Snapshot) -> OwnText:
    """Get it with `snapshot.shared(own_text)`."""
    prints = snapshot.shared(note_prints)
    same_text = defaultdict(list)
    # A folder's notes of one name come together, the plainest first. All the likes of "Untitled" count as one name.
    for *name, _, _, path in sorted(
        (
            not found.name.stem,
            found.name.stem,
            found.name.stem and folder_of(path),
            not found.name.is_plain,
            len(path),
            path,
        )
        for path, found in prints.items()
    ):
        same_text[prints[path].text].append((tuple(name), path))
    numbers: dict[object, int] = {}
    names = [numbers.setdefault(holders[0][0], len(numbers)) for holders in same_text.values()]
    words = [prints[holders[0][1]].words for holders in same_text.values()]
    own, matches = match_bodies(words, names, _template_words(snapshot.vault))
    bodies = [
        Body([path for _, path in holders], len(hashes) // 4, count)
        for holders, hashes, count in zip(same_text.values(), words, own, strict=False)
    ]
    pairs = [Sharing(bodies[first], bodies[second], shared, in_crowd) for first, second, shared, in_crowd in matches]
    return OwnText(bodies, sorted(pairs, key=lambda pair: -pair.shared / max(pair.first.own, pair.second.own)))


def _template_words(vault: Vault) -> list[bytes]:
    left_out = (path for path in vault.notes if path not in vault.subjects and path not in vault.private)
    files = {p: vault.listing.files[p] for p in left_out if is_markdown(p) and vault.exclusions.is_template(p)}
    return [found.words for found in per_file(vault.root, "twin-template-prints", files, take_print, Print)[0].values()]
