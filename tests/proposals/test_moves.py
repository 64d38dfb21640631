import json
import random
import time

import pytest
from support import needs_symlinks

from vaulttools import review
from vaulttools.index.notes import open_vault
from vaulttools.proposals.apply import owners_word
from vaulttools.proposals.operations import Move
from vaulttools.proposals.undo import undo


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[Kiln]] [[Kiln#Top]] [[ Kiln |oven]]", "[[It's hot|Kiln]] [[It's hot#Top|Kiln > Top]] [[ It's hot |oven]]"),
        ("![[Kiln]] `[[Kiln]]` %% [[tools/Kiln|x]] %%", "![[It's hot]] `[[Kiln]]` %% [[shed/It's hot|x]] %%"),
        ("[a](./tools/Kiln.md#Top) [b](<tools/Kiln>)", "[a](./shed/It's%20hot.md#Top) [b](<shed/It's hot>)"),
        ("| a |\n| - |\n| [[Kiln]] [[Kiln\\|x]] |", "| a |\n| - |\n| [[It's hot\\|Kiln]] [[It's hot\\|x]] |"),
        (
            "---\na: '[[Kiln|x]]'\nb: [\"[[Kiln|y]]\"]\n---\n",
            "---\na: '[[It''s hot|x]]'\nb: [\"[[It's hot|y]]\"]\n---\n",
        ),
        ("---\nsupersedes: tools/Kiln.md # why\n---\n", "---\nsupersedes: shed/It's hot.md # why\n---\n"),
        (
            "<a href='tools/Kiln.md'>a</a> [b][c]\n\n[c]: Kiln.md",
            "<a href='shed/It%27s%20hot.md'>a</a> [b][c]\n\n[c]: It%27s%20hot.md",
        ),
    ],
)
def test_links_to_a_moved_note_keep_their_style_and_words(make_vault, before, after):
    vault = make_vault({"A.md": before, "tools/Kiln.md": "# Top"})

    vault.run("move", "Kiln", "shed/It's hot", status=0)

    assert vault.files() == {"A.md": after.encode(), "shed/It's hot.md": b"# Top"}


def test_only_links_that_need_it_are_rewritten(make_vault):
    files = {"a/Note.md": "[[Plan]] [[./Side]] [[#Top]]", "a/Side.md": "[[Note]]", "a/Plan.md": "", "b/Plan.md": ""}
    vault = make_vault(files)

    vault.run("move", "a/Note.md", "b/", status=0)

    assert vault.read("b/Note.md") == "[[a/Plan|Plan]] [[../a/Side|./Side]] [[#Top]]"
    assert vault.read("a/Side.md") == "[[Note]]"


def test_links_that_the_new_path_would_capture_keep_their_target(make_vault):
    vault = make_vault({"work/A.md": "[[Plan]]", "work/Plan.md": "", "Idea.md": ""})

    vault.run("move", "Idea", "Plan", status=0)

    assert vault.read("work/A.md") == "[[work/Plan|Plan]]"


def test_a_canvas_follows_and_its_cards_get_the_full_path(make_vault):
    def canvas(text, file):
        return json.dumps({"nodes": [{"text": text}, {"file": file}]}, indent="\t")

    vault = make_vault({"Map.canvas": canvas('"[[/Kiln|x]]"\n[[Kiln]]', "Kiln.md"), "Kiln.md": ""})

    vault.run("close", "Kiln", status=0)

    assert vault.read("Map.canvas") == canvas('"[[/_shelf/Kiln|x]]"\n[[Kiln]]', "_shelf/Kiln.md")


def test_close_and_restore_a_project(make_vault):
    vault = make_vault({"Projects/Fair/Fair.md": "![](./a.png)", "Projects/Fair/a.png": b"\xff", "Home.md": "[[Fair]]"})
    before = vault.files()

    vault.run("close", "Fair", status=0)
    assert sorted(vault.files()) == ["Home.md", "_shelf/Projects/Fair/Fair.md", "_shelf/Projects/Fair/a.png"]

    vault.run("restore", "Fair", status=0)
    assert vault.files() == before
    assert not (vault.root / "_shelf").exists()


def test_a_rename_may_change_only_case(make_vault):
    vault = make_vault({"kiln.md": "x"})

    vault.run("move", "kiln.md", "Kiln.md", status=0)

    assert vault.files() == {"Kiln.md": b"x"}


@pytest.mark.parametrize(
    ("files", "new", "cause"),
    [
        ({"B.md": ""}, "b.md", "B.md already exists"),
        ({"Cre\u0300me.md": ""}, "Crème.md", "already exists"),
        ({}, "../Out.md", "outside the vault"),
        ({}, ".git/A.md", "Obsidian would not see"),
        ({}, "What?.md", "not allowed"),
        ({"B.md": ""}, "B.md/A.md", "is a file"),
        ({"Templates/T.md": "[[Kiln]]"}, "B.md", "it is a template"),
        ({"Old.md": b"caf\xe9 [[Kiln]]"}, "B.md", "Old.md cannot be parsed, and may link"),
        ({"Old.md": b"caf\xe9 [a][k]\n\n[k]: Kiln.md"}, "B.md", "may link to Kiln.md"),
        ({"Old.md": b"caf\xe9\n<a href='Kiln.md'>a</a>"}, "B.md", "may link to Kiln.md"),
        ({"Old.md": "---\na: b: c\nsupersedes: Kiln\n---\n"}, "B.md", "may link to Kiln.md"),
        ({"Old.canvas": '{"nodes": [{"file": "%4Biln.md"'}, "B.md", "may link to Kiln.md"),
        ({"Old.md": b"caf\xe9 [[Plan]]", "work/Plan.md": ""}, "Plan.md", "may link to work/Plan.md"),
        ({"Kiln.md": b"caf\xe9 ![](./a.png)", "a.png": ""}, "b/Kiln.md", "may lead elsewhere from another folder"),
    ],
)
def test_a_move_that_would_lose_something_is_refused(make_vault, files, new, cause):
    vault = make_vault({"Kiln.md": "text"} | files)
    before = vault.files()

    assert cause in vault.run("move", "Kiln.md", new, status=2).stderr
    assert vault.files() == before


@needs_symlinks
def test_no_move_leaves_by_a_symbolic_link(make_vault, tmp_path):
    vault = make_vault({"Kiln.md": "text"})
    (vault.root / "out").symlink_to(tmp_path)

    assert "symbolic link" in vault.run("move", "Kiln.md", "out/", status=2).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("seed", range(25))
def test_any_moves_keep_the_graph_and_undo_is_the_identity(make_vault, seed):
    chance = random.Random(seed)

    def place():
        return "/".join(
            [*chance.choices(["a", "bb", "c d"], k=chance.randrange(3)), chance.choice(["X", "Yé", "Z (1)"])]
        )

    def link():
        target = chance.choice(["", "", "./", "../", "/"]) + place() + chance.choice(["", ".md", "#H"])
        return chance.choice(
            [f"[[{target}]]", f"![[{target}|w]]", f"[w](<{target}>)", f"[w]({target.replace(' ', '%20')})"]
        )

    def note():
        text = f'---\nup: "[[{place()}]]"\n---\n' + "\n".join(link() for _ in range(6))
        return chance.choice([text, "\ufeff" + text.replace("\n", "\r\n")])

    def graph():
        return {path: [found.path for found in each] for path, each in open_vault(vault.root).resolutions.items()}

    vault = make_vault({f"{place()}.md": note() for _ in range(8)})
    states = []
    while len(states) < 4:
        files, before = vault.files(), graph()
        moves = dict(zip(chance.sample(sorted(files), 2), (f"{place()}.md", f"{place()}.md"), strict=True))
        proposals = [owners_word("move", "Move", [old], [Move(old, new)]) for old, new in moves.items() if old != new]
        applied = review.answer(vault.root, time.time(), lambda _, chosen=proposals: review.Answers(chosen)).applied
        assert all("already exists" in skipped.reason for skipped in applied.skipped)
        moved = {old: new for proposal in applied.proposals for old, new in proposal.moves.items()}
        after = graph()
        for source, targets in before.items():
            for old, new in zip(targets, after[moved.get(source, source)], strict=True):
                assert old is None or new == moved.get(old, old)
        states += [files] * bool(moved)
    for files in reversed(states):
        with review.deciding(vault.root, time.time(), []) as snapshot:
            undo(snapshot)
        assert vault.files() == files


def test_a_heading_that_is_linked_to_is_not_rewritten(make_vault):
    vault = make_vault(
        {"A.md": "## [[kiln]]", "B.md": "![[A#Kiln]]", "Kiln.md": "", "C.md": "## [[Wheel]]", "Wheel.md": ""}
    )

    assert "B.md links to it" in vault.run("move", "Kiln", "Oven", status=2).stderr
    assert vault.ask("lint", "--apply")["changed"] == []
    vault.run("move", "Wheel", "Lathe", status=0)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("A.md", '<video src="v.mp4" poster="C/a.png">', '<video src="v.mp4" poster="D/a.png">'),
        ("A.md", '<img src="C/a.png">\n\nx[^1] <!-- <img src="C/a.png"> -->\n\n[^1]: C/a.png', '<img src="D/a.png">\n\nx[^1] <!-- <img src="C/a.png"> -->\n\n[^1]: C/a.png'),
        ("A.canvas", '{"nodes": [{"text": "<img src=\'C/a.png\'>"}]}', '{"nodes": [{"text": "<img src=\'D/a.png\'>"}]}'),
        ("A.canvas", '{"nodes": [{"file": "C/C# notes.md"}]}', '{"nodes": [{"file": "D/C# notes.md"}]}'),
    ],
)  # fmt: skip
def test_paths_outside_the_graph_follow_a_folder(make_vault, name, before, after):
    vault = make_vault({name: before, "C/a.png": "", "C/C# notes.md": "text"})
    vault.run("lint", status=0)

    vault.run("move", "C", "D", status=0)

    assert vault.read(name) == after and not (vault.root / "C").exists()


def test_a_private_note_is_not_moved_out_from_under_its_gitignore(make_vault):
    vault = make_vault({".gitignore": "/Fair/private/\n", "Fair/private/Pay.md": "x", "Fair/Fair.md": "y"}, git=True)
    assert "would not ignore _shelf/Fair/private/Pay.md" in vault.run("close", "Fair", status=2).stderr

    vault.write({".gitignore": "private/\n"})
    vault.run("close", "Fair", status=0)


def test_undo_does_not_break_a_link_that_cannot_be_parsed(make_vault):
    vault = make_vault({"Kiln.md": "text"})
    vault.run("move", "Kiln", "Oven", status=0)
    vault.write({"Old.md": b"caf\xe9 [[Oven]]"})

    assert "Old.md cannot be parsed" in vault.run("undo", status=2).stderr


def test_properties_that_do_not_parse_hold_up_only_what_they_name(make_vault):
    vault = make_vault({"T.md": '---\na: b: c\nup: "[[Home]]"\n---\n', "Home.md": "", "Me.md": "", "窯.md": ""})

    vault.run("move", "Me", "You", status=0)
    vault.run("move", "窯", "かま", status=0)
    assert "T.md cannot be parsed" in vault.run("move", "Home", "Start", status=2).stderr


def test_folders_are_found_in_any_case_or_unicode_form(make_vault):
    vault = make_vault({"Cafe\u0301/B.md": "", "A.md": ""})

    vault.run("move", "A", "café/", status=0)
    assert sorted(vault.files()) == ["Cafe\u0301/A.md", "Cafe\u0301/B.md"]
    vault.run("move", "Café", "Bar", status=0)
    assert sorted(vault.files()) == ["Bar/A.md", "Bar/B.md"]


@pytest.mark.parametrize(
    ("new", "place"), [("Old", "Old/A.md"), ("./B", "Work/B.md"), ("../B", "B.md"), ("./Old", "Work/Old/A.md")]
)
def test_where_a_new_path_starts(make_vault, monkeypatch, new, place):
    vault = make_vault({"Work/A.md": "moved", "Old/X.md": "", "Work/Old/X.md": ""})
    monkeypatch.chdir(vault.root / "Work")

    vault.run("move", "A.md", new, status=0)

    assert vault.read(place) == "moved"


def test_the_owners_folders_stay(make_vault):
    vault = make_vault({"Inbox/A.md": ""})
    (vault.root / "Notes").mkdir()

    vault.run("move", "A", "Notes/New/")
    assert (vault.root / "Inbox").is_dir()
    vault.run("undo")
    assert list((vault.root / "Notes").iterdir()) == []


def test_there_and_back_leaves_the_link_as_it_was(make_vault):
    vault = make_vault({"A.md": "[[Kiln]]", "Kiln.md": ""})

    vault.run("move", "Kiln", "Oven")
    vault.run("move", "Oven", "Kiln")

    assert vault.read("A.md") == "[[Kiln]]"


@pytest.mark.parametrize(
    "since",
    [
        {"Kiln.md": "a namesake"},
        {"A.md": '[[Oven|Kiln]]\n\n\n<a href="Oven.md">\n'},
        {"A.md": "[[Oven|Kiln]]\n\n\n[[Oven]]\n"},
    ],
)
def test_undo_refuses_to_change_what_a_link_opens(make_vault, since):
    vault = make_vault({"A.md": "[[Kiln]]\n\n", "d/Kiln.md": ""})
    vault.run("move", "d/Kiln", "d/Oven")
    vault.write(since)

    assert "instead" in vault.run("undo", status=2).stderr
