"""Each case is a whole vault, and all that one rule says about it."""

import json
import sys

import pytest

from vaulttools.proposals.proposal import Fold
from vaulttools.stages.lint import RULES, damaged_links, lint, repairs
from vaulttools.stages.lint.quality import quality_scores

CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n"
CASES = [
    ("broken-link", {"A.md": "x\n[[shed/Kiln]] [[Later]]", "tools/Kiln.md": ""}, ["A.md:2 is at tools/Kiln.md"]),
    ("broken-link", {"A.md": "[[Oven]]", "Kiln.md": "---\naliases: [Oven]\n---\n"}, ["A.md:1 alias of Kiln.md"]),
    ("broken-link", {"A.md": "[[creme-brulee]]", "Crème brûlée.md": ""}, ["A.md:1 spelled Crème"]),
    ("broken-link", {"A.md": "[a](www.example.org)\n![[Gone]]"}, ["A.md:1 https://", "A.md:2 no such note"]),
    ("broken-link", {"A.md": "%% ![[Gone]] %% ![[{{title}}]]", "Templates/T.md": "![[Gone]]"}, []),
    ("broken-link", {"attic/A.md": "![[Gone]]", ".obsidian/app.json": '\ufeff{"userIgnoreFilters":["/^ATT/"]}'}, []),
    ("broken-link", {"A.md": "[[Chapter 1.2]] [[2024-1-11]] [[мои]]", "Chapter 12.md": "", "2024-11-1.md": "", "мой.md": ""}, []),
    ("broken-link", {"old/a/A.md": "![[Gone]]", "b/x.tmp.md": "![[Gone]]", ".vaulttools/config.toml": 'exclude = ["./old/*", "**/*.tmp.md"]'}, []),
    ("missing-attachment", {"A.md": "![[a.png]] ![[b.png]] ![[*.png]]", "b.png": ""}, ["A.md:1 a.png"]),
    ("near-name", {"A.md": "[[Tenmokou]] [[Batch 12]] [[Slap]]", "Tenmoku.md": "", "Batch 13.md": "", "Slip.md": ""}, ["A.md:1 Tenmoku.md"]),
    ("wanted-note", {"A.md": "[[Raku]] [[Slip]]", "B.md": "[[slip]]"}, ["A.md:1 by 2 notes", "A.md:1 by 1 note"]),
    ("dead-anchor", {"A.md": "[[B#Top]] [[B#End]]\n[[B#^no]]", "B.md": "# Top"}, ["A.md:1 “End”", "A.md:2 block"]),
    ("dead-anchor", {"A.md": "[[B#Slip]]", "B.md": "[[Slip]]", "Slip.md": ""}, ["A.md:1 but links to the note Slip.md"]),
    ("ambiguous-link", {"A.md": "[[Plan]]", "x/Plan.md": "", "y/Plan.md": ""}, ["A.md:1 x/Plan.md or y/Plan.md"]),
    ("ambiguous-link", {"A.md": "[[plan]]", "x/Plan.md": "", "long/plan.md": ""}, ["A.md:1 spelled like long/plan.md"]),
    ("miscased-link", {"A.md": "[[kiln]] [[Kiln]] [[plan]]", "Kiln.md": "", "x/Plan.md": "", "long/plan.md": ""}, ["A.md:1 Kiln.md"]),
    ("invalid-properties", {"A.md": "---\na: 1\nb: x: y\n---\n", "B.md": "---\na: 1\na: 2\n---\n"}, ["A.md:3 ignores", "B.md:3 duplicate"]),
    ("property-type", {"A.md": "---\nn: 3\nDone: maybe\n---\n", ".obsidian/types.json": json.dumps({"types": {"n": "number", "done": "checkbox"}})}, ["A.md:3 checkbox"]),
    ("lost-tag", {"A.md": "---\ntags: one, two\n---\n"}, ["A.md:2 one, two"]),
    ("tag-variant", {"A.md": "#glaze #v1-2 #cat", "B.md": "#Glaze #v12 #car", "C.md": "#glazes"}, ["C.md:1 #glazes looks like #glaze"]),
    ("unknown-kind", {"A.md": "---\nkind: Fact\n---\n", "B.md": "---\ntype: fcat\n---\n", ".vaulttools/config.toml": 'lint.kinds = ["fact"]'}, ["B.md:2 fcat"]),
    ("supersede-cycle", {"A.md": "---\nsupersedes: B.md\n---\n", "B.md": '---\nsupersedes: "[[A]]"\n---\n'}, ["A.md:1 B.md"]),
    ("supersede-fork", {"A.md": "", "B.md": "---\nsupersedes: A\n---\n", "C.md": "---\nsupersedes: A\n---\n"}, ["A.md:1 B.md and C.md"]),
    ("supersede-fork", {"A.md": "", "B.md": "---\nsupersedes: A\n---\n", "C.md": "---\nsupersedes: [A, B]\n---\n"}, []),
    ("supersede-dangling", {"A.md": "---\nsuperseded_by: Gone.md\n---\n"}, ["A.md:2 Gone.md"]),
    ("merge-markers", {"A.md": f"x\n{CONFLICT}", "B.md": f"```\n{CONFLICT}```\n", "C.md": "Top\n=======\n"}, ["A.md:2 conflict"]),
    ("sync-conflict", {"A.md": "x", "A (Conflicted copy Phone 202401011200).md": "y", "A-LAPTOP.md": "x", "A-NOTES.md": "z"}, ["A (Conflicted copy Phone 202401011200).md:1 of A.md", "A-LAPTOP.md:1 of A.md"]),
    ("unportable-name", {"C#/a.md": "", "C#/b.md": "", "Console.md": "", "50% [ok].md": ""}, ["C#/a.md:1 breaks links"]),
    ("long-memory-index", {"a/MEMORY.md": "x\n" * 201, "b/MEMORY.md": "x\n" * 200, "c/MEMORY.md": ("x" * 999 + "\n") * 30}, ["a/MEMORY.md:201 200 of its 201", "c/MEMORY.md:26 25 of its 30"]),
    ("orphan", {"A.md": "[[B]]", "B.md": "b", "C.md": "[[C]]", "2024-01-01.md": "d", "Inbox/E.md": "e"}, ["C.md:1 Nothing"]),
    ("empty-note", {"A.md": "\ufeff \r\n", "B.md": "---\na: 1\n---\n"}, ["A.md:1 empty"]),
    ("unused-attachment", {"A.md": '---\ncover: c.png\n---\n![[a.png]] <img src="x/b b.png">', "a.png": "", "x/b b.png": "", "c.png": "", "d.png": ""}, ["d.png:1 No note"]),
    ("unused-attachment", {"A.md": "é ![[bowl.png]]".encode("latin-1"), "bowl.png": "", "jug.png": ""}, ["jug.png:1 No note"]),
    ("unreadable-note", {"A.md": b"caf\xe9", "B.canvas": "{"}, ["A.md:1 not UTF-8", "B.canvas:1 not valid JSON"]),
]  # fmt: skip


@pytest.mark.parametrize(("rule", "files", "expected"), CASES, ids=[case[0] for case in CASES])
def test_rule(make_vault, rule, files, expected):
    findings = lint(make_vault(files).snapshot(), select=[rule])

    assert len(findings) == len(expected), findings
    for finding, wanted in zip(findings, expected, strict=True):
        place = f"{finding.path}:{finding.line} "
        assert wanted.startswith(place) and wanted.removeprefix(place) in finding.message


def test_every_rule_has_a_case():
    assert {case[0] for case in CASES} == {rule.name for rule in RULES}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that minds case")
def test_names_that_differ_only_in_case(make_vault):
    findings = lint(make_vault({"Kiln.md": "a", "kiln.md": "b"}).snapshot(), select=["unportable-name"])

    assert [finding.path for finding in findings] == ["kiln.md"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[kiln|oven]] [[kiln#Top]]", "[[Kiln|oven]] [[Kiln#Top|kiln > Top]]"),
        ("| a |\n| - |\n| [[Oven]] |\n", "| a |\n| - |\n| [[Kiln\\|Oven]] |\n"),
        ("[[Ash glaez]]", "[[Ash glaze]]"),
        ("[a](wrong/Ash%20glaze.md 'title')", "[a](mix/Ash%20glaze.md 'title')"),
        ("[a](Kiln.md#step-1-load)", "[a](Kiln.md#Step%201%20load)"),
        ("[[Kiln#Cooling down|x]]", "[[Kiln#Cooling down slowly|x]]"),
        ("---\nup: '[[Oven]]' # why\n---\n", "---\nup: '[[Kiln|Oven]]' # why\n---\n"),
    ],
)
def test_repairs_settle(make_vault, before, after):
    kiln = "---\naliases: Oven\n---\n# Top\n# Step 1: load\n# Cooling down slowly\n[[Ash glaze]]"
    vault = make_vault({"A.md": before, "Kiln.md": kiln, "mix/Ash glaze.md": "x"})
    snapshot = vault.snapshot()

    assert Fold(snapshot.vault, repairs(lint(snapshot))).draft.contents == {"A.md": after.encode()}
    vault.write({"A.md": after})
    assert repairs(lint(vault.snapshot())) == []


def test_git_knows_where_a_note_went(make_vault):
    vault = make_vault({"A.md": "[[Oven]]\n[[Scrap]]", "Oven.md": "hot\n" * 9, "Scrap.md": "x"}, git=True)
    for command in (("mv", "Oven.md", "Furnace.md"), ("mv", "Furnace.md", "Kiln.md"), ("rm", "Scrap.md")):
        vault.git(*command)
        vault.commit()

    assert [finding.message for finding in lint(vault.snapshot(), select=["broken-link"])] == [
        "“Oven” leads nowhere: it was renamed to Kiln.md",
        "“Scrap” leads nowhere: that file was deleted",
    ]


def test_quality_is_judged_against_the_vaults_habits(make_vault):
    notes = {f"{n}.md": f"---\ntopic: clay\n---\n[[{(n + 1) % 5}]]" for n in range(5)}
    snapshot = make_vault(notes | {"Bare.md": "x", "other/Bare too.md": "[[0]] [[1]]"}).snapshot()

    scores = quality_scores(snapshot, damaged_links(lint(snapshot)))

    assert [scores[path].score for path in ("0.md", "Bare.md", "other/Bare too.md")] == [1, 0.3, 1]


def test_a_name_used_again_does_not_confuse_renames(make_vault):
    form = "---\ntype: meeting\n---\n## Attendees\n## Agenda\n## Notes\n"
    files = {"A.md": "[[Draft]] [[Empty]] [[Review]]", "Draft.md": "d\n" * 9, "Plan.md": "p\n" * 9, "Empty.md": ""}
    vault = make_vault(files | {"Review.md": form + "Budget agreed.\n"}, git=True)
    for old, new in (
        ("Draft", "Essay"),
        ("Essay", "Final"),
        ("Plan", "Essay"),
        ("Empty", "Other"),
        ("Review", "Dentist"),
    ):
        vault.git("mv", f"{old}.md", f"{new}.md")
        vault.write({"Dentist.md": form + "One filling.\n"} if new == "Dentist" else {})
        vault.commit()

    causes = [finding.message.partition(": ")[2] for finding in lint(vault.snapshot(), select=["broken-link"])]

    assert causes == ["it was renamed to Final.md", "that file was deleted", "that file was deleted"]
