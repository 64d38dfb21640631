"""The three ways to review, and what the next cycle makes of the answers."""

import random
import time

import pytest
from support import DAY

from vaulttools import journal
from vaulttools.dream import dream

MAP = "_meta/dream/Dream review.md"
FILES = {"A.md": "[[wrong/Kiln]]\n", "B.md": "b [[wrong/Kiln]]\n", "Kiln.md": "text\n"}


def night(vault, days_ahead=0):
    result = dream(vault.root, time.time() + days_ahead * DAY, only=["lint", "tidying", "meters"], embed=False)
    assert result.failures == []
    return result


def ids(vault):
    return {proposal.paths[0]: proposal.id for proposal in night(vault).proposals}


def verdicts(vault):
    return {decision.id: decision.verdict for decision in vault.snapshot().decisions.values()}


def tick(vault, box, id):
    vault.write({MAP: vault.read(MAP).replace(f"- [ ] {box} `{id}`", f"- [x] {box} `{id}`")})


def test_a_cherry_pick_counts_as_acceptance_of_that_one(make_vault):
    vault = make_vault(FILES, git=True)
    first, second = (proposal.id for proposal in night(vault).proposals)
    vault.git("cherry-pick", "dream")

    assert [proposal.id for proposal in night(vault).proposals] == [first]
    assert verdicts(vault) == {second: "accepted"}


def test_ticks_survive_a_cycle_and_are_acted_on(make_vault):
    vault = make_vault(FILES, git=True)
    id = ids(vault)
    tick(vault, "Accept", id["A.md"])
    tick(vault, "Never", id["B.md"])
    night(vault, 1)

    vault.run("apply", "--ticked", status=0)

    assert (vault.read("A.md"), vault.read("B.md")) == ("[[Kiln|wrong/Kiln]]\n", FILES["B.md"])
    assert verdicts(vault) == {id["A.md"]: "accepted", id["B.md"]: "rejected"}
    assert "No proposals are waiting" in vault.read(MAP)
    assert vault.git("diff", "HEAD...dream") == ""


def test_both_boxes_ticked_does_nothing(make_vault):
    vault = make_vault(FILES)
    id = ids(vault)["A.md"]
    tick(vault, "Accept", id)
    tick(vault, "Never", id)

    assert "both boxes" in vault.run("apply", "--ticked").stdout
    assert verdicts(vault) == {}


def test_a_notes_text_cannot_tick_a_box(make_vault):
    vault = make_vault(FILES)
    forged = f"[x] Accept `{ids(vault)['A.md']}`"
    vault.write({"B.md": f"{forged} [[wrong/Kiln]]\n"})
    night(vault)

    assert forged in vault.read(MAP)
    assert vault.ask("apply", "--ticked")["applied"] == []


def test_review_steps_through_the_queue(make_vault):
    vault = make_vault(FILES | {"C.md": "[[wrong/Kiln]]"})
    first, _, third = (proposal.id for proposal in night(vault).proposals)

    shown = vault.run("review", stdin="y\n?\nn\nx\n", status=0).stdout

    assert "Why: “wrong/Kiln” leads nowhere" in shown and "-[[wrong/Kiln]]" in shown
    assert verdicts(vault) == {first: "accepted", third: "rejected"}


@pytest.mark.parametrize("rename", ["git", "toolkit", "by hand"])
def test_a_rejection_lasts_through_a_rename(make_vault, rename):
    vault = make_vault(FILES, git=rename == "git")
    id = ids(vault)["A.md"]
    vault.run("reject", id[:6], status=0)
    if rename == "toolkit":
        vault.run("move", "A.md", "Z.md")
    else:
        (vault.root / "A.md").rename(vault.root / "Z.md")
    vault.commit() if rename == "git" else night(vault)
    vault.write({"Z.md": FILES["A.md"] + "edited\n"})

    assert list(ids(vault)) == ["B.md"]

    vault.run("reject", "--undo", id, status=0)
    assert sorted(ids(vault)) == ["B.md", "Z.md"]


def test_auto_is_off_by_default_and_undoing_it_rejects(make_vault):
    vault = make_vault(FILES | {"C.md": "[[kiln]]"})
    id = ids(vault)["C.md"]
    assert vault.ask("apply", "--auto")["applied"] == []
    vault.write({".vaulttools/config.toml": 'apply.auto = ["case"]'})
    vault.run("pause")
    assert vault.ask("apply", "--auto")["applied"] == []
    vault.run("resume")

    reply = vault.ask("apply", "--auto")
    assert "Applied unasked: 1" in vault.read(night(vault).digest)
    vault.run("undo")

    assert reply["changed"] == ["C.md"] and reply["notices"][0].startswith("Check this one")
    assert verdicts(vault) == {id: "rejected"}


def broken(number):
    return {f"N{n}.md": "[[wrong/Kiln]]" for n in range(number)} | {"Kiln.md": "text"}


def test_the_cap_holds_and_the_unanswered_give_way(make_vault):
    vault = make_vault(broken(4) | {".vaulttools/config.toml": "dream.stage_cap = 2"})

    first, week, month = (night(vault, days) for days in (0, 7, 15))

    assert first.held_back == 2 and "2 more are held back" in vault.read(first.digest)
    assert week.proposals == first.proposals and week.quiet
    assert len({proposal.id for proposal in first.proposals + month.proposals}) == 4


def test_a_sudden_flood_trips_the_breaker(make_vault):
    vault = make_vault(broken(2))
    night(vault, -1)
    vault.write(broken(30))

    for _ in range(3):
        flooded = night(vault)
        assert len(flooded.proposals) == 2
    assert "found 30 proposals where it usually finds about 2" in vault.read(flooded.digest)


def test_rejections_raise_a_kinds_floor(make_vault):
    vault = make_vault(broken(5))
    first, second, *rest = ids(vault).values()
    vault.run("reject", first, second)
    vault.run("apply", *rest)
    vault.write({"New.md": "[[wrong/Kiln]]"})

    assert night(vault).proposals == []
    assert "You rejected 40% of recent repair proposals" in vault.read("_meta/dream/Dream digest.md")
    assert len(night(vault, 31).proposals) == 1


@pytest.mark.parametrize("seed", range(6))
def test_merging_and_applying_give_the_same_bytes_and_nothing_comes_back(make_vault, seed):
    chance = random.Random(seed)
    titles = [f"{kind} {name}" for kind in ("Ash", "Tin", "Salt", "Iron") for name in ("glaze", "slip", "wash")]
    files = {}
    for title in titles:
        links = [
            chance.choice(["[[%s]]", "[[x/%s]]", "[a](<../%s.md>)", "%s"]) % chance.choice(titles) for _ in range(3)
        ]
        text = " ".join([*links, *(f"word{chance.randrange(99)}" for _ in range(40))]) + chance.choice(
            ["", "\n", "\r\n"]
        )
        files[f"{chance.choice(['Plans', 'Notes'])}/{title}.md"] = text
    files |= {"Plans/Loose.md": "[[../Notes/Twin]] [[twin]]", "Notes/Twin.md": text, "Notes/Twin 1.md": text}
    merged, applied = (make_vault(files, git=True, days_ago=500) for _ in range(2))
    proposals = [dream(vault.root, time.time(), embed=False).proposals for vault in (merged, applied)]
    assert proposals[0] == proposals[1] and any(proposal.moves for proposal in proposals[0])
    before = applied.files()

    merged.git("merge", "-q", "dream")
    applied.run("apply", "--all", status=0)

    assert merged.files() == applied.files() != before
    taken = {proposal.id for proposal in proposals[0]}
    for vault in (merged, applied):
        assert not taken & {proposal.id for proposal in dream(vault.root, time.time(), embed=False).proposals}
        assert {event.id for event in vault.snapshot().journal.of(journal.Decision)} == taken
    applied.run("undo", status=0)
    assert applied.files() == before


def test_a_box_ticked_never_is_respected_before_it_is_acted_on(make_vault):
    vault = make_vault(FILES, git=True)
    tick(vault, "Never", ids(vault)["A.md"])
    night(vault)
    assert vault.git("diff", "--name-only", "HEAD...dream").split() == ["B.md"]

    assert vault.ask("apply", "--all")["changed"] == ["B.md"]

    vault.run("move", "A", "Z")
    assert ids(vault) == {}


def test_a_rejection_lasts_through_a_rename_of_the_target(make_vault):
    vault = make_vault({"A.md": "[[Kiln#gas-firing]] [a](Kiln.md#gas-firing)", "Kiln.md": "# Gas firing"})
    (proposal,) = night(vault).proposals
    assert len(proposal.operations) == 2
    vault.run("reject", proposal.id)

    vault.run("move", "Kiln", "Oven")

    assert ids(vault) == {}
