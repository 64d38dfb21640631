import json
import random
from itertools import combinations

import networkx as nx
import pytest

from vaulttools.index.topics import find_topics
from vaulttools.reports.browse import write_browse_surface
from vaulttools.vault.canvas import canvas_links

MAP = "_meta/dream/Dream topics.canvas"


def draw(vault, **when):
    write_browse_surface(vault.snapshot(**when), {"in_view": 1})
    return json.loads(vault.read(MAP))


def card(canvas, words):
    (found,) = [node for node in canvas["nodes"] if words in node.get("text", "").partition("\n")[0]]
    return found


def tangle(size):
    graph = nx.powerlaw_cluster_graph(size, 2, 0.5, seed=1)
    return {f"n{n}.md": " ".join(f"[[n{other}]]" for other in graph[n] if other < n) for n in graph}


def assert_is_json_canvas(canvas):
    """By the specification, version 1.0."""
    ids = [item["id"] for item in canvas["nodes"] + canvas["edges"]]
    assert len(set(ids)) == len(ids)
    for node in canvas["nodes"]:
        assert node.keys() - {"color"} == {"id", "type", "text", "x", "y", "width", "height"}
        assert node["type"] == "text" and node.get("color", "1") in list("123456")
        assert all(type(node[key]) is int for key in ("x", "y", "width", "height"))
    for edge in canvas["edges"]:
        assert edge.keys() == {"id", "fromNode", "toNode", "fromSide", "toSide", "toEnd", "label"}
        assert {edge["fromNode"], edge["toNode"]} <= {node["id"] for node in canvas["nodes"]}
        assert {edge["fromSide"], edge["toSide"]} in ({"left", "right"}, {"top", "bottom"})
    for a, b in combinations(canvas["nodes"], 2):
        axes = (("x", "width"), ("y", "height"))
        assert any(a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at] for at, size in axes)


def test_topics_have_names_central_notes_bridges_and_islands(make_vault, starred):
    notes = starred("glaze", 8) | starred("bread", 6) | {"Left.md": "[[Right]]", "Right.md": "", "Alone.md": "x"}
    vault = make_vault(notes | {"bread 0.md": "[[About bread]] is baked in the [[About glaze|kiln]]"})

    canvas = draw(vault)

    assert_is_json_canvas(canvas)
    glaze, bread = card(canvas, "glaze"), card(canvas, "bread")
    assert "**9 notes**" in glaze["text"] and "\n\n- [About glaze](obsidian://" in glaze["text"]
    assert "Bridge to About glaze: [bread 0]" in bread["text"]
    assert [({e["fromNode"], e["toNode"]}, e["label"]) for e in canvas["edges"]] == [({glaze["id"], bread["id"]}, "1")]
    assert "[Right]" in card(canvas, "Islands")["text"] and "[Alone]" in card(canvas, "Unlinked")["text"]


def test_a_topic_is_named_for_its_folder_or_else_for_its_words(make_vault, starred):
    notes = {f"03 - Boats/{n}.md": f"[[{(n + 1) % 4}]] [[{(n + 2) % 4}]]" for n in range(4)}
    notes |= {f"{n}.md": f"Sourdough, take {n}. [[{(n + 1) % 4 + 10}]] [[{(n + 2) % 4 + 10}]]" for n in range(10, 14)}

    topics = find_topics(make_vault(notes | starred("glaze", 20)).snapshot())

    assert {topic.name[0] for topic in topics.main[1:]} == {"Boats", "sourdough"}


@pytest.mark.parametrize("notes", [{}, {"One.md": ""}, {"One.md": "[[One]] [[Missing]]", "Two.md": ""}])
def test_a_vault_without_links_has_a_map_that_says_so(make_vault, notes):
    vault = make_vault(notes)

    canvas = draw(vault)

    assert_is_json_canvas(canvas)
    assert "No topics yet" in canvas["nodes"][0]["text"] and draw(vault) == canvas


def test_a_vault_of_many_topics_gets_a_limited_number_of_cards(make_vault):
    notes = {f"t{t} n{n}.md": f"[[t{t} n0]]" if n else f"[[t{t - 1} n1]]" for t in range(30) for n in range(30)}

    canvas = draw(make_vault(notes))

    assert_is_json_canvas(canvas)
    assert sum("color" in node for node in canvas["nodes"]) == 24
    assert "Smaller topics" in canvas["nodes"][-1]["text"]


def test_the_map_stays_put_as_links_are_added(make_vault):
    vault, rng = make_vault(tangle(300)), random.Random(0)
    first = draw(vault)
    was_in = {path: topic.id for topic in find_topics(vault.snapshot()).main for path in topic.notes}

    for _ in range(3):
        vault.write({f"new{rng.random()}.md": f"[[n{rng.randrange(300)}]] [[n{rng.randrange(300)}]]" for _ in range(3)})
        last = draw(vault)

    def places(canvas):
        return {node["id"]: (node["x"], node["y"], node.get("color")) for node in canvas["nodes"]}

    topics = find_topics(vault.snapshot()).main
    assert places(last) == places(first) and len(topics) > 8
    assert sum(was_in.get(path, topic.id) != topic.id for topic in topics for path in topic.notes) < 15


def test_a_topic_that_falls_apart_is_divided_again(make_vault, starred):
    notes = starred("glaze", 10) | starred("bread", 10)
    vault = make_vault(
        notes | {f"glaze {n}.md": "[[About bread]]" for n in range(10)} | {"About glaze.md": "[[bread 1]]"}
    )
    draw(vault)

    vault.write(notes)

    assert "**11 notes**" in card(draw(vault), "glaze")["text"]


def test_what_the_owner_moves_and_adds_is_kept(make_vault, starred):
    vault = make_vault(starred("glaze", 8) | starred("bread", 6))
    canvas = draw(vault)
    card(canvas, "glaze").update(x=-900, y=35, color="#102030")
    own = {"id": "1f", "type": "link", "url": "https://example.org", "x": 5.5, "y": -900, "width": 9, "height": 9}
    line = {"id": "2f", "fromNode": "1f", "toNode": card(canvas, "glaze")["id"]}
    vault.write({MAP: json.dumps({"nodes": [*canvas["nodes"], own], "edges": [line]})} | starred("sail", 7))

    canvas = draw(vault)

    assert [card(canvas, "glaze")[key] for key in ("x", "y", "color")] == [-900, 35, "#102030"]
    assert own in canvas["nodes"] and line in canvas["edges"] and "**8 notes**" in card(canvas, "sail")["text"]


@pytest.mark.parametrize("damaged", [MAP, ".vaulttools/local/topics.json"])
@pytest.mark.parametrize(
    "text", ["Written by vaulttools {", '{"communities": {"glaze 1.md": -4}, "Written by vaulttools": 1}']
)
def test_damaged_state_is_made_again(make_vault, starred, damaged, text):
    vault = make_vault(starred("glaze", 8))
    canvas = draw(vault)

    vault.write({damaged: text})

    assert draw(vault) == canvas


def test_an_unchanged_vault_gives_unchanged_reports_with_or_without_a_cache(make_vault, monkeypatch, tmp_path):
    vault = make_vault(tangle(120), git=True)
    vault.run("dream", "--no-embed")

    def reports():
        files = (vault.root / "_meta/dream").glob("Dream [dtis]*")
        return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in files if "digest" not in path.name}

    before = reports()
    monkeypatch.setenv("VAULTTOOLS_CACHE_DIR", str(tmp_path))
    meters = vault.ask("dream", "--no-embed")["meters"]
    write_browse_surface(vault.snapshot(days_ahead=9), meters)

    assert reports() == before and len(before) == 5


def test_titles_stay_text_and_the_map_links_to_nothing(make_vault, starred):
    odd = {f"{title}.md": "[[About glaze]]" for title in ("a[[b]]", "#tag", "![x](y)", "100% $x$")}
    vault = make_vault(starred("glaze", 0) | odd)

    text = card(draw(vault), "glaze")["text"]

    assert canvas_links(vault.read(MAP).encode()) == ([], [])
    assert r"[\#tag]" in text and r"[100% \$x\$]" in text


def test_a_note_leaves_the_reports_when_git_starts_to_ignore_it(make_vault, starred):
    secret = {f"Diagnosis/biopsy {n}.md": "biopsy [[biopsy 0]] [[About glaze]]" for n in range(6)}
    vault = make_vault(starred("glaze", 8) | secret)
    vault.git("init", "-q")
    assert "biopsy" in str(draw(vault))

    vault.write({".gitignore": "Diagnosis/\n"})
    draw(vault)

    written = "".join(path.read_text(encoding="utf-8") for path in (vault.root / "_meta/dream").iterdir()).lower()
    assert "glaze" in written and "biopsy" not in written and "diagnosis" not in written


@pytest.mark.parametrize("title", ["Map of Ash glazes", "Ash glazes MOC", "🗂️ 02.01 Ash glazes"])
def test_a_topic_is_named_for_its_hub_without_the_decoration(make_vault, title):
    vault = make_vault({f"{n}.md": "" for n in range(9)} | {f"{title}.md": " ".join(f"[[{n}]]" for n in range(9))})

    assert [topic.name for topic in find_topics(vault.snapshot()).main] == [["Ash glazes"]]
