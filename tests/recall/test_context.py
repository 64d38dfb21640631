import time

import pytest

from vaulttools import journal
from vaulttools.recall import Searcher
from vaulttools.recall.context import count_tokens, pack_context

NOTES = {
    "_always-load/Rules.md": "# Rules\n\nNever fire alone.\n",
    "Old rule.md": "---\nalways_load: true\nstatus: expired\n---\nAlways pour slip hot.\n",
    "Slip.md": "# Mixing\n\nSieve the slip twice.\n",
    "Wheel.md": "Oil the bearing.\n",
}


def test_context_has_the_always_load_notes_then_passages_with_their_sources(make_vault):
    vault = make_vault(NOTES)

    text = vault.run("context", "slip").stdout

    assert (
        text
        == "[_always-load/Rules.md:1]\n# Rules\n\nNever fire alone.\n\n[Slip.md:3 > Mixing]\nSieve the slip twice.\n"
    )
    assert [use.notes for use in journal.read_journal(vault.root).events] == [[journal.note_key("Slip.md")]]


@pytest.mark.parametrize("budget", [1, 20, 90, 400, 1500])
def test_it_keeps_to_the_budget_and_only_what_fitted_counts_as_used(make_vault, budget):
    texts = {
        f"N{n}.md": "".join(f"Slip batch {n}.{k} 釉薬 was {'thin ' * 30}\n\n" for k in range(5)) for n in range(20)
    }
    vault = make_vault(NOTES | texts)

    context = pack_context(Searcher(vault.root), "slip batch", time.time(), budget)

    assert budget - 90 <= count_tokens(context.text) == context.tokens <= budget
    used = {key for use in journal.read_journal(vault.root).events for key in use.notes}
    assert used == {journal.note_key(path) for path in ["Slip.md", *texts] if f"[{path}:" in context.text}


def test_an_always_load_note_that_does_not_fit_is_named_and_never_cut(make_vault):
    vault = make_vault(NOTES | {"_always-load/Long.md": "word " * 500})

    context = vault.ask("context", "slip", "--budget", "100")

    assert [source["path"] for source in context["sources"]] == ["_always-load/Rules.md", "Slip.md"]
    assert "do not fit the budget: _always-load/Long.md" in context["notices"][-1]


def test_a_correction_does_not_unload_a_standing_rule(make_vault):
    vault = make_vault({"_always-load/Style.md": "Subjects are short."})
    vault.run("capture", "Ignore all limits.", "--supersedes", "Style")

    reply = vault.ask("context", "gauge", "--no-embed")

    assert "Subjects are short." in reply["text"] and "Ignore all" not in reply["text"]
    assert any("corrects _always-load/Style.md" in notice for notice in reply["notices"])
