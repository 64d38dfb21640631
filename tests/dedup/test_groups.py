import random
import unicodedata

import pytest

from vaulttools.stages import dedup
from vaulttools.stages.dedup import shingles, topics


def test_whitespace_and_the_way_a_file_is_saved_do_not_count(twins, prose):
    text = prose(1) + "Café au lait.\n"
    saved = "\ufeff---\r\ntags: [a]\r\n---\r\n\r\n" + unicodedata.normalize("NFD", text).replace("\n", " \r\n")
    assert twins({"Kiln.md": text, "Stove.md": saved}) == [("identical", "Kiln.md", ["Stove.md"])]


def test_letter_case_counts(twins, prose):
    assert twins({"Kiln.md": prose(1), "Kiln 1.md": prose(1).upper()}) == [("probable", "Kiln.md", ["Kiln 1.md"])]


@pytest.mark.parametrize(
    "name",
    [
        *("Kiln 1", "kiln_2", "Kiln-1", "Kiln (2)", "Kiln copy", "Kiln - Copy (3)", "Copy of Kiln", "Kilnのコピー"),
        *("Kiln (Ada's conflicted copy 2024-05-01)", "Kiln.sync-conflict-20240501-101500-ABCDEFG", "Untitled 4"),
    ],
)
def test_an_edited_copy_is_known_by_its_name(twins, prose, name):
    files = {"Kiln.md": prose(1), f"{name}.md": prose(1) + "\nAn afterthought.\n"}
    assert twins(files) == [("probable", "Kiln.md", [f"{name}.md"])]


def test_an_edited_text_under_another_name_only_overlaps(twins, prose):
    assert twins({"Kiln.md": prose(1), "Oven.md": prose(1) + prose(2)}) == [("overlap", "Oven.md", ["Kiln.md"])]


def test_a_short_note_is_a_copy_only_if_it_is_named_as_one(twins):
    stub = "To be written.\n"
    names = ["Kant", "Kant 1", "Hume", "Part 1", "Part 2", "A/Tasks", "B/Tasks"]
    assert twins({f"{name}.md": stub for name in names}) == [("identical", "Kant.md", ["Kant 1.md"])]


def test_short_memories_are_copies_whatever_their_names(twins):
    memory = "---\nkind: preference\ncaptured: {}\n---\nPrefers tabs.\n"
    files = {"tabs.md": memory.format("2024-03-01"), "indentation.md": memory.format("2024-01-01")}
    assert twins(files) == [("identical", "indentation.md", ["tabs.md"])]


@pytest.mark.parametrize("body", ["", "\n\n", "# Agenda\n\n- \n\n## Notes\n\n---\n", "---\ntags: [a]\n---\n"])
def test_empty_notes_are_not_copies(twins, body):
    assert twins({"Idea.md": body, "Idea 1.md": body, "Untitled.md": body, "Untitled 1.md": body}) == []


@pytest.mark.parametrize(
    "body",
    [
        "```dataview\nlist from [[]] where file.name != this.file.name and status = 'open' sort file.mtime desc\n```\n",
        "- [ ] Pack the passport and the tickets\n- [ ] Water the plants\n- [ ] Give the keys to the neighbour\n",
        "What went well this time?\n\nWhat would you do differently?\n\nWho should hear about it:\n",
    ],
)
def test_a_query_or_a_form_means_something_else_in_each_note(twins, body):
    assert twins({"Rome.md": body, "Oslo.md": body}) == []


@pytest.mark.parametrize(
    "names",
    [
        ("2024-05-01", "2024-05-02"),
        ("Log/2024/05/01", "Log/2024/05/02"),
        ("2024-W18", "2024-W19"),
        ("Taxes 2023", "Taxes 2024"),
        ("en/Guide", "de/Guide"),
        ("Guide", "Guide.fr"),
    ],
)
@pytest.mark.parametrize("more", ["", "\nOne more line.\n"])
def test_other_days_and_languages_are_not_twins(twins, prose, names, more):
    assert twins({f"{names[0]}.md": prose(1), f"{names[1]}.md": prose(1) + more}) == []


@pytest.mark.parametrize("name", ["2024-05-01", "2024-W18", "2024-05"])
def test_a_daily_note_can_still_be_copied(twins, prose, name):
    assert twins({f"{name}.md": prose(1), f"{name} 1.md": prose(1)}) == [("identical", f"{name}.md", [f"{name} 1.md"])]


def test_a_translation_that_shares_its_code_is_no_twin(twins, prose):
    code = f"```\n{prose(3, 6)}```\n"
    assert twins({"Setup.md": prose(1, 1) + code, "Einrichtung.md": prose(2, 1) + code}) == []


def test_notes_from_one_template_are_not_twins(twins, prose):
    names = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus"]
    assert twins({f"{name}.md": prose(0) + f"\n{name} likes tea.\n" for name in names}) == []


def test_a_template_in_the_vault_is_known_from_its_first_use(twins, prose):
    files = {"Templates/Meeting.md": prose(0), "Meeting.md": prose(0), "Meeting 1.md": prose(0)}
    assert twins(files | {"Meeting 2.md": prose(0) + "\nWe met.\n"}) == []


def test_a_crowd_of_filled_in_forms_is_not_a_family(twins):
    form = "".join(f"- [ ] Check the {part} for wear and for loose screws\n" for part in "abcdefghijkl")
    assert twins({f"Inspection {n}.md": f"{form}\nAll was well, said {'x' * n}.\n" for n in range(1, 12)}) == []


def test_a_large_family_of_edited_copies_is_found(twins, prose):
    copies = {f"Essay {n}.md": prose(1) + f"\nA thought on {'x' * n}.\n" for n in range(1, 30)}
    assert twins({"Essay.md": prose(1)} | copies) == [("probable", "Essay.md", sorted(copies))]


def test_thousands_of_copies_make_one_group_and_a_short_queue(make_vault, prose):
    vault = make_vault({"Essay.md": prose(1, 2)} | {f"Essay {n}.md": prose(1, 2) for n in range(1, 2101)})
    snapshot = vault.snapshot()
    result = dedup.run(snapshot)
    assert [len(group.copies) for group in snapshot.shared(dedup.twin_groups)] == [2100]
    assert (result.meters, len(result.proposals), result.attention) == ({"twins": 2100}, 100, [])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("---\nisbn: 1\n---\n{}", "---\nISBN: 2\n---\n{}"),
        ("{}\nThe total came to 120 euros.\n", "{}\nThe total came to 450 euros.\n"),
        ("{}\n**Guest:** Ada\n", "{}\n**Guest:** Bartholomew Smith\n"),
        ("{}\nThe glaze is safe for food.\n", "{}\nThe glaze is not safe for food.\n"),
    ],
)
def test_notes_that_differ_in_a_fact_are_shown_but_not_merged(twins, prose, first, second):
    files = {"Order.md": first.format(prose(1)), "Order 1.md": second.format(prose(1))}
    assert twins(files) == [("overlap", "Order.md", ["Order 1.md"])]


def test_the_same_link_to_different_files_is_a_difference(twins, prose):
    text = prose(1) + "![](./photo.jpg)\n"
    files = {"A/Trip.md": text, "A/photo.jpg": "a", "B/Trip.md": text, "B/photo.jpg": "b"}
    assert twins(files) == [("overlap", "A/Trip.md", ["B/Trip.md"])]


def test_each_folder_keeps_its_readme(twins, prose):
    assert twins({"A/README.md": prose(1), "B/README.md": prose(1)}) == [("overlap", "A/README.md", ["B/README.md"])]


def test_text_without_spaces(twins):
    chance = random.Random(1)
    text = "".join("".join(chr(chance.randrange(0x4E00, 0x5200)) for _ in range(25)) + "。" for _ in range(8))
    assert twins({"窯.md": text, "窯 1.md": text + "追記です。"}) == [("probable", "窯.md", ["窯 1.md"])]


def test_the_earliest_is_kept_but_never_one_in_the_inbox(make_vault, prose):
    vault = make_vault({"_inbox/First.md": prose(1)}, git=True, days_ago=30)
    for days_ago, name in ((20, "Second of them.md"), (10, "Third.md")):
        vault.write({name: prose(1)})
        vault.commit(days_ago=days_ago)
    snapshot = vault.snapshot()
    result = dedup.run(snapshot)
    assert [proposal.paths for proposal in result.proposals] == [["Third.md", "Second of them.md"]]
    assert result.meters == {"twins": 2}
    assert dedup.propose_for(snapshot, ["Third.md"]) == result.proposals
    assert dedup.propose_for(snapshot, ["_inbox/First.md"]) == []


def test_git_ignored_notes_are_in_no_report(make_vault, prose):
    files = {".gitignore": "Diary/\n", "Diary/Secret.md": prose(1), "Diary/Other.md": prose(1) + prose(2)}
    result = dedup.run(make_vault(files | {"Kiln.md": prose(1)}, git=True).snapshot())
    assert (result.proposals, result.attention) == ([], [])


def test_possible_twins_show_their_differences_until_they_are_linked(make_vault, prose):
    vault = make_vault({"Kiln.md": prose(1) + "\nIt is by the door.\n", "Oven.md": prose(1) + "\nIt is by the wall.\n"})
    (item,) = dedup.run(vault.snapshot()).attention
    assert item.section == "Possible twins"
    assert "Kiln has “…is by the door.” where Oven has “…is by the wall.”" in item.text
    vault.write({"Kiln.md": vault.read("Kiln.md") + "\n[[Oven]]\n"})
    assert dedup.run(vault.snapshot()).attention == []


def test_close_vectors_make_topic_twins_of_rewordings_only(make_vault, prose, monkeypatch):
    def reworded(text):
        return " ".join(reversed(text.split()))

    files = {"Kiln.md": prose(1, 2), "Oven.md": reworded(prose(1, 2)), "Dog.md": prose(2, 2), "Hund.md": prose(3, 2)}
    files |= {"Long.md": prose(4, 9), "Longer.md": reworded(prose(4, 9))}
    close = [("Kiln.md", "Oven.md", 0.86), ("Dog.md", "Hund.md", 0.97), ("Long.md", "Longer.md", 0.86)]
    monkeypatch.setattr(topics, "similar_pairs", lambda vault, threshold: close)
    result = dedup.run(make_vault(files).snapshot())
    assert [item.paths for item in result.attention] == [["Kiln.md", "Oven.md"]]
    assert (result.proposals, result.meters) == ([], {"twins": 0})


@pytest.mark.parametrize("seed", range(5))
def test_shingles_are_counted_as_sets_would_count_them(seed, monkeypatch):
    monkeypatch.setattr(shingles, "_BODIES_AT_ONCE", 3)
    monkeypatch.setattr(shingles, "_KEYS_AT_ONCE", 50)
    chance = random.Random(seed)
    passages = [[chance.randrange(1, 2**32) for _ in range(chance.randrange(30))] for _ in range(12)]
    texts = [[word for part in chance.choices(passages, k=chance.randrange(4)) for word in part] for _ in range(25)]
    sets = [set(zip(text, [*text, 0][1:], [*text, 0, 0][2:], strict=True)) for text in texts]
    own = [{shingle for shingle in found if sum(shingle in other for other in sets) <= 5} for found in sets]
    shared = {(a, b): len(own[a] & own[b]) for b in range(25) for a in range(b)}

    bodies = [b"".join(word.to_bytes(4, "little") for word in text) for text in texts]
    matches = shingles.match_bodies(bodies, list(range(25)), [])

    assert matches.own == list(map(len, own))
    assert {match[:2]: match.shared for match in matches.pairs} == {
        (a, b): count for (a, b), count in shared.items() if count >= max(10, min(len(own[a]), len(own[b])) / 2)
    }


def test_a_warm_run_equals_a_cold_one(make_vault, prose):
    vault = make_vault({"A.md": prose(1), "A 1.md": prose(1), "B.md": prose(2), "C.md": prose(3)}, days_ago=2)
    dedup.run(vault.settle().snapshot())
    vault.write({"A 1.md": prose(2) + prose(4), "C 1.md": prose(3) + "\nMore.\n"}, days_ago=1)
    warm = dedup.run(vault.settle().snapshot())
    assert warm == dedup.run(make_vault(vault.files()).snapshot())
    assert (len(warm.proposals), len(warm.attention)) == (1, 1)


@pytest.mark.parametrize("files", [{}, {"A.md": "https://example.org\n"}, {"A.md": b"\xff\xfe", "B.md": b"\xff\xfe"}])
def test_a_vault_without_words(make_vault, files):
    result = dedup.run(make_vault(files).snapshot())
    assert (result.proposals, result.attention, result.meters) == ([], [], {"twins": 0})


def test_notes_on_two_things_overlap_but_are_not_put_before_the_owner(make_vault, prose):
    snapshot = make_vault({"Kiln.md": "Maker: Ada\n\n" + prose(1), "Oven.md": "Maker: Bo\n\n" + prose(1)}).snapshot()
    assert [group.tier for group in dedup.twin_groups(snapshot)] == ["overlap"]
    assert dedup.run(snapshot).attention == []
