import random

import pytest

from vaulttools.proposals.proposal import Fold
from vaulttools.stages.dedup import merge_proposal


@pytest.fixture
def merged(make_vault):
    """merged(files) merges the first into the second, and gives their new texts and the reason."""

    def merge(files):
        copy, keep, *_ = files
        snapshot = make_vault(files).snapshot()
        proposal = merge_proposal(snapshot, copy, keep)
        fold = Fold(snapshot.vault, [proposal])
        assert fold.skipped == []
        return fold.draft.read(copy).decode(), fold.draft.read(keep).decode(), proposal.reason

    return merge


def test_the_copy_is_marked_and_the_kept_note_untouched(merged):
    assert merged({"Kiln 1.md": "Hot.\r\n", "Kiln.md": "Hot.\n"}) == (
        "---\r\nstatus: superseded\r\nsuperseded_by: Kiln.md\r\n---\r\nHot.\r\n",
        "Hot.\n",
        "They have the same text.",
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("status: reading\n", "status: reading\n"),
        ("status: active\n", "status: active\n"),
        ("status: active\nfingerprint: ab\n", "status: superseded\nfingerprint: ab\n"),
    ],
)
def test_only_a_memory_has_its_status_replaced(merged, before, after):
    copy, keep, _ = merged({"Kiln 1.md": f"---\n{before}---\nHot.\n", "Kiln.md": "Hot.\n"})
    assert (copy, keep) == (f"---\n{after}superseded_by: Kiln.md\n---\nHot.\n", "Hot.\n")


def test_properties_are_carried_over_or_shown(merged):
    properties = (
        "tags: [Clay, fire]\naliases: [Furnace]\ncone: 6\nmaker: Bo\nfuel: [gas, wood]\nsize: {h: 2}\npublish: true"
    )
    files = {
        "Oven.md": f"---\n{properties}\n---\nHot.\n",
        "Kiln.md": "---\ntags: [clay]\nmaker: Ada\nfuel: [gas]\n---\nHot.\n",
    }
    _, keep, reason = merged(files)
    assert keep == (
        "---\ntags: [clay, fire]\nmaker: Ada\nfuel: [gas, wood]\naliases:\n  - Furnace\n  - Oven\ncone: 6\n---\nHot.\n"
    )
    assert reason.endswith("staying there: maker: Bo; size: {'h': 2}; publish: True.")


def test_new_text_comes_with_its_heading_and_code_stays_whole(merged):
    start = "Intro.\n\n## Tools\n\n- Tongs\n"
    code = "```sh\nfire --slow\n\n# then\n- cool\n```"
    copy = f"# Kiln 1\n\n{start}- Gloves\n- Cones\n  - Six\n\n{code}\n"
    new = f"- Gloves\n- Cones\n  - Six\n\n{code}\n"
    keep = f"# Kiln\n\n{start}"
    assert merged({"Kiln 1.md": copy, "Kiln.md": keep})[1] == f"{keep}\n{new}"
    keep += "\n## Sources\n"
    assert merged({"Kiln 1.md": copy, "Kiln.md": keep})[1] == f"{keep}\n## Tools\n\n{new}"


def test_a_slight_change_is_quoted_and_not_repeated(merged):
    files = {
        "Kiln 1.md": "Let it cool overnihgt before opening.\n",
        "Kiln.md": "Let it cool overnight before opening.\n",
    }
    _, keep, reason = merged(files)
    assert keep == files["Kiln.md"]
    assert "Kiln 1 has “Let it cool overnihgt before opening.” where Kiln has “Let it cool overnight before" in reason


def test_rewrapped_text_is_not_new(merged):
    files = {
        "Kiln 1.md": "Let it cool\novernight. Then open it.\n",
        "Kiln.md": "Let it cool overnight. Then\nopen it. Smile.\n",
    }
    assert merged(files)[1:] == (files["Kiln.md"], "Kiln has all the text of Kiln 1.")


def test_carried_links_open_the_same_files(merged):
    files = {"A/Kiln.md": "Hot.\n\n![](./photo.jpg)\n", "B/Kiln.md": "Hot.\n", "A/photo.jpg": "", "B/photo.jpg": ""}
    assert merged(files)[1] == "Hot.\n\n![](../A/photo.jpg)\n"


def test_carried_footnotes_and_block_ids_take_over_nothing(merged):
    keep = "Fire it slowly.[^1] ^rule\n\n[^1]: From the manual.\n"
    copy = "Wear thick gloves at all times.[^1] ^rule\n\n[^1]: Learnt the hard way, twice.\n"
    assert merged({"Kiln 1.md": copy, "Kiln.md": keep})[1] == (
        f"{keep}\nWear thick gloves at all times.[^1-copy]\n\n[^1-copy]: Learnt the hard way, twice.\n"
    )


@pytest.mark.parametrize("seed", range(40))
def test_no_word_of_the_copy_is_hidden(merged, prose, seed):
    chance = random.Random(seed)
    shapes = [
        "{}",
        "- {}",
        "> {}",
        "## {}",
        "```\n{}\n\nx\n```",
        "%% {}\n\ny %%",
        "| {} |\n| - |",
        "1. {}\n\n   z",
        "$$\n{}\n$$",
    ]
    blocks = [chance.choice(shapes).format(line) for line in prose(seed, 8).replace(". ", ".\n").split("\n") if line]
    keep, copy = ("\n\n".join(block for block in blocks if chance.random() < 0.8) + "\n" for _ in range(2))
    for number, word in enumerate(chance.sample([word for word in copy.split() if len(word) == 6], seed % 6)):
        copy = copy.replace(word, f"changed{number}")
    _, after, reason = merged({"Kiln 1.md": copy.replace("\n", chance.choice(["\n", "\r\n"])), "Kiln.md": keep})
    assert after.startswith(keep)
    assert [word for word in copy.split() if word not in after and word not in reason] == []


def test_a_merge_goes_through_dream_apply_and_undo(make_vault, prose):
    vault = make_vault({"Kiln.md": prose(1), "Kiln 1.md": prose(1) + "\nMind the door.\n"}, git=True)
    before = vault.files()
    (proposal,) = vault.ask("dream", "--no-embed", "--only", "dedup")["proposals"]
    assert (proposal["kind"], proposal["paths"], vault.files()) == ("merge", ["Kiln 1.md", "Kiln.md"], before)
    vault.run("apply", proposal["id"])
    assert vault.read("Kiln.md") == prose(1) + "\nMind the door.\n"
    assert vault.ask("twins") == {"groups": []}
    vault.run("undo")
    assert vault.files() == before
    vault.run("reject", proposal["id"])
    assert vault.ask("twins") == {"groups": []}


def test_a_merge_is_skipped_if_the_copy_has_since_been_edited(make_vault, prose):
    vault = make_vault({"Kiln.md": prose(1), "Kiln 1.md": prose(1)})
    vault.run("dream", "--no-embed", "--only", "dedup")
    vault.write({"Kiln 1.md": prose(1) + "\nNew.\n"})
    assert [skipped["reason"] for skipped in vault.ask("apply", "--all")["skipped"]] == [
        "Kiln 1.md has been edited since"
    ]


def test_merging_by_hand(make_vault):
    vault = make_vault({"Oven.md": "Bakes bread.\n", "Kiln.md": "Fires pots.\n"})
    before = vault.files()
    assert "+Bakes bread." in vault.run("merge", "Oven", "Kiln", "--dry-run").stdout
    assert vault.files() == before
    vault.run("merge", "Oven", "Kiln", status=0)
    assert vault.read("Kiln.md") == "---\naliases:\n  - Oven\n---\nFires pots.\n\nBakes bread.\n"
    assert "Oven.md is already superseded by Kiln.md" in vault.run("merge", "Kiln", "Oven", status=2).stderr
    vault.run("undo")
    assert vault.files() == before


@pytest.mark.parametrize(
    ("copy", "message"),
    [
        ("Kiln", "cannot be merged into itself"),
        ("Nothing", "no note named 'Nothing'"),
        ("photo.jpg", "photo.jpg is not a note"),
        ("Broken", "properties of Broken.md do not parse"),
        ("Pinned", "it is pinned"),
        ("Secret", "would put private text into git"),
    ],
)
def test_a_merge_that_cannot_be_done_changes_nothing(make_vault, copy, message):
    files = {"Kiln.md": "Hot.\n", "photo.jpg": "", "Broken.md": "---\na: [\n---\n", ".gitignore": "Secret.md\n"}
    vault = make_vault(files | {"Pinned.md": "---\npinned: true\n---\nMore.\n", "Secret.md": "Hush.\n"}, git=True)
    before = vault.files()
    assert message in vault.run("merge", copy, "Kiln", status=2).stderr
    assert vault.files() == before


def test_listing_twins(make_vault, prose):
    vault = make_vault({"Kiln.md": prose(1), "Kiln 1.md": prose(1), "Clay.md": prose(2), "Mud.md": prose(2) + prose(3)})
    assert "  Kiln.md\n    = Kiln 1.md\n" in vault.run("twins", status=0).stdout
    assert [group["keep"] for group in vault.ask("twins", "Clay")["groups"]] == ["Mud.md"]
    assert [group["keep"] for group in vault.ask("twins", "--tier", "identical")["groups"]] == ["Kiln.md"]
    assert "the nearest is 'overlap'" in vault.run("twins", "--tier", "overlaps", status=2).stderr
