import time

import pytest
from support import with_properties

from vaulttools.stages import upkeep
from vaulttools.vault.dates import DAY, day_of


def memory(kind, days_old=0, text="The pump hums at night.", **properties):
    lines = {"kind": kind, "status": "active", "created": day_of(time.time() - days_old * DAY)} | properties
    return with_properties(lines, f"{text}\n")


def proposed(vault, days_ahead=0):
    return [(p.kind, *p.paths) for p in upkeep.run(vault.snapshot(days_ahead=days_ahead)).proposals]


def dream_and_apply(vault):
    vault.run("dream", "--no-embed", "--only", "upkeep", status=0)
    vault.run("apply", "--all", status=0)


def test_only_an_old_unconfirmed_hunch_expires(make_vault):
    vault = make_vault(
        {
            "Old.md": memory("Speculative", 32),
            "New.md": memory("speculative", 28),
            "Confirmed.md": memory("speculative", 32, confirmed="true"),
            "Pinned.md": memory("speculative", 32, heat_pin="true"),
            "Novel.md": "---\ntype: speculative\ncreated: 2020-01-01\n---\nA book of that genre.\n",
        }
    )

    assert proposed(vault) == [("expire", "Old.md")]


def test_confirming_a_hunch_is_undoable(make_vault):
    vault = make_vault({"Hum.md": memory("speculative", 40)})
    before = vault.files()

    vault.run("resolve", "Hum", status=0)
    assert vault.read("Hum.md") == memory("speculative", 40, confirmed=day_of(time.time()))
    assert proposed(vault) == []

    vault.run("undo", status=0)
    assert vault.files() == before


def test_confirming_a_hunch_withdraws_the_expiry_that_was_waiting(make_vault):
    vault = make_vault({"Hum.md": memory("speculative", 40)})
    vault.run("dream", "--no-embed", "--only", "upkeep")

    vault.run("resolve", "Hum", status=0)

    assert vault.ask("apply", "--all")["applied"] == []


def test_confirming_an_expired_hunch_brings_it_back(make_vault):
    vault = make_vault({"Shed/Hum.md": memory("speculative", 40)})
    dream_and_apply(vault)
    assert vault.read("_archive/Shed/Hum.md") == memory("speculative", 40, status="expired")

    vault.run("resolve", "Hum", status=0)

    assert vault.files() == {"Shed/Hum.md": memory("speculative", 40, confirmed=day_of(time.time())).encode()}


def test_resolving_a_question_keeps_the_owners_status_and_adds_the_answer(make_vault):
    vault = make_vault({"Why.md": "---\r\nkind: question\r\nstatus: nagging\r\n---\r\nWhy?\r\n"})

    vault.run("resolve", "why", "--answer", "A loose bracket.", status=0)

    properties = f"kind: question\r\nstatus: nagging\r\nresolved: {day_of(time.time())}\r\n"
    assert vault.read("Why.md") == f"---\r\n{properties}---\r\nWhy?\r\n\r\n**Answer:** A loose bracket.\r\n"
    assert "Why.md is not open" in vault.run("resolve", "Why", status=2).stderr


def test_earlier_handoffs_expire_and_the_latest_stays(make_vault):
    vault = make_vault({"A.md": memory("handoff", 3), "B.md": memory("handoff", 1), "C.md": memory("handoff", 2)})

    assert proposed(vault) == []
    assert proposed(vault, days_ahead=31) == [("expire", "C.md"), ("expire", "A.md")]


@pytest.mark.parametrize(
    ("helped", "failed", "is_failing"), [(0, 2, False), (0, 3, True), (1, 2, True), (2, 3, False), (2, 4, True)]
)
def test_failing_takes_three_uses_and_under_two_fifths_success(helped, failed, is_failing):
    assert upkeep.Record(helped, failed).is_failing == is_failing


def test_a_failing_procedure_is_quarantined_through_a_rename_and_can_be_released(make_vault):
    vault = make_vault({"Prime.md": memory("procedure")})
    vault.run("feedback", "Prime", "--helped", status=0)
    vault.run("feedback", "Prime.md", "--failed", status=0)
    vault.run("move", "Prime", "Prime the pump", status=0)
    assert proposed(vault) == []

    assert vault.ask("feedback", "Prime the pump", "--failed") == {
        "path": "Prime the pump.md",
        "helped": 1,
        "failed": 2,
    }
    assert vault.read("Prime the pump.md") == memory("procedure")
    dream_and_apply(vault)
    assert vault.read("Prime the pump.md") == memory("procedure", status="quarantined")

    vault.run("resolve", "Prime the pump", status=0)
    assert vault.read("Prime the pump.md") == memory("procedure")
    assert vault.ask("dream", "--no-embed", "--only", "upkeep")["proposals"] == []


def test_a_failing_note_with_the_owners_status_is_only_pointed_out(make_vault):
    vault = make_vault({"Own.md": "---\ntype: procedure\nstatus: draft\n---\nKick it.\n", "Fact.md": memory("fact")})
    for name in ("Own", "Fact") * 3:
        vault.run("feedback", name, "--failed", status=0)

    result = upkeep.run(vault.snapshot())

    assert result.proposals == []
    assert [(item.section, item.paths) for item in result.attention] == [("Needs your eye", ["Own.md"])]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("feedback", "Fact"), "one of --helped and --failed"),
        (("feedback", "Fact", "--helped", "--failed"), "one of --helped and --failed"),
        (("feedback", "Gone", "--helped"), "no note named 'Gone'"),
        (("feedback", "pump.png", "--helped"), "pump.png is not a note"),
        (("resolve", "Fact"), "Fact.md is not a question"),
        (("resolve", "pump.png"), "pump.png is not a question"),
    ],
)
def test_mistakes_are_named(make_vault, arguments, cause):
    vault = make_vault({"Fact.md": memory("fact"), "pump.png": b""})

    assert cause in vault.run(*arguments, status=2).stderr


@pytest.mark.parametrize("kind", ["question", "handoff"])
def test_what_was_resolved_can_be_raised_again(make_vault, kind):
    vault = make_vault()
    first = vault.ask("capture", "Is the kiln vent blocked?", "--kind", kind)
    vault.run("resolve", first["path"], status=0)

    assert not vault.ask("capture", "Is the kiln vent blocked?", "--kind", kind)["deduplicated"]
    assert "vent blocked" in vault.run("brief").stdout
