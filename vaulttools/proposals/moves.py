"""Moves and creates files in a draft so that every link keeps its meaning."""

from vaulttools.proposals.draft import Draft
from vaulttools.proposals.link_edits import Redirect, pointers, redirect_links
from vaulttools.proposals.outcomes import StaleError
from vaulttools.vault.note import folder_of, name_of
from vaulttools.vault.reader import read_note
from vaulttools.vault.resolve import split_anchor
from vaulttools.vault.spelling import respell


def move_files(draft: Draft, places: dict[str, str]) -> None:
    require_no_unseen_links(draft, places)
    old_places = [draft.place(file) for file in places]
    before = draft.fork()
    draft.put(places)
    moved_notes = {file for file in places if file in draft.vault.notes}
    keep_links(before, draft, moved_notes | draft.sources_naming([*old_places, *places.values()]))


def create_file(draft: Draft, path: str, data: bytes) -> None:
    if draft.exists(path):
        raise StaleError(f"{path} already exists")
    require_no_unseen_links(draft, {path: path})
    before = draft.fork()
    draft.put({path: path})
    keep_links(before, draft, draft.sources_naming([path]))
    draft.contents[path] = data


def require_no_unseen_links(draft: Draft, places: dict[str, str]) -> None:
    """A link that could not be parsed cannot be rewritten, so nothing may move that could change its meaning."""
    vault = draft.vault
    for file, place in places.items():
        namesakes = draft.resolver.named(name_of(place))  # The new name could take over their links.
        for target in [file, *namesakes] if draft.exists(file) else namesakes:
            if source := vault.unparsed.linker_of(target):
                raise StaleError(f"{source} cannot be parsed, and may link to {target}")
        if file in vault.unparsed.sources and vault.notes[file].unreadable and folder_of(place) != folder_of(file):
            raise StaleError(f"{file} cannot be parsed, and its links may lead elsewhere from another folder")


def keep_links(before: Draft, after: Draft, sources: set[str]) -> None:
    """Rewrite those links in `sources` that would open another file in `after` than they did in `before`."""
    moved = {before.place(file): place for file, place in after.places.items() if before.exists(file)}
    for file in sorted(sources):
        _keep_links_of(file, before, after, moved)


def _keep_links_of(file: str, before: Draft, after: Draft, moved: dict[str, str]) -> None:
    old_place, place = before.place(file), after.place(file)

    def meaning(target: str) -> str | None:
        meant = before.resolver.resolve(target, old_place).path
        return moved.get(meant, meant) if meant else None

    def redirect(target: str, exact: bool) -> Redirect | None:
        meant, found = meaning(target), after.resolver.resolve(target, place)
        old = before.resolver.resolve(target, old_place)
        if exact:
            return Redirect(meant) if meant and meant != old.path else None
        if not meant or (found.path == meant and set(found.rivals) <= set(old.rivals)):
            return None
        spelled = respell(after.resolver, after.vault.obsidian, split_anchor(target)[0], meant, place)
        if spelled is None:
            raise StaleError(f"no link from {file} could reach {meant}")
        return Redirect(spelled)

    data = after.read(file)
    note = after.note(file)
    edited = redirect_links(note, data, redirect)
    expected = [meaning(target) for target in pointers(note)]
    targets = pointers(note if edited == data else read_note(place, edited))
    found = [after.resolver.resolve(target, place).path for target in targets]
    if len(found) != len(expected) or any(
        meant not in (None, path) for meant, path in zip(expected, found, strict=True)
    ):
        raise StaleError(f"a link in {file} could not be made to keep its meaning")
    if edited != data:
        after.write(file, edited)
