"""What the model learns from, and the parts that it is made of."""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

from vaulttools.stages import linker
from vaulttools.stages.linker.arrays import strongest
from vaulttools.stages.linker.model import default_model
from vaulttools.stages.linker.ranking import Ranker
from vaulttools.stages.linker.regression import chances, fit
from vaulttools.stages.linker.tokens import tokenize

pytestmark = pytest.mark.filterwarnings("error")


def word(chance):
    return "".join(chance.choice("bdfgklpt") + chance.choice("aiou") for _ in range(4))


def clubs(line="See {}."):
    """Notes in folders of six, which link within the folder and share no words."""
    chance, files = random.Random(1), {}
    for club in range(12):
        names = [word(chance) for _ in range(6)]
        for place, name in enumerate(names):
            links = ", ".join(f"[[{other}]]" for other in names[place + 1 : place + 4])
            files[f"club {club}/{name}.md"] = f"{' '.join(word(chance) for _ in range(20))}\n\n{line.format(links)}\n"
    return files


def test_the_shipped_weights_cover_every_feature(studio):
    (table,) = Ranker(studio().snapshot()).candidates(np.array([0]))
    assert {kind: list(weights) for kind, weights in default_model().weights.items()} == dict.fromkeys(
        ("mention", "related"), table.names
    )


def test_it_learns_from_the_owners_links_and_not_from_generated_ones(make_vault):
    shipped = default_model().weights
    learned = Ranker(make_vault(clubs()).snapshot()).model.weights
    assert learned["related"]["same folder"] > shipped["related"]["same folder"] + 0.1
    assert Ranker(make_vault(clubs("**Related:** {}")).snapshot()).model.weights == shipped


@pytest.mark.parametrize(("answer", "direction"), [("apply", 1), ("reject", -1)])
def test_an_answer_moves_proposals_like_it(studio, answer, direction):
    texts = "The ash glaze ran in a hot kiln.\n", "A hurried bisque firing leaves water and carbon behind.\n"
    vault = studio(dict(zip(("Shelf.md", "Cracks.md"), texts, strict=True)))
    first, second = vault.ask("dream", "--only", "linker", "--no-embed")["proposals"]
    vault.ask(answer, second["id"])
    (left,) = linker.run(vault.snapshot()).proposals or [None]
    assert direction * ((left.confidence if left else 0) - first["confidence"]) > 0


def test_the_script_finds_hidden_links(make_vault):
    script = Path(__file__).parents[2] / "scripts/evaluate_linker.py"
    vault = make_vault(clubs())
    before = vault.files()
    done = subprocess.run([sys.executable, script, vault.root], capture_output=True, text=True, check=True)
    hidden, unlink, erase = map(float, done.stdout.split()[-3:])
    assert hidden == 28
    assert min(unlink, erase) > 0.9
    assert vault.files() == before


def test_regression_recovers_known_weights():
    chance = np.random.default_rng(0)
    inputs, weights = chance.normal(size=(20_000, 3)), np.array([2.0, -1.0, 0.0])
    answers = chance.random(len(inputs)) < chances(inputs, weights)
    assert fit(inputs, answers, np.ones(len(inputs)), np.full(3, 9.0), 0.1) == pytest.approx(weights, abs=0.1)


def test_strongest_keeps_the_highest_of_each_row():
    chance = np.random.default_rng(0)
    dense = chance.permuted(np.tile(np.arange(-20, 20).clip(0) / 8, (30, 1)), axis=1).astype(np.float32)
    expected = np.where(dense >= 15 / 8, dense, 0)
    assert strongest(csr_array(dense), 5).toarray() == pytest.approx(expected, rel=1e-3)


def test_any_text_gives_proposals_that_apply(make_vault):
    from vaulttools.proposals.proposal import Fold

    pieces = [*"[]()|*_`#>$\\\n\r:.", "[[", "]]", "%%", "```", "---\n", "<!--", "窯", "é", "\n\n", "[[Red clay]]"]
    pieces += [" some red clay here ", " the blue slip dries ", " and wax resist too ", " a plain word "] * 5
    found = 0
    for seed in range(25):
        chance = random.Random(seed)
        names = ["Red clay", "Blue slip", "Wax resist", "(", "1", "Notes", "More"]
        snapshot = make_vault(
            {f"{name}.md": "".join(chance.choices(pieces, k=chance.randrange(30))) for name in names}
        ).snapshot()
        proposals = linker.run(snapshot).proposals
        found += len(proposals)
        assert [skipped.reason for proposal in proposals for skipped in Fold(snapshot.vault, [proposal]).skipped] == []
    assert found > 10


@pytest.mark.parametrize("end", ["", "\r\n", "\n\n\n"])
def test_how_a_note_ends_makes_no_difference(end):
    assert tokenize("A.md", f"Ash glaze.{end}".encode()) == tokenize("A.md", b"Ash glaze.\n")
