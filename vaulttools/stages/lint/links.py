"""Rules about links."""

import re
from collections import defaultdict
from collections.abc import Iterator

from vaulttools.phrasing import counted
from vaulttools.proposals.operations import Retarget
from vaulttools.proposals.proposal import Proposal
from vaulttools.stages.lint.context import Context, Fault
from vaulttools.vault.anchors import anchor_for
from vaulttools.vault.note import Link, Note, title_of, without_md
from vaulttools.vault.resolve import fold, split_anchor
from vaulttools.vault.vault import Vault


def broken_link(context: Context) -> Iterator[Fault]:
    """A link leads nowhere, and not because its note is yet to be written.

    The note was renamed or deleted in git, is in another folder, is spelled with other spaces, hyphens or accents,
    or has that name only as an alias. An embed of a missing note counts, and so does a Markdown link in a vault
    that writes wikilinks. Where the note is known, a repair is proposed; it is unsafe, since it is an inference.
    Links inside `%%` comments are not reported by any rule.
    """
    return _unresolved(context, "broken")


def missing_attachment(context: Context) -> Iterator[Fault]:
    """A link or an embed names an image, a PDF or another file that is not in the vault."""
    return _unresolved(context, "attachment")


def near_name(context: Context) -> Iterator[Fault]:
    """A link leads nowhere, and is one letter away from the name of exactly one note. The repair is a guess."""
    return _unresolved(context, "near")


def wanted_note(context: Context) -> Iterator[Fault]:
    """Notes link to a note that is yet to be written. Each is listed once, the most wanted first."""
    demand: dict[str, dict[str, Link]] = defaultdict(dict)
    for path, link, diagnosis in context.unresolved:
        if diagnosis.verdict == "wanted":
            demand[fold(without_md(split_anchor(link.target)[0]))].setdefault(path, link)
    for _, sources in sorted(demand.items(), key=lambda item: (-len(item[1]), item[0])):
        path = next(filter(context.covers, sources), next(iter(sources)))
        link = sources[path]
        yield Fault(path, link.line, f"“{split_anchor(link.target)[0]}” is wanted by {counted(len(sources), 'note')}")


def dead_anchor(context: Context) -> Iterator[Fault]:
    """A link opens its note, but the heading or block that it names is not there.

    A repair is proposed where one heading differs only in punctuation (`#web-style-slugs`), or has grown longer.
    If the section seems to have become a note of its own, the finding names it.
    """
    vault = context.vault
    for path, link, found in context.suspect_links:
        if found.path and found.anchor and not vault.anchor_ok(found):
            what = "block" if found.anchor.startswith(("^", "[^")) else "heading"
            message = f"{'This note' if found.path == path else found.path} has no {what} “{found.anchor}”"
            repair = None
            if heading := _renamed_heading(vault.notes[found.path], found.anchor):
                message += f"; it has “{heading}”"
                step = Retarget(path, link.target, found.path, found.path, anchor_for(heading), keep_words=False)
                repair = _repair("anchor", f"the heading “{heading}”", message, 0.8, step)
            elif (note := _split_off(vault, found.path, found.anchor)) and note != path:
                message += f", but links to the note {note}"
            yield Fault(path, link.line, message, repair)


def ambiguous_link(context: Context) -> Iterator[Fault]:
    """A link may not open the file that was meant.

    Either several files match equally well, and which one opens depends on the machine; or Obsidian, which ignores
    case, prefers another file to the one that is spelled just like the link. No repair is proposed, since a link
    that works keeps its meaning unless you change it.
    """
    for path, link, found in context.suspect_links:
        if found.rivals and (rivals := [rival for rival in found.rivals if rival not in context.vault.private]):
            yield Fault(path, link.line, f"“{link.target}” may open {found.path} or {rivals[0]}")
        elif found.miscased and (meant := _spelled_like(context.vault, link)) and meant != path:
            message = f"“{link.target}” opens {found.path}, though it is spelled like {meant}"
            yield Fault(path, link.line, message)


def miscased_link(context: Context) -> Iterator[Fault]:
    """A link spells its target with other capitals than the file does.

    Obsidian follows it, but tools that mind case may not. The repair is safe: the link opens the same note and
    shows the same words.
    """
    for path, link, found in context.suspect_links:
        if found.path and found.miscased and not found.rivals and not _spelled_like(context.vault, link):
            message = f"“{split_anchor(link.target)[0]}” has other capitals than {found.path}"
            step = Retarget(path, link.target, found.path, found.path)
            yield Fault(path, link.line, message, _repair("case", title_of(found.path), message, 0.5, step))


def _unresolved(context: Context, verdict: str) -> Iterator[Fault]:
    for path, link, diagnosis in context.unresolved:
        if diagnosis.verdict == verdict:
            message = f"“{link.target}” leads nowhere: {diagnosis.cause}"
            repair = None
            if diagnosis.meant and diagnosis.meant != path:
                step = Retarget(path, link.target, diagnosis.meant, keep_words=diagnosis.keep_words)
                repair = _repair("repair", title_of(diagnosis.meant), message, diagnosis.confidence, step)
            yield Fault(path, link.line, message, repair)


def _repair(kind: str, destination: str, reason: str, confidence: float, step: Retarget) -> Proposal:
    return Proposal(
        stage="lint",
        kind=kind,
        title=f"In {title_of(step.path)}, point the link “{step.link}” at {destination}",
        reason=reason,
        confidence=confidence,
        paths=list(dict.fromkeys([step.path, step.target])),
        detail=split_anchor(step.link)[1] if kind == "anchor" else step.link,
        operations=[step],
        safe=kind == "case",
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))


def _renamed_heading(note: Note, anchor: str) -> str | None:
    wanted = _letters(anchor)
    if not wanted or anchor.startswith(("^", "[^")) or "#" in anchor:
        return None
    headings = {heading.text for heading in note.headings if _letters(heading.text) == wanted}
    if not headings and len(wanted) >= 8:
        headings = {heading.text for heading in note.headings if _letters(heading.text).startswith(wanted)}
    return headings.pop() if len(headings) == 1 else None


def _split_off(vault: Vault, path: str, anchor: str) -> str | None:
    named = set(vault.resolver.named(f"{anchor}.md")) & vault.subjects.keys() - {path}
    linked = named & {found.path for found in vault.resolutions[path]}
    return linked.pop() if len(linked) == 1 else None


def _spelled_like(vault: Vault, link: Link) -> str | None:
    """The one namesake whose capitals a bare link has."""
    name = without_md(split_anchor(link.target)[0])
    alike = [path for path in vault.resolver.named(f"{name}.md") if title_of(path) == name]
    return alike[0] if len(alike) == 1 and alike[0] not in vault.private else None
