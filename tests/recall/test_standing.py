"""Fading, use, feedback and succession."""

import time

import pytest
from support import DAY

from vaulttools import journal
from vaulttools.recall.usage import read_usage
from vaulttools.vault.dates import day_of


def memory(text, days_ago=0, extra=""):
    return f"---\ncaptured: {day_of(time.time() - days_ago * DAY)}\n{extra}\n---\n{text}\n"


def factors(search, vault, query="slip"):
    return {result.path: result.why.factors for result in search(vault, query, top=20).results}


@pytest.mark.parametrize(("days", "strength"), [(170, 1), (200, 1 / 2), (400, 1 / 8), (1080, 1 / 8), (1200, 1 / 16)])
def test_a_memory_fades_with_silence(make_vault, search, days, strength):
    vault = make_vault({"M.md": memory("slip", days)}, days_ago=days)

    assert factors(search, vault)["M.md"].get("faded", 1) == strength


@pytest.mark.parametrize("mark", ["kind: decision", "kind: incident", "lifecycle_tier: durable", "heat_pin: true"])
def test_lasting_notes_do_not_fade(make_vault, search, mark):
    vault = make_vault({"M.md": memory("slip", 2000, mark)}, days_ago=2000)

    assert factors(search, vault) == {"M.md": {}}


def test_a_commit_is_a_use_and_a_fresh_clone_is_not(make_vault, search):
    vault = make_vault({"Edited.md": memory("slip", 400), "Silent.md": memory("slip", 400)}, git=True, days_ago=400)
    vault.write({"Edited.md": memory("slip again", 400), "Silent.md": memory("slip", 400)})
    vault.commit(days_ago=10)

    assert factors(search, vault) == {"Edited.md": {}, "Silent.md": {"faded": 1 / 8}}


def test_age_only_breaks_ties_between_ordinary_notes(make_vault, paths):
    vault = make_vault({"A.md": "slip and clay", "B.md": "red slip"}, days_ago=4000)
    vault.write({"C.md": "slip and clay"})

    assert paths(vault, "slip clay")[:2] == ["C.md", "A.md"]
    assert paths(vault, "red slip")[0] == "B.md"


def test_a_recall_resets_the_clock_of_what_it_delivered_and_changes_no_note(make_vault, search):
    vault = make_vault({"Slip.md": memory("slip", 400), "Other.md": memory("slip", 400)}, days_ago=400)
    before = vault.files()
    vault.ask("recall", "slip", "--no-touch")
    assert journal.read_journal(vault.root).events == []

    vault.ask("recall", "slip", "--top", "1")

    assert factors(search, vault) == {"Slip.md": {}, "Other.md": {"faded": 1 / 8}}
    assert vault.files() == before


def test_a_journal_that_cannot_be_written_does_not_spoil_the_answer(make_vault, search):
    answer = search(make_vault({"A.md": "slip", ".vaulttools/journal": "a file"}), "slip", touch=True)

    assert [result.path for result in answer.results] == ["A.md"]
    assert "not recorded" in answer.notices[-1]


def test_feedback_moves_a_note_and_follows_it_through_a_rename(make_vault, paths):
    vault = make_vault({f"{name}.md": f"slip {name}x" for name in "BCD"}, git=True)
    said = [("D.md", True), ("B.md", False)]
    journal.append(vault.root, [journal.Feedback(journal.note_key(path), ok, time=time.time()) for path, ok in said])
    assert paths(vault, "slip") == ["D.md", "C.md", "B.md"]

    vault.git("mv", "D.md", "E.md")
    vault.commit()

    assert paths(vault, "slip", top=1) == ["E.md"]


@pytest.mark.parametrize("status", ["expired", "quarantined", "superseded"])
def test_a_retired_note_ranks_below_even_a_faded_one(make_vault, paths, status):
    vault = make_vault({"Faded.md": memory("slip", 2000)}, days_ago=2000)
    vault.write({"A.md": memory("slip", extra=f"status: {status}")})

    assert paths(vault, "slip") == ["Faded.md", "A.md"]


def test_a_superseded_note_gives_way_to_the_end_of_its_chain(make_vault, search, paths):
    vault = make_vault(
        {
            "Old/One.md": "---\nsuperseded_by: Two.md\n---\nFire to cone nine.",
            "Two.md": "Go a little lower.",
            "Three.md": '---\nsupersedes: "[[Two]]"\n---\nStop at 1220.',
        }
    )

    (result,) = search(vault, "cone nine").results

    assert (result.path, result.snippet, result.why.replaces) == ("Three.md", "Stop at 1220.", "Old/One.md")
    assert paths(vault, "cone nine", include_archive=True) == ["Three.md", "Old/One.md"]
    assert paths(vault, "cone nine", folders=["Old"]) == ["Old/One.md"]


def test_a_circle_of_successors_hides_nothing(make_vault, paths):
    vault = make_vault({"A.md": "---\nsupersedes: B.md\n---\nslip", "B.md": "---\nsupersedes: A.md\n---\nslip"})

    assert sorted(paths(vault, "slip")) == ["A.md", "B.md"]


def test_the_folded_journal_follows_appends_torn_lines_and_rewrites(make_vault):
    vault = make_vault({})
    journal.append(vault.root, [journal.Used(["a"], time=1)])
    (file,) = (vault.root / journal.JOURNAL).iterdir()
    assert read_usage(vault.root).used == {"a": 1}

    file.write_bytes(file.read_bytes() + b'{"event":"us')
    assert read_usage(vault.root).used == {"a": 1}
    journal.append(vault.root, [journal.Used(["a", "b"], time=2), journal.Feedback("a", True, time=2)])
    assert read_usage(vault.root).used == {"a": 2, "b": 2}
    assert len(read_usage(vault.root).events) == 1

    file.write_bytes(file.read_bytes().replace(b'"b"', b'"c"'))
    assert read_usage(vault.root).used == {"a": 2, "c": 2}
    file.rename(file.with_name("other.jsonl"))
    assert len(read_usage(vault.root).events) == 1
