"""Related lines, the spread of the queue, and the owner's answers."""

import shutil

import pytest

from vaulttools.disk import cache_folder
from vaulttools.stages import linker

OXIDE = "Copper carbonate turns red in heavy reduction. Tin oxide steadies the colour, and slow cooling strikes it. "
RED = f"{OXIDE}Start reduction early and keep the damper half shut until the cones bend.\n"
FLAME = (
    "When the damper is half shut, reduction starts and copper turns red. Slow cooling strikes the colour if "
    "there is tin oxide with the copper carbonate, so watch the cones bend.\n"
)
PAIR = {"Oxblood.md": RED, "Peach bloom.md": FLAME}
JOBS = ["mug", "jug", "vase", "bowl", "plate", "teapot", "tile", "lamp"]


def dream(vault):
    return vault.ask("dream", "--only", "linker", "--no-embed")["proposals"]


def mentioning():
    """Notes that each mention a recipe of their own."""
    recipes = {f"Recipe {job} slip.md": f"Thin clay for the {job}, sieved fine.\n" for job in JOBS}
    return recipes | {f"Order {n}.md": f"Dip the {job} in recipe {job} slip twice.\n" for n, job in enumerate(JOBS)}


def test_like_orphans_are_linked_both_ways_in_the_vaults_style(studio):
    vault = studio(PAIR | {".obsidian/app.json": '{"useMarkdownLinks": true}'})
    (proposal,) = dream(vault)
    assert proposal["kind"] == "related"
    assert proposal["reason"].startswith("Both use “")

    vault.ask("apply", "--all")

    assert vault.read("Oxblood.md") == f"{RED}\n**Related:** [Peach bloom](Peach%20bloom.md)\n"
    assert vault.read("Peach bloom.md") == f"{FLAME}\n**Related:** [Oxblood](Oxblood.md)\n"
    assert dream(vault) == []


def test_a_full_related_line_gets_no_more(studio):
    full = "\n**Related:** [[Wedging]], [[Trimming]], [[Spring fair]]\n"
    (proposal,) = linker.run(studio(PAIR | {"Oxblood.md": RED + full}).snapshot()).proposals
    assert [step.path for step in proposal.operations] == ["Peach bloom.md"]


@pytest.mark.parametrize(
    "files",
    [
        {"Oxblood.md": RED, "Oxblood 1.md": RED},
        {"2026-03-01.md": RED, "2026-03-02.md": FLAME},
        PAIR | {"Oxblood.md": f"---\nsupersedes: Peach bloom.md\n---\n{RED}"},
        {name: f'---\nparent: "[[Book]]"\npart: {n}\n---\n{text}' for n, (name, text) in enumerate(PAIR.items())}
        | {"Book.md": "An import.\n"},
        {f"The {job}.md": f"{RED}Made for the {job} shelf.\n" for job in JOBS},
    ],
    ids=["twins", "days", "superseded", "parts", "template"],
)
def test_alike_for_the_wrong_reason(studio, proposed, files):
    assert proposed(studio(files)) == []


def test_no_hub_takes_over(studio, proposed):
    orders = {f"Order {job}.md": f"Dip the {job} in ash glaze for a hot kiln.\n" for job in JOBS}
    orders |= {f"Sold {job}.md": "It had [[Ash glaze]] on.\n" for job in JOBS}
    assert [target for *_, target in proposed(studio(orders))] == ["Ash glaze.md"] * 2


def test_a_rejected_pair_never_returns_in_any_form(studio, proposed):
    vault = studio(PAIR)
    vault.ask("reject", dream(vault)[0]["id"])
    vault.write({"Oxblood.md": f"{RED}It is close to peach bloom in a hot kiln.\n"})
    assert proposed(vault) == []


def test_unanswered_proposals_give_way_to_the_next(studio, proposed):
    vault = studio(mentioning() | {".vaulttools/config.toml": "[dream]\nstage_cap = 3\n"}, days_ago=30)
    first = proposed(vault)
    assert len(dream(vault)) == 3
    assert proposed(vault, days_ahead=1) == first
    later = proposed(vault, days_ahead=20)
    assert len(later) == 3
    assert not set(later) & set(first)


def test_a_changed_note_comes_before_the_backlog(studio, proposed):
    vault = studio(mentioning() | {".vaulttools/config.toml": "[dream]\nstage_cap = 2\n"}, days_ago=30)
    waiting = {source for _, source, _ in proposed(vault)}
    edited = next(name for name in mentioning() if name.startswith("Order") and name not in waiting)
    vault.write({edited: vault.read(edited)})
    assert edited in {source for _, source, _ in proposed(vault)}


def test_warm_results_equal_cold_ones(studio):
    vault = studio(mentioning() | PAIR, days_ago=30)
    linker.run(vault.settle().snapshot())
    (vault.root / "Recipe mug slip.md").unlink()
    vault.write({"Order 3.md": "Now it is [[Wedging]], and then ash glaze in a hot kiln.\n"})
    warm = linker.run(vault.settle().snapshot())
    shutil.rmtree(cache_folder(vault.root))
    assert warm == linker.run(vault.snapshot())
    assert ["Order 3.md", "Ash glaze.md"] in [proposal.paths for proposal in warm.proposals]
