"""`lint` and `rules`."""

import inspect
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vaulttools.cli.common import Call, command, dry_run_option, names
from vaulttools.errors import VaultError

if TYPE_CHECKING:
    from vaulttools.index.snapshot import Snapshot
    from vaulttools.stages import Finding

SEVERITIES = ("error", "warning", "info")
_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}


@command("lint", "memory lint Projects --select broken-link,dead-anchor")
@click.argument("paths", nargs=-1)
@click.option("--select", multiple=True, metavar="RULES", help="Run only these rules.")
@click.option("--ignore", multiple=True, metavar="RULES", help="Leave out these rules.")
@click.option("--all", "show_all", is_flag=True, help="List findings of severity info too.")
@click.option(
    "--fail-on",
    type=click.Choice([*SEVERITIES, "never"]),
    default="error",
    show_default=True,
    help="The mildest severity that fails.",
)
@click.option("--format", "form", type=click.Choice(["text", "github"]), default="text", help="github: annotations.")
@click.option("--scores", is_flag=True, help="List each note's quality score instead, lowest first.")
@click.option("--apply", "repair", is_flag=True, help="Make the safe repairs.")
@dry_run_option
def lint_command(
    call: Call,
    paths: tuple[str, ...],
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    show_all: bool,
    fail_on: str,
    form: str,
    scores: bool,
    repair: bool,
    dry_run: bool,
) -> int:
    """Find broken links and other damage, in the whole vault or in PATHS."""
    from vaulttools.index.snapshot import take_snapshot

    def find(snapshot: "Snapshot") -> list["Finding"]:
        from vaulttools.stages.lint import lint

        return lint(snapshot, names(select), names(ignore), _places(call, snapshot, paths))

    if repair:
        from vaulttools.cli.outcome import carry_out
        from vaulttools.proposals.queue import is_rejected
        from vaulttools.stages.lint import repairs

        return carry_out(
            call, lambda s: [p for p in repairs(find(s)) if p.safe and not is_rejected(p, s)], dry_run=dry_run
        )

    snapshot = take_snapshot(call.root, call.now, for_reports=False)
    findings = find(snapshot)
    if scores:
        _reply_scores(call, snapshot, findings, _places(call, snapshot, paths))
        return 0
    failing = SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on != "never" else ()
    shown = [f for f in findings if f.severity != "info" or show_all or select or fail_on == "info"]
    call.reply(
        {"findings": [_as_json(finding) for finding in findings]},
        _annotations(snapshot, shown) if form == "github" else _lines(shown, findings),
    )
    sys.exit(int(any(finding.severity in failing for finding in findings)))  # Returning would first free every note.


@command("rules", "memory rules dead-anchor", needs_vault=False)
@click.argument("name", required=False)
def rules_command(call: Call, name: str | None) -> None:
    """List the lint rules, or explain one."""
    from vaulttools.config import require_known
    from vaulttools.stages.lint import RULES

    if name:
        require_known(name, [rule.name for rule in RULES], "rule")
    rows = [
        {"rule": rule.name, "severity": rule.severity, "description": inspect.getdoc(rule.check) or ""}
        for rule in RULES
        if name in (None, rule.name)
    ]
    form = "{rule} ({severity})\n\n{description}" if name else "{rule:20} {severity:8} {summary}"
    call.reply({"rules": rows}, (form.format(**row, summary=row["description"].partition("\n")[0]) for row in rows))


def _places(call: Call, snapshot: "Snapshot", paths: tuple[str, ...]) -> tuple[str, ...]:
    """What the path of a finding, with "/" added, must start with."""
    places = []
    for typed in paths:
        path = snapshot.vault.as_on_disk(call.relative(typed))
        if path == ".":
            return ("",)
        if path.startswith(("/", "../")) or Path(path).drive:
            raise VaultError(f"{typed} is outside the vault {call.root}")
        places.append(f"{path if (call.root / path).exists() else snapshot.vault.find(path)}/")
    return tuple(places) or ("",)


def _as_json(finding: "Finding") -> dict[str, object]:
    repair = finding.repair and ("safe" if finding.repair.safe else "unsafe")
    return {key: getattr(finding, key) for key in ("rule", "path", "line", "severity", "message")} | {"repair": repair}


def _lines(shown: list["Finding"], findings: list["Finding"]) -> Iterator[str]:
    for finding in shown:
        severity = click.style(finding.severity, fg=_COLOURS[finding.severity])
        yield f"{finding.path}:{finding.line}: {severity}: {finding.message} [{finding.rule}]"
    counts = Counter(finding.severity for finding in findings)
    yield f"Errors: {counts['error']:,}. Warnings: {counts['warning']:,}."
    if len(shown) < len(findings):
        rules = Counter(finding.rule for finding in findings if finding.severity == "info")
        yield f"For information (--all lists them): {', '.join(f'{rule} {n:,}' for rule, n in rules.items())}."


def _annotations(snapshot: "Snapshot", findings: list["Finding"]) -> Iterator[str]:
    """GitHub Actions' workflow commands. Their paths start at the repository's root."""
    in_message = {ord(character): f"%{ord(character):02X}" for character in "%\r\n"}
    in_property = in_message | {ord(":"): "%3A", ord(","): "%2C"}
    for finding in findings:
        level = "notice" if finding.severity == "info" else finding.severity
        path = ((snapshot.repo.prefix if snapshot.repo else "") + finding.path).translate(in_property)
        yield f"::{level} file={path},line={finding.line},title={finding.rule}::{finding.message.translate(in_message)}"


def _reply_scores(call: Call, snapshot: "Snapshot", findings: list["Finding"], places: tuple[str, ...]) -> None:
    from vaulttools.stages.lint import damaged_links
    from vaulttools.stages.lint.quality import quality_scores

    scores = sorted(quality_scores(snapshot, damaged_links(findings)).items(), key=lambda item: item[1].score)
    rows = [{"path": path, "score": q.score, **q._asdict()} for path, q in scores if f"{path}/".startswith(places)]
    form = "{score:.2f}  properties {properties:.2f}  links {links:.2f}  freshness {freshness:.2f}  {path}"
    call.reply({"scores": rows}, (form.format(**row) for row in rows))
