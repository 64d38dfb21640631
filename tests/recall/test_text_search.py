"""Search by words, which needs no model."""

import json
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import needs_symlinks

from vaulttools.disk import cache_folder
from vaulttools.errors import VaultError
from vaulttools.recall import Searcher

STUDIO = {
    "Kiln.md": "---\naliases: [Big oven]\n---\n# Care\n\nVacuum the floor.\n\n# Repairs\n\nReplaced the thermocouple.\n",
    "Glazes.md": "Celadon crawls when it is thick. It goes in the kiln last. See https://glazy.example/celadon\n",
    "Café.md": "A naïve plan to sell crème brûlée dishes.\n",
    "窯.md": "東京の工房で釉薬を作った猫\n",
}


def test_a_result_shows_its_passage_with_heading_and_line(make_vault):
    answer = make_vault(STUDIO).ask("recall", "replacing", "thermocouples")

    (result,) = answer["results"]
    assert result.pop("score") > 0
    assert result == {"path": "Kiln.md", "snippet": "Replaced the thermocouple.", "heading": "Repairs", "line": 10}
    assert "words only" in answer["notices"][0]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("kiln", "Kiln.md"),
        ("big oven", "Kiln.md"),
        ("thermoc", "Kiln.md"),
        ("glazy.example", "Glazes.md"),
        ("CREME brulee", "Café.md"),
        ("cafe\u0301", "Café.md"),
        ("釉薬", "窯.md"),
        ("猫", "窯.md"),
        ("房", "窯.md"),
        ("why on earth would the celadon misbehave", "Glazes.md"),
    ],
)
def test_finds(make_vault, paths, query, first):
    assert paths(make_vault(STUDIO), query)[0] == first


@pytest.mark.parametrize(
    "noise", ['"', "AND OR NOT", "NEAR(", "*", "body:", "^-", "'; --", "\0", "\udcff", "🔥", "9" * 5000]
)
def test_any_text_is_a_query(make_vault, paths, noise):
    vault = make_vault(STUDIO)

    assert paths(vault, noise) == []
    assert paths(vault, f"celadon {noise}") == ["Glazes.md"]


def test_it_says_when_nothing_is_relevant(make_vault):
    for vault in (make_vault(STUDIO), make_vault({})):
        assert vault.run("recall", "mortgage", status=0).stdout == "Nothing relevant was found.\n"


def test_stdin_gives_a_line_for_each_line(make_vault):
    done = make_vault(STUDIO).run("recall", "--stdin", "--json", stdin="\ufeffceladon\r\n\nvacuum")

    found = [[result["path"] for result in json.loads(line)["results"]] for line in done.stdout.splitlines()]
    assert found == [["Glazes.md"], [], ["Kiln.md"]]


def test_explain_accounts_for_the_whole_score(make_vault):
    vault = make_vault(STUDIO, days_ago=400)

    (result,) = vault.ask("recall", "celadon crawls", "--explain")["results"]

    why = result["why"]
    assert result["score"] == pytest.approx(sum(why["evidence"].values()) * why["factors"]["age"], abs=0.001)
    assert why["words"] == ["celadon", "crawls"]
    assert "phrase 0.16" in vault.run("recall", "celadon crawls", "--explain").stdout


def test_a_date_in_the_query_favours_notes_of_that_time(make_vault, paths):
    vault = make_vault({f"2024-0{month}-10.md": "Fired the kiln.\n" for month in (1, 4, 7)})

    assert paths(vault, "the firing in April 2024")[0] == "2024-04-10.md"
    assert paths(vault, "what happened on 8 January 2024")[0] == "2024-01-10.md"


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "a b c"),
        ({"tags": ["#Clay"]}, "a b"),
        ({"tags": ["clay/red", "wet"]}, "a"),
        ({"tags": ["cla"]}, ""),
        ({"folders": ["work/"]}, "a"),
        ({"folders": ["Work", "_shelf"]}, "a c"),
        ({"kinds": ["Decision"]}, "b"),
        ({"since": "2023-06"}, "b c"),
        ({"until": "2023"}, "a b"),
        ({"since": "today"}, "c"),
        ({"include_archive": True}, "a b c d"),
    ],
)
def test_filters(make_vault, paths, filters, expected):
    vault = make_vault(
        {
            "Work/a.md": "---\ncreated: 2023-01-01\n---\nslip #clay/red #wet",
            "Workshop/b.md": "---\ntags: [clay]\ntype: decision\ndate: 31.12.2023\n---\nslip",
            "_shelf/c.md": "slip",
            "Work/_Archive/d.md": "slip",
        }
    )

    assert sorted(path[-4] for path in paths(vault, "slip", **filters)) == expected.split()


@pytest.mark.parametrize("text", ["soon", "01/02/2024", "2024-02-31", "2024-13"])
def test_an_unclear_date_is_refused(make_vault, paths, text):
    with pytest.raises(VaultError, match="not a clear date"):
        paths(make_vault(STUDIO), "kiln", since=text)


def test_a_filter_applies_before_the_best_are_chosen(make_vault, paths):
    vault = make_vault(
        {f"Slip {number}.md": "slip slip" for number in range(150)} | {"Far/Away.md": "slip " + "and " * 60}
    )

    assert paths(vault, "slip", folders=["Far"]) == ["Far/Away.md"]


@needs_symlinks
def test_only_the_vaults_own_readable_notes_are_returned(make_vault, paths):
    outside = make_vault({"Folder/Secret.md": "slip", "File.md": "slip"})
    vault = make_vault({"Own.md": "slip", ".trash/Old.md": "slip", "Out/X.md": "slip", "Bad.md": b"slip \xff"})
    (vault.root / "Linked").symlink_to(outside.root / "Folder", target_is_directory=True)
    (vault.root / "File.md").symlink_to(outside.root / "File.md")
    assert sorted(paths(vault, "slip")) == ["Out/X.md", "Own.md"]

    vault.write({".vaulttools/config.toml": 'exclude = ["Out"]'})

    assert paths(vault, "slip") == ["Own.md"]


@pytest.mark.parametrize("settled", [False, True], ids=["at once", "later"])
def test_a_long_lived_searcher_sees_each_edit_from_any_thread(make_vault, settled):
    vault = make_vault({"A.md": "aaa"})
    searcher = Searcher(vault.root)
    with ThreadPoolExecutor(3) as pool:
        for word in ("bbb", "ccc", "ddd"):
            vault.write({"A.md": word})
            if settled:
                vault.settle()
            answers = pool.map(lambda query: searcher.search(query, time.time()), [word, "aaa", word])
            assert [len(answer.results) for answer in answers] == [1, 0, 1]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_answers_equal_those_from_an_empty_cache(make_vault, search, seed):
    chance = random.Random(seed)
    words = ["ash", "slip", "cone", "wheel", "bat"]
    vault = make_vault({f"N{number}.md": "ash slip" for number in range(90)})
    for step in range(25):
        note = chance.choice(sorted(vault.root.glob("*.md")))
        if step % 5 == 0:
            note.unlink()
        elif step % 5 == 1:
            note.rename(note.with_name(f"A{step}.md"))
        else:
            note.write_text("\n\n".join(chance.choices(words, k=chance.choice([2, 90]))))
        Searcher(vault.settle().root).refresh()
    warm = [search(vault, query) for query in [*words, "ash slip"]]

    shutil.rmtree(cache_folder(vault.root))

    assert all(answer.results for answer in warm)
    assert [search(vault, query) for query in [*words, "ash slip"]] == warm


def test_a_corrupt_index_is_built_again(make_vault, paths):
    vault = make_vault(STUDIO)
    assert vault.ask("index")["passages"] == 6
    (cache_folder(vault.root) / "text.db").write_bytes(b"rubbish" * 999)

    assert paths(vault, "celadon") == ["Glazes.md"]


def test_a_search_by_words_loads_nothing_heavy(make_vault, monkeypatch):
    vault = make_vault(STUDIO, git=True)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")

    imported = {
        line.rpartition("|")[2].strip() for line in vault.run("recall", "kiln", "--no-embed").stderr.split("\n")
    }

    assert "apsw" in imported
    assert imported.isdisjoint({"numpy", "fastembed", "rich"})
