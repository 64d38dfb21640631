"""The edits that a proposal is made of. Each says what must still be true, and is stored with the queue."""

from collections.abc import Callable

import msgspec

from vaulttools.proposals import property_edits, text_edits
from vaulttools.proposals.draft import Draft
from vaulttools.proposals.link_edits import Redirect, redirect_links
from vaulttools.proposals.moves import create_file, move_files
from vaulttools.proposals.outcomes import AlreadyDoneError, StaleError
from vaulttools.vault.anchors import has_anchor
from vaulttools.vault.compose import Value
from vaulttools.vault.layout import digest_of
from vaulttools.vault.resolve import split_anchor
from vaulttools.vault.spelling import new_link, respell


class Step(msgspec.Struct, frozen=True, tag_field="op", tag=True):
    path: str  # The file that it is about.

    def edit(self, draft: Draft, change: Callable[[bytes], bytes]) -> None:
        data = draft.editable(self.path)
        try:
            edited = change(data)
        except StaleError as error:
            raise StaleError(f"{self.path}: {error}") from None
        if edited == data:
            raise AlreadyDoneError(f"{self.path} is already like that")
        draft.write(self.path, edited)


class Condition(Step, frozen=True):
    """Edits nothing, and is checked after the proposal's edits."""


class LinksTo(Condition, frozen=True):
    """Requires the note, as edited, to link to each of `targets`."""

    targets: list[str]

    def run(self, draft: Draft) -> None:
        note = draft.note(self.path)
        found = {draft.resolver.resolve(link.target, note.path).path for link in note.links}
        for target in self.targets:
            if draft.place(target) not in found:
                raise StaleError(f"its link to {target} would no longer work")


class Unlinked(Condition, frozen=True):
    """Requires that no note on disk links to this one."""

    def run(self, draft: Draft) -> None:
        if sources := draft.vault.backlinks.get(self.path):
            raise StaleError(f"{min(sources)} links to {self.path} now")


class Unchanged(Condition, frozen=True):
    """Requires the note on disk to be what the stage saw."""

    digest: int

    def run(self, draft: Draft) -> None:
        if digest_of(draft.original(self.path)) != self.digest:
            raise StaleError(f"{self.path} has been edited since")


class AddLink(Step, frozen=True):
    """Links to `target`: on the `**Related:**` line, or in place of `words` that stand between `before` and `after`."""

    target: str
    words: str = ""
    before: str = ""
    after: str = ""

    def run(self, draft: Draft) -> None:
        source, target = draft.place(self.path), draft.place(self.target)
        old_targets = self._targets(draft)
        if target in old_targets:
            raise AlreadyDoneError(f"{self.path} already links to {self.target}")
        link = new_link(draft.resolver, draft.vault.obsidian, target, source, self.words)
        if link is None:
            raise StaleError(f"no link can reach {self.target}")
        if self.words:
            self.edit(draft, lambda data: text_edits.link_words(data, self.words, self.before, self.after, link))
        else:
            self.edit(draft, lambda data: text_edits.add_related(data, link))
        if sorted(self._targets(draft)) != sorted([*old_targets, target]):
            raise StaleError(f"a link to {self.target} would not work in that place in {self.path}")

    def _targets(self, draft: Draft) -> list[str]:
        note = draft.note(self.path)
        found = ((link, draft.resolver.resolve(link.target, note.path).path or "") for link in note.links)
        return [f"!{path}" if link.kind == "embed" else path for link, path in found]


class Retarget(Step, frozen=True):
    """Points every link written as `link` at `target`. An `anchor` replaces the link's own."""

    link: str
    target: str
    opens: str | None = None  # What the link must still open. None means nothing.
    anchor: str | None = None
    keep_words: bool = True

    def run(self, draft: Draft) -> None:
        note, target = draft.note(self.path), draft.place(self.target)
        if all(link.target != self.link for link in note.links):
            raise StaleError(f"{self.path} no longer links to {self.link}")
        if draft.resolver.resolve(self.link, note.path).path != (self.opens and draft.place(self.opens)):
            raise StaleError(f"the link to {self.link} in {self.path} leads somewhere else now")
        if self.anchor and not has_anchor(draft.note(self.target), self.anchor):
            raise StaleError(f"{self.target} has no heading {self.anchor} now")
        written = split_anchor(self.link)[0]
        spelled: str | None = written
        if self.anchor is None:
            spelled = respell(draft.resolver, draft.vault.obsidian, written, target, note.path)
        if spelled is None:
            raise StaleError(f"no link can reach {self.target}")

        def redirect(link: str, exact: bool) -> Redirect | None:
            return Redirect(target if exact else spelled, self.anchor, self.keep_words) if link == self.link else None

        self.edit(draft, lambda data: redirect_links(note, data, redirect))
        found = [draft.resolver.resolve(link.target, note.path).path for link in draft.note(self.path).links]
        if len(found) != len(note.links) or target not in found:
            raise StaleError(f"the link to {self.link} in {self.path} cannot be edited safely")


class SetProperty(Step, frozen=True):
    """Sets a property that is missing or empty, or that holds one of the values in `replaces` (in lower case)."""

    key: str
    value: Value
    replaces: tuple[str, ...] = ()
    names_file: bool = False  # The value is a file's path, and follows that file if another proposal moves it.

    def run(self, draft: Draft) -> None:
        value = draft.place(str(self.value)) if self.names_file else self.value
        current = draft.note(self.path).get(self.key.lower())
        if current == value:
            raise AlreadyDoneError(f"{self.path} already has that {self.key}")
        if current not in (None, "", []) and str(current).lower() not in self.replaces:
            raise StaleError(f"{self.path} has a {self.key} of its own")
        self.edit(draft, lambda data: property_edits.set_property(data, self.key, value))


class AddToList(Step, frozen=True):
    key: str
    items: list[str]

    def run(self, draft: Draft) -> None:
        self.edit(draft, lambda data: property_edits.add_to_list(data, self.key, self.items))


class Append(Step, frozen=True):
    """Adds Markdown as new paragraphs at the end."""

    text: str

    def run(self, draft: Draft) -> None:
        if b"\n".join(self.text.strip().encode().splitlines()) in b"\n".join(draft.read(self.path).splitlines()):
            raise AlreadyDoneError(f"{self.path} already has that text")
        self.edit(draft, lambda data: text_edits.append_paragraph(data, self.text))


class Move(Step, frozen=True):
    """Moves a file, and with it any `others`, keeping every link."""

    to: str
    others: dict[str, str] = {}
    vacates: str = ""  # The folder that they make up, which goes too if nothing else is in it.

    @classmethod
    def of(cls, places: dict[str, str], vacates: str = "") -> "Move":
        (path, place), *others = places.items()
        return cls(path, place, dict(others), vacates)

    @property
    def places(self) -> dict[str, str]:
        return {self.path: self.to} | self.others

    def run(self, draft: Draft) -> None:
        if not draft.exists(self.path) and draft.exists(self.to):
            raise AlreadyDoneError(f"{self.path} is already at {self.to}")
        for file in self.places:
            if draft.place(file) != file:
                raise StaleError(f"another proposal moves {file}")
        move_files(draft, self.places)


class Create(Step, frozen=True):
    text: str

    def run(self, draft: Draft) -> None:
        if draft.exists(self.path) and draft.read(self.path) == self.text.encode():
            raise AlreadyDoneError(f"{self.path} already exists")
        create_file(draft, self.path, self.text.encode())


Operation = LinksTo | Unlinked | Unchanged | AddLink | Retarget | SetProperty | AddToList | Append | Move | Create
