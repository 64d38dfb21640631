"""A vault in the layout that coding agents keep, through a whole round, and the plugin that leads to it."""

import json
import re
import shlex
from pathlib import Path

from vaulttools import __version__
from vaulttools.cli import COMMANDS
from vaulttools.vault.reader import read_note

REPOSITORY = Path(__file__).parents[2]
PROJECT = "projects/tidetable"


def recalled(vault, *query):
    return [result["path"] for result in vault.ask("recall", *query, "--no-embed")["results"]]


def test_capture_recall_dream_apply_and_undo(make_vault):
    fixture = REPOSITORY / "fixtures/agent"
    files = {path.relative_to(fixture).as_posix(): path.read_bytes() for path in fixture.rglob("*.md")}
    vault = make_vault(files, git=True, days_ago=40)
    assert [finding for finding in vault.ask("lint")["findings"] if finding["severity"] != "info"] == []

    fact = "The south gauge reads the water level low since a trawler knocked its sensor."
    assert vault.ask("capture", fact, "--title", "south-gauge")["path"] == "_inbox/south-gauge.md"
    repeat = vault.ask("capture", "The canary health check asks for one forecast. "
                       "A release whose canary fails it never reaches production.")  # fmt: skip
    assert (repeat["path"], repeat["deduplicated"]) == (f"{PROJECT}/deploys/canary-health-check.md", True)
    vault.run("capture", "The export streams now. Next: its docs.", "--kind", "handoff", "--title", "handoff-docs")
    for _ in range(3):
        vault.run("feedback", "clear-the-forecast-cache", "--failed", status=0)

    assert recalled(vault, "trawler")[0] == "_inbox/south-gauge.md"
    storage = recalled(vault, "where are readings stored", "--kind", "decision")
    assert storage[0] == f"{PROJECT}/decisions/use-postgres-for-readings.md"
    assert recalled(vault, "boathouse") == []
    assert recalled(vault, "boathouse", "--include-archive") == [f"{PROJECT}/_archive/staging-server.md"]

    before = vault.files()
    proposals = vault.ask("dream", "--no-embed", status=0)["proposals"]
    assert vault.files() == before
    assert {(each["kind"], each["paths"][0]) for each in proposals if each["stage"] in ("inbox", "upkeep")} == {
        ("file", "_inbox/south-gauge.md"),
        ("promote", "_inbox/daylight-saving.md"),
        ("expire", "_inbox/moon-phase-hunch.md"),
        ("expire", "_inbox/handoff-csv-export.md"),
        ("quarantine", f"{PROJECT}/deploys/clear-the-forecast-cache.md"),
    }

    assert vault.ask("apply", "--all", status=0)["skipped"] == []
    pinned = "personal/_always-load/commit-style.md"
    assert (len(vault.files()), vault.files()[pinned]) == (len(before), before[pinned])
    assert recalled(vault, "trawler")[0] == f"{PROJECT}/gauges/south-gauge.md"
    assert "_inbox/moon-phase-hunch.md" not in " ".join(recalled(vault, "spring tides"))
    assert all(link["target"] for link in vault.ask("links")["links"])
    brief = vault.ask("brief")
    assert [question["path"] for question in brief["questions"]] == ["_inbox/licence-question.md"]
    assert (brief["handoff"]["path"], brief["proposals"], brief["overdue"]) == ("_inbox/handoff-docs.md", {}, False)
    assert brief["lint_errors"] == 0

    vault.run("undo", status=0)
    assert vault.files() == before


def test_the_plugin_names_this_version_and_commands_that_exist():
    def load(path):
        return json.loads(path.read_text(encoding="utf-8"))

    (entry,) = load(REPOSITORY / ".claude-plugin/marketplace.json")["plugins"]
    plugin = REPOSITORY / entry["source"]
    manifest = load(plugin / ".claude-plugin/plugin.json")
    assert (manifest["name"], manifest["version"]) == (entry["name"], __version__)

    server = load(plugin / ".mcp.json")["mcpServers"]["memory"]
    hook = load(plugin / "hooks/hooks.json")["hooks"]["SessionStart"][0]["hooks"][0]
    assert [server["command"], *server["args"]] == ["memory", "mcp"]
    assert shlex.split(hook["command"]) == ["memory", "brief"]

    skill = (plugin / "skills/memory/SKILL.md").read_bytes()
    assert read_note("SKILL.md", skill).get("name") == "memory"
    named = set(re.findall(r"`memory (\w+)", skill.decode()))
    commands = {name for group in COMMANDS.values() for name in group}
    assert {"lint", "inbox", "dream", "review", "recall", "capture"} <= named <= commands
