"""Rules about links."""

import re
from collections import defaultdict
from collections.abc import Iterator

from vaulttools.proposals.operations import Retarget
from vaulttools.proposals.proposal import Proposal
from vaulttools.stages.lint.context import Context, Fault
from vaulttools.vault.anchors import anchor_for
from vaulttools.vault.note import Link, Note, title_of, without_md
from vaulttools.vault.resolve import fold, split_anchor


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
        path, link = next(iter(sources.items()))
        wanted_by = "1 note" if len(sources) == 1 else f"{len(sources)} notes"
        yield Fault(path, link.line, f"“{split_anchor(link.target)[0]}” is wanted by {wanted_by}")


def dead_anchor(context: Context) -> Iterator[Fault]:
    """A link opens its note, but the heading or block that it names is not there.

    Where one heading differs from the anchor only in punctuation, as with `#web-style-slugs`, a repair is proposed.
    """
    vault = context.vault
    for path, link, found in context.suspect_links:
        if found.path and found.anchor and not vault.anchor_ok(found):
            what = "block" if found.anchor.startswith(("^", "[^")) else "heading"
            message = f"{'This note' if found.path == path else found.path} has no {what} “{found.anchor}”"
            if heading := _same_letters(vault.notes[found.path], found.anchor):
                step = Retarget(path, link.target, found.path, found.path, anchor_for(heading), keep_words=False)
                title = f"Point the link “{link.target}” in {title_of(path)} at the heading “{heading}”"
                yield Fault(
                    path, link.line, f"{message}; it has “{heading}”", _repair("anchor", title, message, 0.9, step)
                )
            else:
                yield Fault(path, link.line, message)


def ambiguous_link(context: Context) -> Iterator[Fault]:
    """A link matches several files equally well, so which one opens depends on the machine."""
    for path, link, found in context.suspect_links:
        if found.rivals and (rivals := [rival for rival in found.rivals if rival not in context.vault.private]):
            yield Fault(path, link.line, f"“{link.target}” may open {found.path} or {rivals[0]}")


def miscased_link(context: Context) -> Iterator[Fault]:
    """A link spells its target with other capitals than the file does.

    Obsidian follows it, but tools that mind case may not. The repair is safe: the link opens the same note and
    shows the same words.
    """
    for path, link, found in context.suspect_links:
        if found.path and found.miscased and not found.rivals:
            message = f"“{split_anchor(link.target)[0]}” has other capitals than {found.path}"
            title = f"Match the capitals of the link “{link.target}” in {title_of(path)} to its file"
            step = Retarget(path, link.target, found.path, found.path)
            yield Fault(path, link.line, message, _repair("case", title, message, 1.0, step))


def _unresolved(context: Context, verdict: str) -> Iterator[Fault]:
    for path, link, diagnosis in context.unresolved:
        if diagnosis.verdict == verdict:
            message = f"“{link.target}” leads nowhere: {diagnosis.cause}"
            repair = None
            if diagnosis.meant:
                step = Retarget(path, link.target, diagnosis.meant, keep_words=diagnosis.keep_words)
                title = f"Point the link “{link.target}” in {title_of(path)} at {title_of(diagnosis.meant)}"
                repair = _repair("repair", title, message, diagnosis.confidence, step)
            yield Fault(path, link.line, message, repair)


def _repair(kind: str, title: str, reason: str, confidence: float, step: Retarget) -> Proposal:
    return Proposal(
        stage="lint",
        kind=kind,
        title=title,
        reason=reason,
        confidence=confidence,
        paths=list(dict.fromkeys([step.path, step.target])),
        detail=step.link,
        operations=[step],
        safe=kind == "case",
    )


def _same_letters(note: Note, anchor: str) -> str | None:
    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", fold(text))

    wanted = "" if anchor.startswith(("^", "[^")) or "#" in anchor else letters(anchor)
    headings = {heading.text for heading in note.headings if wanted and letters(heading.text) == wanted}
    return headings.pop() if len(headings) == 1 else None
