"""Works out why a link leads nowhere, and so whether it is damage or a note that is yet to be written."""

import re
import unicodedata
from collections import defaultdict
from functools import cached_property
from typing import Literal, NamedTuple

from vaulttools.index.snapshot import Snapshot
from vaulttools.vault.note import Link, is_markdown, name_of, title_of
from vaulttools.vault.resolve import Resolver, fold, split_anchor, tidy

ATTACHMENT = re.compile(
    r"(?i)\.(png|jpe?g|gif|svg|webp|avif|bmp|heic|pdf|mp[34]|m4a|wav|ogg|ogv|flac|3gp|webm|mov|mkv|canvas|base"
    r"|excalidraw|csv|zip|epub|docx?|xlsx?|pptx?)$"
)
_PLACEHOLDER = re.compile(r"\{\{|<%|\*\.\w+$|^<.*>$")  # From a template, or an example such as *.png.
_WEB_ADDRESS = re.compile(r"(?i)www\.|[\w.-]+\.(com|org|net|io|edu|gov|dev)(/|$)")
# Not between digits, since 1.2 is not 12, and only Latin accents, since й is not и.
_SEPARATORS = re.compile("%20|[\\s_.,'’-](?:(?!\\d)|(?<!\\d.))|(?<=[a-z])[\u0300-\u036f]+")


class Diagnosis(NamedTuple):
    verdict: Literal["broken", "attachment", "near", "wanted", "placeholder"]
    cause: str = ""
    meant: str | None = None
    confidence: float = 0.0
    keep_words: bool = True


def squash(name: str) -> str:
    """A name without the case, accents, spaces and hyphens that people get wrong."""
    return _SEPARATORS.sub("", name.lower() if name.isascii() else unicodedata.normalize("NFD", name.lower()))


class Diagnostician:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._vault = snapshot.vault
        self._near: dict[str, str | None] = {}

    def diagnose(self, source: str, link: Link) -> Diagnosis:
        written = split_anchor(tidy(link.target))[0]
        if _PLACEHOLDER.search(written):
            return Diagnosis("placeholder")
        known = self._from_history(source, written) or self._from_names(written)
        if ATTACHMENT.search(written):
            return (known or Diagnosis("attachment", "there is no such file"))._replace(verdict="attachment")
        if known:
            return known
        if link.markdown and _WEB_ADDRESS.match(written):
            return Diagnosis("broken", "a web address needs https:// in front")
        if meant := self._near_name(squash(title_of(written)), source):
            return Diagnosis("near", f"did you mean {meant}?", meant, 0.6, keep_words=False)
        if link.kind == "embed" or (link.markdown and not self._vault.obsidian.markdown_links):
            return Diagnosis("broken", "there is no such note")
        return Diagnosis("wanted")

    def _from_history(self, source: str, written: str) -> Diagnosis | None:
        path = self._former_files.resolve(written, source).path
        if not path:
            return None
        path = self._snapshot.history.renamed.get(path, path)
        if meant := self._only([self._vault.resolver.resolve(f"/{path}", source).path or ""]):
            return Diagnosis("broken", f"it was renamed to {meant}", meant, 0.95)
        return self._from_names(written) or Diagnosis("broken", "that file was deleted")

    def _from_names(self, written: str) -> Diagnosis | None:
        name, resolver = name_of(written), self._vault.resolver
        if everywhere := resolver.named(name) or resolver.named(f"{name}.md"):
            if not (namesakes := self._public(everywhere)):
                return Diagnosis("broken", "that folder is wrong")
            if len(namesakes) == 1:
                return Diagnosis("broken", f"the file is at {namesakes[0]}", namesakes[0], 0.85)
            return Diagnosis("broken", f"that folder is wrong; the name belongs to {' and '.join(namesakes[:2])}")
        if meant := self._only(self._aliases.get(fold(title_of(name)), [])):
            return Diagnosis("broken", f"that is an alias of {meant}, and aliases do not resolve", meant, 0.85)
        if meant := self._only(self._by_squashed.get(squash(title_of(name)), [])):
            return Diagnosis("broken", f"the file is spelled {meant}", meant, 0.85)
        return None

    def _near_name(self, name: str, source: str) -> str | None:
        """One slip of the finger from exactly one note. Short names and numbers differ that much on purpose."""
        if len(name) < 6:
            return None
        if name not in self._near:
            from rapidfuzz.distance import OSA
            from rapidfuzz.process import extract

            lengths, ends = range(len(name) - 1, len(name) + 2), (name[:3], name[-2:])
            choices = [other for length in lengths for end in ends for other in self._by_ends.get((length, end), ())]
            near = {other for other, _, _ in extract(name, choices, scorer=OSA.distance, score_cutoff=1, limit=None)}
            alike = [other for other in near if re.findall(r"\d+", other) == re.findall(r"\d+", name)]
            self._near[name] = self._only([path for other in alike for path in self._by_squashed[other]])
        meant = self._near[name]
        return meant if meant and meant != source and is_markdown(meant) else None

    def _public(self, paths: list[str]) -> list[str]:
        return [path for path in dict.fromkeys(paths) if path and path not in self._vault.private]

    def _only(self, paths: list[str]) -> str | None:
        public = self._public(paths)
        return public[0] if len(public) == 1 else None

    @cached_property
    def _former_files(self) -> Resolver:
        history = self._snapshot.history
        return Resolver(sorted(history.deleted | history.renamed.keys()))

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, note in self._vault.subjects.items():
            for alias in note.aliases:
                found[fold(alias)].append(path)
        return found

    @cached_property
    def _by_squashed(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        paths = self._vault.listing.files
        for path, name in zip(paths, squash("/".join(map(title_of, paths))).split("/"), strict=False):
            found[name].append(path)
        found.pop("", None)
        return found

    @cached_property
    def _by_ends(self) -> dict[tuple[int, str], list[str]]:
        """One slip leaves a name's start or its end alone, so only names that share either need comparing."""
        found = defaultdict(list)
        for name in self._by_squashed:
            found[len(name), name[:3]].append(name)
            found[len(name), name[-2:]].append(name)
        return found
