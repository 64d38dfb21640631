"""Search by meaning, with the real model."""

import random
import shutil
import time
from functools import partial

import pytest

from vaulttools.disk import cache_folder
from vaulttools.errors import VaultError
from vaulttools.index.model import model_folder
from vaulttools.index.notes import open_vault
from vaulttools.index.sketches import Sketches
from vaulttools.index.vector_store import VectorStore, with_vectors
from vaulttools.index.vectors import coverage, embed_vault, similar_pairs
from vaulttools.recall import Searcher

NOTES = {
    "One.md": "The car would not start, so the mechanic replaced its battery.\n",
    "Two.md": "Knead the dough, let it rise overnight and bake the loaf in a hot oven.\n",
    "Three.md": "Our puppy barks at the postman and chews every shoe.\n",
    "Four.md": "Bread needs flour, water and yeast; knead it, let it rise and then bake it.\n",
}
NO_MODEL = {".vaulttools/config.toml": '[embedding]\nmodel = "Broken"\n', "Broken/model.onnx": "rubbish"}


def embed(vault, **options):
    return embed_vault(open_vault(vault.root), **{"seconds": None} | options)


@pytest.fixture
def vault(make_vault, model):
    made = make_vault(NOTES)
    assert embed(made) == (4, 4, 4)
    return made


def test_a_note_is_found_by_meaning_with_no_word_in_common(vault, search, paths):
    answer = search(vault, "automobile repair")

    assert [result.path for result in answer.results] == ["One.md"]
    assert list(answer.results[0].why.evidence) == ["meaning"]
    assert paths(vault, "noisy dog") == ["Three.md"]
    assert Searcher(vault.root, embed=False).search("noisy dog", time.time()).results == []


def test_the_nearest_note_is_not_returned_if_it_is_unrelated(vault, paths):
    assert paths(vault, "medieval monetary policy") == []


def test_a_query_that_names_a_note_shows_the_passage_with_the_answer(vault, search):
    vault.write({"Kiln.md": "# Care\n\nVacuum the floor.\n\n# Repairs\n\nReplaced the thermocouple.\n"})

    assert search(vault, "what did I replace in the kiln").results[0].heading == "Repairs"
    assert search(vault, "kiln").results[0].heading == "Care"


def test_filters_hold_for_meaning_too(vault, paths):
    vault.write({"_archive/Five.md": NOTES["Three.md"], "Pets/Six.md": NOTES["Three.md"]})

    assert sorted(paths(vault, "noisy dog")) == ["Pets/Six.md", "Three.md"]
    assert paths(vault, "noisy dog", folders=["Pets"]) == ["Pets/Six.md"]


def test_a_new_note_is_found_by_meaning_at_once(vault):
    searcher = Searcher(vault.root)
    assert searcher.search("musical instrument", time.time()).results == []

    vault.write({"Five.md": "She practises the violin and the piano."})

    assert [result.path for result in searcher.search("musical instrument", time.time()).results] == ["Five.md"]


def test_a_half_embedded_vault_says_so_and_finds_the_rest_by_words(vault, search):
    vault.write({f"Log {number}.md": f"Entry {number}." for number in range(120)} | {"New.md": "Wedge the porcelain."})

    answer = search(vault, "porcelain")

    assert answer.results[0].path == "New.md"
    assert "Only 4 of 125 passages" in answer.notices[0]


def test_the_shortlist_of_a_stored_vector_starts_with_itself(vault):
    store_of = partial(with_vectors, open_vault(vault.root))
    sketches = store_of(VectorStore.sketches)

    for key, vector in store_of(lambda store: store.get(sketches)).items():
        assert Sketches(sketches).near(vector, 1) == [key]
        assert key not in Sketches(sketches).near(vector, 4, among=list(sketches.keys() - {key}))


def test_the_english_model_is_not_asked_about_japanese(vault, search):
    vault.write({"窯.md": "釉薬を作った", "犬.md": "散歩に行く"})

    answer = search(vault, "釉薬")

    assert [result.path for result in answer.results] == ["窯.md"]
    assert "only English" in answer.notices[0]


def test_only_changed_passages_are_embedded_again_and_old_vectors_go(vault):
    (vault.root / "Moved").mkdir()
    (vault.root / "One.md").rename(vault.root / "Moved/One.md")
    (vault.root / "Four.md").unlink()
    vault.write({"Two.md": NOTES["Two.md"] + "\n# Later\nIt was good."})

    assert embed(vault) == (4, 4, 1)
    assert len(with_vectors(open_vault(vault.root), VectorStore.keys)) == 4


def test_an_interrupted_run_keeps_its_work(make_vault, model):
    vault = make_vault({f"N{number}.md": "" for number in range(150)})

    def interrupt(what, done, total):
        if done:
            raise KeyboardInterrupt

    assert embed(vault, seconds=0) == (150, 0, 0)
    with pytest.raises(KeyboardInterrupt):
        embed(vault, progress=interrupt)

    assert coverage(open_vault(vault.root)) == (128, 150)
    assert embed(vault) == (150, 150, 22)


def test_a_model_that_cannot_load_is_named_and_words_still_work(make_vault, paths):
    assert embed(make_vault(NO_MODEL)) == (0, 0, 0)
    vault = make_vault(NOTES | NO_MODEL)

    assert "The model Broken cannot be loaded" in vault.run("index", "--embed", status=2).stderr
    assert paths(vault, "battery") == ["One.md"]


def test_an_unknown_model_gets_the_nearest_name(make_vault):
    vault = make_vault(NOTES | {".vaulttools/config.toml": '[embedding]\nmodel = "BAAI/bge-smal-en-v1.5"\n'})

    with pytest.raises(VaultError, match=r"nearest is 'BAAI/bge-small-en-v1\.5'"):
        embed(vault)


def test_a_model_may_be_a_folder(make_vault, model, paths):
    vault = make_vault(NOTES | {".vaulttools/config.toml": '[embedding]\nmodel = ".model"\n'})
    shutil.copytree(next(model_folder().glob("*Xenova*/**/model_quantized.onnx")).parent.parent, vault.root / ".model")

    assert embed(vault) == (4, 4, 4)
    assert paths(vault, "noisy dog") == ["Three.md"]


def test_vectors_that_cannot_be_saved_are_not_called_embedded(make_vault, model, monkeypatch):
    vault = make_vault(NOTES | {"file": ""})
    monkeypatch.setenv("VAULTTOOLS_CACHE_DIR", str(vault.root / "file"))

    with pytest.raises(VaultError, match="cannot be saved"):
        embed(vault)


def test_similar_embeds_what_it_needs_without_the_network(make_vault, model, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    vault = make_vault(NOTES | {"_archive/Copy.md": NOTES["Two.md"], "Picture.png": ""})

    found = vault.ask("similar", "Two")["results"]

    assert found[0]["path"] == "Four.md"
    assert sorted(result["path"] for result in found) == ["Four.md", "One.md", "Three.md"]
    assert "not Markdown" in vault.run("similar", "Picture.png", status=2).stderr


def test_similar_pairs_use_stored_vectors_and_ignore_a_shared_footer(make_vault, model):
    footer = "".join(f"\n# Footer {n}\nThis note is part of the studio handbook; edit it online.\n" for n in range(4))
    vault = make_vault({path: text + footer for path, text in NOTES.items()})
    assert similar_pairs(open_vault(vault.root), 0.6) == []
    vault.write({f"Templates/T{number}.md": f"Blank.\n{footer}" for number in range(6)})
    embed(vault)

    assert [pair[:2] for pair in similar_pairs(open_vault(vault.root), 0.6)] == [("Four.md", "Two.md")]


def test_pairs_after_edits_equal_those_worked_out_afresh(make_vault, model):
    chance = random.Random(1)
    vault = make_vault({f"N{number}.md": NOTES["Two.md"] for number in range(16)})
    for _ in range(8):
        chance.choice(sorted(vault.root.glob("*.md"))).unlink()
        vault.write({f"N{chance.randrange(40)}.md": chance.choice(list(NOTES.values())) for _ in range(3)})
        embed(vault)
        warm = similar_pairs(open_vault(vault.root), 0.6)
    next(cache_folder(vault.root).glob("*-pairs.db")).unlink()

    assert len(warm) > 50
    assert similar_pairs(open_vault(vault.root), 0.6) == warm
