"""`twins` and `merge`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaulttools.cli.common import Call, command, dry_run_option, names

if TYPE_CHECKING:
    from vaulttools.index.snapshot import Snapshot
    from vaulttools.proposals.proposal import Proposal

_TIERS = {
    "identical": "the same but for whitespace",
    "probable": "edited copies",
    "overlap": "one has much of the other",
    "topic": "alike in meaning",
}
_MAX_COPIES = 10


@command("twins", "memory twins --tier identical,probable")
@click.argument("note", required=False)
@click.option("--tier", "tiers", multiple=True, metavar="NAME", help=f"Only these tiers: {', '.join(_TIERS)}.")
def twins_command(call: Call, note: str | None, tiers: tuple[str, ...]) -> None:
    """List copies and possible twins, of the whole vault or of one note."""
    from vaulttools.config import require_known
    from vaulttools.index.snapshot import take_snapshot
    from vaulttools.stages import dedup

    chosen = names(tiers) or list(_TIERS)
    for tier in chosen:
        require_known(tier, list(_TIERS), "tier")
    snapshot = take_snapshot(call.root, call.now, for_reports=False)
    path = note and snapshot.vault.find(call.relative(note))
    groups = snapshot.shared(dedup.twin_groups) + (dedup.topic_groups(snapshot) if "topic" in chosen else [])
    groups = [group for group in groups if group.tier in chosen and (not path or path in (group.keep, *group.copies))]
    explained = [(group, dedup.Pair(snapshot.vault, group).explain()) for group in groups]

    def lines() -> Iterator[str]:
        for tier, meaning in _TIERS.items():
            if found := [pair for pair in explained if pair[0].tier == tier]:
                yield click.style(f"{tier.capitalize()}: {meaning} ({len(found):,})", bold=True)
            for group, why in found:
                yield f"  {group.keep}"
                yield from (f"    {'=' if tier == 'identical' else '~'} {copy}" for copy in group.copies[:_MAX_COPIES])
                if len(group.copies) > _MAX_COPIES:
                    yield f"    …and {len(group.copies) - _MAX_COPIES:,} more"
                yield "" if tier == "identical" else click.style(f"    {why}\n", dim=True)
        yield "To see what a merge would do: memory merge COPY INTO --dry-run" if groups else "No twins were found."

    data = [
        {"tier": g.tier, "keep": g.keep, "copies": g.copies, "share": g.share, "reason": why} for g, why in explained
    ]
    call.reply({"groups": data}, lines())


@command("merge", 'memory merge "Kiln 1" Kiln')
@click.argument("copy")
@click.argument("into")
@dry_run_option
def merge_command(call: Call, copy: str, into: str, dry_run: bool) -> int:
    """Merge one note into another, deleting nothing.

    INTO gains the text, tags, aliases and properties that only COPY has. COPY stays, marked as superseded.
    """
    from vaulttools.cli.outcome import carry_out
    from vaulttools.proposals.apply import owners_word
    from vaulttools.stages.dedup.merge import merge_proposal, require_mergeable

    def plan(snapshot: "Snapshot") -> list["Proposal"]:
        paths = [snapshot.vault.find(call.relative(name)) for name in (copy, into)]
        require_mergeable(snapshot.vault, *paths)
        proposal = merge_proposal(snapshot, *paths)
        return [owners_word("merge", f"{proposal.title}. {proposal.reason}", paths, proposal.operations)]

    return carry_out(call, plan, dry_run=dry_run)
