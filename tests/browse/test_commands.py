import json
import os
import sys
import time
from urllib.parse import parse_qs, urlsplit

import networkx as nx
import pytest

NOTES = {
    "Kiln.md": "#firing [[R&D 'ash']] twice: [[R&D 'ash']] ![[cone.png]] [[Diary]]",
    "Lab/R&D 'ash'.md": "[[Glaze]]",
    "Glaze.md": "",
    "Pots.md": "[[Glaze]]",
    "Photo.md": "![[cone.png]]",
    "cone.png": b"",
    "Diary.md": "[[Kiln]]",
    ".gitignore": "Diary.md\n",
}


@pytest.mark.parametrize("name", ["out.graphml", "out.json"])
def test_networkx_reads_the_export_and_ignored_notes_are_not_in_it(make_vault, tmp_path, name):
    make_vault(NOTES, git=True).run("graph", "--output", tmp_path / name, status=0)

    text = (tmp_path / name).read_text(encoding="utf-8")
    graph = nx.node_link_graph(json.loads(text), edges="edges") if "json" in name else nx.parse_graphml(text)
    ash = "Lab/R&D 'ash'.md"
    assert sorted(graph) == ["Glaze.md", "Kiln.md", ash, "Photo.md", "Pots.md"] and "Diary" not in text
    assert sorted(graph.edges(data="weight")) == [("Kiln.md", ash, 2), (ash, "Glaze.md", 1), ("Pots.md", "Glaze.md", 1)]
    assert (graph.nodes[ash]["label"], graph.nodes[ash]["folder"]) == ("R&D 'ash'", "Lab")


def test_the_way_between_two_notes_shows_each_links_direction(make_vault):
    vault = make_vault(NOTES)

    assert vault.run("graph", "Kiln", "Pots").stdout == "  Kiln.md\n→ Lab/R&D 'ash'.md\n→ Glaze.md\n← Pots.md\n"
    assert vault.ask("graph", "Kiln", "Pots", "--directed", status=1) == {"path": []}
    assert vault.ask("graph", "Kiln", "Photo", status=1) == {"path": []}
    assert "no note named 'Oven'" in vault.run("graph", "Kiln", "Oven", status=2).stderr


def test_an_export_never_replaces_a_note(make_vault):
    vault = make_vault(NOTES)

    vault.run("graph", "-o", vault.root / "Kiln.md", status=2)

    assert vault.read("Kiln.md") == NOTES["Kiln.md"]


def test_open_and_report_need_a_cycle_and_then_find_its_reports(make_vault):
    vault = make_vault(NOTES)
    assert "run `memory dream` first" in vault.run("open", "--print", status=2).stderr
    assert "run `memory dream` first" in vault.run("report", "--html", status=2).stderr

    vault.run("dream", "--no-embed")

    assert vault.ask("open", "--print")["path"] == "_meta/dream/Dream digest.md"
    for name in ("review", "dashboard", "topics"):
        assert vault.ask("open", name, "--print")["path"].startswith(f"_meta/dream/Dream {name}.")
    digest = vault.run("report").stdout
    assert "Notes in view: 6" in digest and "obsidian://" not in digest


@pytest.mark.skipif(sys.platform != "linux", reason="xdg-open is how Linux opens an address")
def test_open_hands_the_notes_address_to_the_desktop(make_vault, tmp_path, monkeypatch):
    vault, opener, seen = make_vault(NOTES), tmp_path / "xdg-open", tmp_path / "seen"
    opener.write_text(f'#!/bin/sh\nprintf %s "$1" > "{seen}.part" && mv "{seen}.part" "{seen}"\n')
    opener.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    vault.run("open", "r&d 'ash'", status=0)

    deadline = time.time() + 30
    while not seen.exists() and time.time() < deadline:
        time.sleep(0.02)
    url = urlsplit(seen.read_text())
    assert (url.scheme, url.netloc) == ("obsidian", "open")
    assert parse_qs(url.query) == {"path": [f"{vault.root}/Lab/R&D 'ash'.md"]}
