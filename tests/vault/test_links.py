"""Links resolve as in Obsidian. The cases in link-cases.json are model-labelled."""

import json
import random
from pathlib import Path

import pytest

from vaulttools.index.notes import open_vault
from vaulttools.vault.reader import read_note
from vaulttools.vault.resolve import Resolver

CASES = json.loads(Path(__file__).with_name("link-cases.json").read_bytes())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, make_vault):
    vault = open_vault(make_vault(case["files"]).root)

    found = [{"target": each.path, "anchor_ok": vault.anchor_ok(each)} for each in vault.resolutions[case["note"]]]

    assert found == case["links"], case["why"]


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("$5 for [[Kiln]] and US$7", ["Kiln"]),
        ("[[a$b]] and [[c$d]]", ["a$b", "c$d"]),
        ("$$\n[[1,2]]\n\n- [[3,4]]\n$$\n\n[[Kiln]]", ["Kiln"]),
        ("---\na: '[[x]]'\nb: \"[[x]]\"\n---\n", ["x", "x"]),
        ("[a](https://example.org/$a) [[Kiln]] [b](https://example.org/b$)", ["Kiln"]),
        ("[![a](https://example.org/a.png)](Kiln.md)", ["Kiln.md"]),
        ("[[Kiln]](see above)", ["Kiln"]),
        ("[![a](a.png)](Kiln.md)", ["Kiln.md", "a.png"]),
        ("[a](50%.md) ![b](50%.png)", ["50%.png"]),
        ("[a][id]\n\n[id]: Kiln.md", []),
        ("<someone@example.org>", []),
        ("old\r\r[[Kiln]]\r```\r[[Code]]\r```\r", ["Kiln"]),
    ],
)
def test_what_is_a_link(text, targets):
    assert [link.target for link in read_note("a.md", text.encode()).links] == targets


def test_a_canvas_links_from_cards_and_backgrounds_but_not_labels():
    nodes = [
        {"type": "text", "text": 'See [[Kiln]], not "file": "Wheel.md"'},
        {"type": "file", "file": "Glaze.md"},
        {"type": "group", "label": "[[Label]]", "background": "bowl.png"},
    ]

    note = read_note("Map.canvas", json.dumps({"nodes": nodes}).encode())

    assert [link.target for link in note.links] == ["Kiln", "Glaze.md", "bowl.png"]


def test_the_graph_has_typed_edges(make_vault):
    text = '---\nup: "[[P]]"\nsupersedes: S.md\n---\n[[L]] ![[E]]\n\n**Related:** [[R]]\n'
    vault = open_vault(make_vault({"A.md": text} | {f"{name}.md": "" for name in "PSLER"}).root)

    kinds = {target[0]: kind for _, target, kind in vault.edges()}

    assert kinds == {"P": "property", "S": "supersedes", "L": "link", "E": "embed", "R": "related"}


def by_the_rules(paths, link, source):
    """Obsidian's procedure, written out plainly."""
    wanted, folder = f"{link.lower()}.md", source.rpartition("/")[0].lower()
    candidates = [path for path in paths if path.lower().rpartition("/")[2] == wanted.rpartition("/")[2]]
    exact = [path for path in candidates if path.lower() == wanted.removeprefix("/")]
    if exact or link.startswith("/"):
        return set(exact)
    ending = [path for path in candidates if path.lower().endswith(wanted)]
    best = [path for path in ending if path.lower().startswith(folder)] or ending
    return {path for path in best if len(path) == min(map(len, best))}


@pytest.mark.parametrize("seed", range(30))
def test_the_resolver_agrees_with_the_plain_procedure(seed):
    chance = random.Random(seed)

    def name():
        return "/".join([*chance.choices(["a", "b", "ab", "B"], k=chance.randrange(3)), chance.choice("xXy")])

    paths = sorted({f"{name()}.md" for _ in range(8)})
    resolver = Resolver(paths)
    for _ in range(60):
        link, source = chance.choice(["", "", "/"]) + name(), chance.choice(paths)
        found = resolver.resolve(link, source)
        assert {found.path, *found.rivals} - {None} == by_the_rules(paths, link, source)


@pytest.mark.parametrize("seed", range(20))
def test_settling_unique_names_changes_no_answer(seed):
    chance = random.Random(seed)
    folders = ["", "a/", "A/", " a/", "a#b/", "é/", "a/b/"]
    names = ["Kiln", "kiln", "Kiln ", " Kiln", "v1.2", "Kiln.md", "a.png", "C#", "e\u0301", "a\xa0b", "a b", "İ"]
    paths = {chance.choice(folders) + chance.choice(names) + chance.choice([".md", ".md", ".MD", ""]) for _ in range(8)}
    settled = Resolver(sorted(paths))

    settled.settle_unique_names()

    for target in (folder + name for folder in folders for name in names):
        for source in ("x.md", "a/x.md"):
            assert settled.resolve(target, source) == Resolver(sorted(paths)).resolve(target, source)
