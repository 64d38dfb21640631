"""The full lint report, named for the day on which the findings last changed."""

from itertools import groupby
from pathlib import Path

from vaulttools.disk import REPORTS, inside
from vaulttools.phrasing import counted
from vaulttools.reports.folder import FOOTER, is_own, publish
from vaulttools.reports.markup import link, text
from vaulttools.stages import Finding
from vaulttools.stages.lint import RULES

KEPT = 14
_MAX_PER_RULE = 1000  # Obsidian is slow to open a longer note.


def write_lint_report(root: Path, day: str, findings: list[Finding]) -> str:
    summaries = {rule.name: (rule.check.__doc__ or "").partition("\n")[0] for rule in RULES}
    parts = [f"{counted(len(findings), 'finding')}. Errors are damage, warnings are likely mistakes.\n"]
    for (rule, severity), group in groupby(findings, key=lambda finding: (finding.rule, finding.severity)):
        found = list(group)
        lines = [f"- {link(root, f.path)}, line {f.line}: {text(f.message)}" for f in found[:_MAX_PER_RULE]]
        if len(found) > _MAX_PER_RULE:
            lines.append(f"- …and {len(found) - _MAX_PER_RULE:,} more: `memory lint --select {rule}`")
        parts.append(f"## {rule} ({severity}, {len(found):,})\n\n{summaries[rule]}\n\n" + "\n".join(lines) + "\n")
    report = "\n".join(parts) + FOOTER

    earlier = sorted(filter(is_own, inside(root, f"{REPORTS}/lint").glob("Dream lint *.md")))
    if earlier and earlier[-1].read_text(encoding="utf-8", errors="replace") == report:
        return earlier[-1].relative_to(root).as_posix()
    for old in earlier[: 1 - KEPT]:
        old.unlink()
    return publish(root, f"lint/Dream lint {day}.md", report)
