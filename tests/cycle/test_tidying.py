import time

import pytest

from vaulttools import journal
from vaulttools.stages import tidying

MEMORY = "---\nkind: fact\nstatus: active\ncreated: 2015-01-01\n---\ntext"


def moves(vault, **when):
    return {
        old: new for proposal in tidying.run(vault.snapshot(**when)).proposals for old, new in proposal.moves.items()
    }


@pytest.mark.parametrize(
    ("files", "days", "expected"),
    [
        ({"Plans/A.md": "x"}, 400, {"Plans/A.md": "_shelf/Plans/A.md"}),
        ({"A.md": "#scratch"}, 400, {"A.md": "_shelf/A.md"}),
        ({"Plans/A.md": "x"}, 300, {}),
        ({"Essay.md": "Age alone does not make a note cruft."}, 4000, {}),
        ({"Plans/A.md": "x", "B.md": "[[A]]"}, 400, {}),
        ({"Plans/2020-01-01.md": "x", "Plans/2020-W03.md": "x"}, 400, {}),
        ({"Plans/A.md": "#decision", "Plans/B.md": "---\nheat_pin: true\n---\n"}, 400, {}),
        ({"facts/A.md": MEMORY}, 1900, {"facts/A.md": "_archive/facts/A.md"}),
        ({"facts/A.md": MEMORY.replace("kind: fact", "kind: fact\nlifecycle_tier: durable")}, 1900, {}),
        ({"Projects/X/X.md": "---\nStatus: Done\n---\n", "Projects/X/a.png": ""}, 40, {"Projects/X/X.md": "_shelf/Projects/X/X.md", "Projects/X/a.png": "_shelf/Projects/X/a.png"}),
        ({"Projects/X.md": "---\nstatus: done\n---\n"}, 5, {}),
        ({"Projects/House/House.md": "[[Tiles]]", "Projects/House/Tiles.md": "---\nstatus: done\n---\n"}, 400, {}),
        ({"Books/X.md": "---\nstatus: done\n---\n"}, 400, {}),
    ],
)  # fmt: skip
def test_what_is_put_away(make_vault, files, days, expected):
    assert moves(make_vault(files, days_ago=days)) == expected


def test_a_memory_gets_notice_at_four_and_a_half_years(make_vault):
    result = tidying.run(make_vault({"A.md": MEMORY}, days_ago=1700).snapshot())

    assert (result.proposals, [item.paths for item in result.attention]) == ([], [["A.md"]])


@pytest.mark.parametrize("use", ["edit", "recall"])
def test_a_shelved_note_that_is_used_again_comes_back(make_vault, use):
    vault = make_vault({"A.md": "text"}, git=True, days_ago=2)
    vault.run("close", "A")
    vault.commit()
    assert moves(vault) == {}

    if use == "edit":
        vault.write({"_shelf/A.md": "more text"}, days_ago=-1)
    else:
        journal.append(vault.root, [journal.Used([journal.note_key("_shelf/A.md")], time=time.time() + 9)])

    assert moves(vault, days_ahead=2) == {"_shelf/A.md": "A.md"}


@pytest.mark.parametrize("since", [{"Plans/A.md": "edited"}, {"B.md": "[[A]]"}])
def test_a_note_that_is_in_use_again_is_not_shelved(make_vault, since):
    vault = make_vault({"Plans/A.md": "x"}, days_ago=400)
    assert vault.ask("dream", "--no-embed")["proposals"]
    vault.write(since)

    assert vault.ask("apply", "--all", status=1)["applied"] == []


def test_a_restored_note_is_not_shelved_again(make_vault):
    vault = make_vault({"_shelf/Plans/A.md": "x"}, days_ago=400)

    vault.run("restore", "A", status=0)

    assert moves(vault) == {}
