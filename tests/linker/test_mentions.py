"""Links in place: which words become links, and which are left alone."""

import unicodedata

import pytest

from vaulttools.stages import linker

SENTENCE = "The shelf was ruined when the ash glaze ran in a hot kiln.\n"
LINK = ("mention", "Shelf.md", "Ash glaze.md")


def apply_links(vault):
    vault.ask("dream", "--only", "linker", "--no-embed")
    vault.ask("apply", "--all")


def test_a_mention_is_linked_in_place_and_reads_the_same(studio):
    vault = studio({"Shelf.md": f"\ufeff---\r\ntags: [kiln]\r\n---\r\nCafé notes.\r\n{SENTENCE[:-1]}\r\n"})
    before = vault.read("Shelf.md")
    (proposal,) = linker.run(vault.snapshot()).proposals
    assert proposal.reason.startswith("Mentions “ash glaze” on line 5")

    apply_links(vault)

    assert vault.read("Shelf.md") == before.replace("ash glaze", "[[Ash glaze|ash glaze]]")


def test_the_spot_that_reads_well_is_the_one_linked(studio):
    vault = studio({"Shelf.md": f"A non-ash glaze is safe in any kiln.\n\n{SENTENCE}"})
    apply_links(vault)
    assert vault.read("Shelf.md").startswith("A non-ash glaze is safe in any kiln.\n\nThe shelf was ruined when the [[")


@pytest.mark.parametrize(
    ("target", "text", "words"),
    [
        ({}, "Both of my ash glazes ran in a hot kiln.", "ash glazes"),
        (
            {"Nuka.md": "---\naliases: [rice straw white]\n---\nA thick milky coat."},
            "Try a thick coat of rice straw white.",
            "rice straw white",
        ),
        (
            {"Crème brûlée.md": "Custard under burnt sugar."},
            unicodedata.normalize("NFD", "Small pots for crème brûlée or custard."),
            unicodedata.normalize("NFD", "crème brûlée"),
        ),
        (
            {"Зольная глазурь.md": "Плотная и матовая, на фарфоре."},
            "На фарфоре чашку покрыли зольной глазурью.",
            "зольной глазурью",
        ),
        (
            {"素焼きの温度.md": "窯をゆっくり八百度まで上げる。"},
            "窯に入れる前に素焼きの温度をゆっくり確かめる。",
            "素焼きの温度",
        ),
        ({"青花瓷的釉料.md": "用钴料在白胎上绘画后烧成。"}, "今天调配了青花瓷的釉料并在白胎上试烧。", "青花瓷的釉料"),
    ],
)
def test_plurals_aliases_accents_and_other_scripts(studio, target, text, words):
    proposals = linker.run(studio({"Shelf.md": text, **target}).snapshot()).proposals
    assert [p.operations[0].words for p in proposals if p.paths[0] == "Shelf.md"] == [words]


@pytest.mark.parametrize(
    "text",
    [
        "The shelf was ruined when the `ash glaze` ran in a hot kiln.",
        "```\nThe ash glaze ran in a hot kiln.\n```",
        "    The ash glaze ran in a hot kiln.",
        "# When the ash glaze ran in a hot kiln",
        "%% The ash glaze ran in a hot kiln. %% Shelves.",
        "See [how the ash glaze ran](https://example.org) in a hot kiln.",
        "See https://example.org/ash-glaze for a hot kiln.",
        "It is $ash glaze$ in a hot kiln.",
        "We met at the Ash Glaze Society by a hot kiln.",
        "A soda-ash glaze ran in a hot kiln.",
        "She said “the ash glaze ran in a hot kiln”.",
        "**Ash glaze:** ran in a hot kiln.",
        "> [!tip] The ash glaze ran in a hot kiln",
        "Sweep up the ash. Glaze goes in a hot kiln.",
        "I was ash glazing by a hot kiln.",
        f"{SENTENCE}\n%% Do not edit anything above this line %%\n",
        f"---\npinned: true\n---\n{SENTENCE}",
        f"---\nstatus: superseded\n---\n{SENTENCE}",
        f"{SENTENCE}See [[Ash glaze]].",
    ],
)
def test_words_that_are_left_alone(studio, proposed, text):
    assert LINK not in proposed(studio({"Shelf.md": text}))


def test_a_common_word_is_no_mention(studio, proposed):
    days = {
        f"Errand {name}.md": f"There was no time for the {name} today.\n"
        for name in ("bank", "post", "vet", "gym", "tip")
    }
    assert proposed(studio({"Time.md": "There is never enough time today.\n", **days})) == []


def test_a_name_that_two_notes_bear_is_not_guessed(studio, proposed):
    vault = studio({"Shelf.md": SENTENCE, "Books/Ash glaze.md": "A book about a hot kiln.\n"})
    assert proposed(vault) == []


@pytest.mark.parametrize("place", ["Templates/Shelf.md", "_archive/Shelf.md", "_shelf/Shelf.md"])
def test_notes_out_of_view_get_no_links(studio, proposed, place):
    assert proposed(studio({place: SENTENCE})) == []


def test_a_git_ignored_note_reaches_no_proposal(studio, proposed):
    assert proposed(studio({"Shelf.md": SENTENCE}, git=True)) == [LINK]
    assert proposed(studio({"Shelf.md": SENTENCE, ".gitignore": "Ash*\n"}, git=True)) == []


def test_a_new_note_gets_links_from_the_notes_that_mention_it(studio):
    vault = studio({"Shelf.md": SENTENCE, "Cracks.md": "A hurried bisque firing leaves water and carbon behind.\n"})
    assert [p.paths for p in linker.propose_for(vault.snapshot(), ["Ash glaze.md", "Gone.md"])] == [[*LINK[1:]]]


def test_words_inside_a_longer_name_are_not_the_shorter_one(studio):
    text = "My ash glaze test log is by the hot kiln.\n\nSadly the ash glaze ran in a hot kiln.\n"
    vault = studio({"Ash glaze test log.md": text})
    (proposal,) = linker.run(vault.snapshot()).proposals
    assert proposal.reason.startswith("Mentions “ash glaze” on line 3")
