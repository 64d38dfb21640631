import time

import pytest

from vaulttools import review
from vaulttools.stages import maps


def proposed(vault):
    return maps.run(vault.snapshot()).proposals


def answer(vault, verdict):
    review.answer(vault.root, time.time(), lambda snapshot: review.Answers(**{verdict: maps.run(snapshot).proposals}))


def targets(vault, path):
    return {found.path for found in vault.snapshot().vault.resolutions[path]}


@pytest.mark.parametrize("settings", ["{}", '{"useMarkdownLinks": true, "newLinkFormat": "relative"}'])
def test_a_cluster_without_a_hub_gets_a_map_that_links_to_all_of_it(make_vault, cluster, starred, settings):
    glazes = cluster("glaze", 24, "Studio/Glazes/")
    vault = make_vault(glazes | starred("bread", 30) | {".obsidian/app.json": settings})
    before = vault.files()

    (proposal,) = vault.ask("dream", "--only", "maps", "--no-embed")["proposals"]
    vault.run("apply", proposal["id"])

    assert proposal["title"] == "Create Map of Glazes" and proposal["reason"].startswith("24 notes around glaze")
    assert targets(vault, "Studio/Glazes/Map of Glazes.md") == glazes.keys()
    assert proposed(vault) == []
    vault.run("undo")
    assert vault.files() == before


@pytest.mark.parametrize(("name", "listed"), [("Glazing", 14), ("Glaze MOC", 6), ("Home", 6)])
def test_a_cluster_with_a_hub_needs_no_map(make_vault, cluster, name, listed):
    vault = make_vault(cluster("glaze", 24))
    assert len(proposed(vault)) == 1

    vault.write({f"{name}.md": " ".join(f"[[glaze {n * 24 // listed}]]" for n in range(listed))})

    assert proposed(vault) == []


def test_a_map_leaves_out_a_note_that_another_supersedes(make_vault, cluster):
    vault = make_vault(cluster("glaze", 24) | {"Inbox/Correction.md": "---\nsupersedes: glaze 5\n---\nNot so.\n"})

    (proposal,) = vault.ask("dream", "--only", "maps", "--no-embed")["proposals"]
    vault.run("apply", proposal["id"])

    assert cluster("glaze", 24).keys() - targets(vault, *vault.ask("log")["applies"][0]["changed"]) == {"glaze 5.md"}


def test_small_clusters_and_journals_need_no_map(make_vault, cluster):
    days = {f"2026-03-{day:02}.md": f"[[2026-03-{day - 1:02}]] [[2026-03-{day + 1:02}]]" for day in range(1, 31)}

    assert proposed(make_vault(cluster("glaze", 11) | days)) == []


def test_only_two_new_maps_are_proposed_at_once(make_vault, cluster):
    vault = make_vault(cluster("glaze", 14) | cluster("bread", 14) | cluster("sail", 14))

    assert len({proposal.paths[0] for proposal in proposed(vault)}) == 2


def test_a_rejection_holds_when_the_cluster_grows_and_moves(make_vault, cluster):
    vault = make_vault(cluster("glaze", 14))
    answer(vault, "reject")

    vault.write({f"Tests/tile {n}.md": f"[[glaze {n % 14}]] [[glaze {(n + 5) % 14}]]" for n in range(20)})

    assert proposed(vault) == []
    next(vault.root.glob(".vaulttools/journal/*")).unlink()
    assert proposed(vault)[0].paths[0].startswith("Tests/")


def test_a_map_is_extended_with_new_notes_once_but_not_with_those_left_out(make_vault, cluster, starred):
    listed = "".join(f"- [[glaze {n}]]\r\n" for n in range(1, 14))
    vault = make_vault(cluster("glaze", 14) | starred("bread", 8), days_ago=9)
    vault.write({"Glazes.md": f"---\r\nmap_of_content: true\r\n---\r\n{listed}"}, days_ago=5)
    assert proposed(vault) == []

    vault.write({"Shino.md": "[[glaze 1]] [[glaze 2]]", "Aside.md": "[[glaze 1]] [[bread 1]] [[bread 2]]"})
    assert [proposal.title for proposal in proposed(vault)] == ["Add Shino to Glazes"]
    answer(vault, "accept")
    assert vault.read("Glazes.md").endswith(f"{listed}\r\n- [[Shino]]\r\n")

    vault.write({"Glazes.md": vault.read("Glazes.md").replace("- [[Shino]]", "")}, days_ago=5)
    assert proposed(vault) == []


def test_a_map_whose_link_would_be_dead_is_not_made(make_vault, cluster):
    vault = make_vault(cluster("glaze", 14))
    (proposal,) = vault.ask("dream", "--only", "maps", "--no-embed")["proposals"]

    (vault.root / "glaze 9.md").rename(vault.root / "Shino.md")

    assert vault.ask("apply", proposal["id"])["skipped"][0]["reason"] == "glaze 9.md is gone"
    assert not (vault.root / proposal["paths"][0]).exists()
