"""Lint: what is damaged or untidy, with the repair where it is known."""

from collections import Counter
from collections.abc import Collection

from msgspec import structs

from vaulttools.config import require_known
from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import is_answered
from vaulttools.stages import Finding, StageResult
from vaulttools.stages.lint import files, links, properties, succession
from vaulttools.stages.lint.context import Context, Rule

# Errors are real damage, warnings are likely mistakes, and the rest is for information.
RULES = (
    Rule(links.broken_link, "error"),
    Rule(links.missing_attachment, "error"),
    Rule(links.dead_anchor, "error"),
    Rule(properties.invalid_properties, "error"),
    Rule(files.merge_markers, "error"),
    Rule(succession.supersede_cycle, "error"),
    Rule(succession.supersede_dangling, "error"),
    Rule(files.unreadable_note, "warning"),
    Rule(files.sync_conflict, "warning"),
    Rule(links.near_name, "warning"),
    Rule(links.ambiguous_link, "warning"),
    Rule(succession.supersede_fork, "warning"),
    Rule(properties.property_type, "warning"),
    Rule(properties.lost_tag, "warning"),
    Rule(properties.unknown_kind, "warning"),
    Rule(files.unportable_name, "warning"),
    Rule(files.long_memory_index, "warning"),
    Rule(links.wanted_note, "info"),
    Rule(properties.tag_variant, "info"),
    Rule(files.orphan, "info"),
    Rule(files.empty_note, "info"),
    Rule(files.unused_attachment, "info"),
    Rule(links.miscased_link, "info"),
)
_BROKEN_LINKS = ("broken-link", "missing-attachment", "dead-anchor")
_SAFE_REPAIRS_A_NIGHT = 5  # They need no thought, and `memory lint --apply` makes them all at once.


def lint(
    snapshot: Snapshot, select: Collection[str] = (), ignore: Collection[str] = (), within: tuple[str, ...] = ("",)
) -> list[Finding]:
    """The findings, rule by rule. Selecting a rule overrides the setting that turns it off.

    `within` holds the files and folders to report on, each with "/" added.
    """
    configured = snapshot.vault.config.lint.ignore
    for name in (*select, *ignore, *configured):
        require_known(name, [rule.name for rule in RULES], "rule")
    context = Context(snapshot, within)
    return [
        Finding(rule.name, fault.path, fault.line, rule.severity, fault.message, fault.repair)
        for rule in RULES
        if rule.name not in ignore and (rule.name in select if select else rule.name not in configured)
        for fault in rule.check(context)
        if context.covers(fault.path)
    ]


def repairs(findings: list[Finding]) -> list[Proposal]:
    """One repair serves every link in a note that has the same fault."""
    found: dict[str, Proposal] = {}
    for repair in (finding.repair for finding in findings if finding.repair):
        steps = found.get(repair.id, repair).operations
        more = [step for step in repair.operations if step not in steps]
        found[repair.id] = structs.replace(found.get(repair.id, repair), operations=steps + more)
    return list(found.values())


def damaged_links(findings: list[Finding]) -> Counter[str]:
    return Counter(finding.path for finding in findings if finding.rule in _BROKEN_LINKS)


def run(snapshot: Snapshot) -> StageResult:
    from vaulttools.stages.lint.quality import quality_scores

    findings = lint(snapshot)
    damaged = damaged_links(findings)
    scores = [quality.score for quality in quality_scores(snapshot, damaged).values()]
    proposals = [p for p in repairs(findings) if not is_answered(p, snapshot)]
    return StageResult(
        findings=findings,
        proposals=[p for p in proposals if not p.safe] + [p for p in proposals if p.safe][:_SAFE_REPAIRS_A_NIGHT],
        meters={
            "errors": sum(finding.severity == "error" for finding in findings),
            "broken_links": damaged.total(),
            "orphans": sum(finding.rule == "orphan" for finding in findings),
            "quality": round(sum(scores) / max(len(scores), 1), 3),
        },
    )
