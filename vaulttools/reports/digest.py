"""The digest: one screen, with what matters first."""

from collections import Counter
from pathlib import Path

from msgspec import Struct

from vaulttools.phrasing import counted
from vaulttools.proposals.branch import Branch
from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import Attention
from vaulttools.reports.folder import DIGEST, FOOTER, publish
from vaulttools.reports.markup import link, text
from vaulttools.reports.review_map import STAGE_HEADINGS
from vaulttools.stages import Finding
from vaulttools.stages.meters import METERS

_ALWAYS_SHOWN = ("in_view", "connected", "orphans", "broken_links", "quality")
_EXAMPLES = 3


class Night(Struct, kw_only=True):
    """How one cycle went."""

    day: str
    proposals: list[Proposal] = []
    new: list[Proposal] = []  # First offered today.
    held_back: int = 0
    attention: list[Attention] = []
    findings: list[Finding] = []
    meters: dict[str, float] = {}
    earlier: dict[str, float] = {}
    failures: list[str] = []
    notices: list[str] = []
    branch: Branch = Branch()
    reports: dict[str, str] = {}  # Paths, by what the digest calls them.
    digest: str = ""

    @property
    def quiet(self) -> bool:
        more_damage = self.meters.get("errors", 0) > self.earlier.get("errors", 0)
        return not (self.new or self.failures or more_damage)

    def headline(self) -> str:
        if not self.proposals and not self.quiet:
            errors = int(self.meters.get("errors", 0))
            return f"No proposals, but {counted(errors, 'lint error')}." if errors else "No proposals."
        if not self.proposals:
            return "A quiet night: nothing to review."
        waiting = counted(len(self.proposals), "proposal")
        if self.quiet:
            return f"A quiet night: nothing new, and {waiting} still waiting."
        return f"{waiting} to review" + ("." if len(self.new) == len(self.proposals) else f", {len(self.new)} new.")


def write_digest(root: Path, night: Night) -> str:
    parts = [f"> [!failure] {text(failure)}\n" for failure in night.failures]
    parts.append(f"**{night.day}.** {night.headline()}\n")
    parts += _damage(root, night) + _proposals(night) + _meters(night)
    if night.notices:
        parts.append("".join(f"- {text(notice)}\n" for notice in night.notices))
    parts.append(" · ".join(link(root, path, words) for words, path in night.reports.items()) + "\n")
    return publish(root, DIGEST, "\n".join(parts) + FOOTER)


def _damage(root: Path, night: Night) -> list[str]:
    """What may cost text comes first, then what no proposal will mend."""
    urgent = ("merge-markers", "sync-conflict", "unreadable-note")
    damage = [finding for finding in night.findings if finding.severity == "error" or finding.rule in urgent]
    if not damage:
        return []
    damage.sort(key=lambda finding: (finding.rule not in urgent, finding.repair is not None))
    examples = {finding.path: finding for finding in damage[:100]}
    counts = Counter(finding.rule for finding in damage).most_common()
    lines = [f"- {link(root, f.path)}, line {f.line}: {text(f.message)}\n" for f in list(examples.values())[:_EXAMPLES]]
    summary = ", ".join(f"{rule} {count:,}" for rule, count in counts)
    return [f"## Damage\n\nBy rule: {summary}.\n\n" + "".join(lines)]


def _proposals(night: Night) -> list[str]:
    lines = []
    for stage, count in Counter(proposal.stage for proposal in night.proposals).items():
        best = next(proposal for proposal in night.new + night.proposals if proposal.stage == stage)
        lines.append(f"- **{STAGE_HEADINGS.get(stage, stage)}: {count}.** {text(best.title)}{' …' * (count > 1)}\n")
    lines += [f"- **{text(name)}: {n:,}.**\n" for name, n in Counter(item.section for item in night.attention).items()]
    if not lines:
        return []
    ways = "Tick them on the review map, or run `memory review`"
    ways += " or `git diff HEAD...dream`." if night.branch.commits else "."
    held_back = f" {night.held_back:,} more are held back, to keep the list short." if night.held_back else ""
    return ["## To review\n\n" + "".join(lines) + (f"\n{ways}{held_back}\n" if night.proposals else "")]


def _meters(night: Night) -> list[str]:
    """The main ones, and any other that has moved."""
    cells = []
    for name, meter in METERS.items():
        if name in night.meters:
            change = meter.change(night.meters[name], night.earlier.get(name))
            if name in _ALWAYS_SHOWN or (change and name != "inbox_age"):
                cells.append(f"{meter.label}: **{meter.show(night.meters[name])}**" + f" ({change})" * bool(change))
    return ["## Meters\n\n" + " · ".join(cells) + "\n"] if cells else []
