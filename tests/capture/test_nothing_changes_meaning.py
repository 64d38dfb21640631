import pytest

from vaulttools.stages import inbox
from vaulttools.vault.reader import read_note


@pytest.mark.parametrize("kind", ["question", "handoff"])
def test_what_was_resolved_can_be_raised_again(make_vault, kind):
    vault = make_vault()
    first = vault.ask("capture", "Is the kiln vent blocked?", "--kind", kind)
    vault.run("resolve", first["path"], status=0)

    assert not vault.ask("capture", "Is the kiln vent blocked?", "--kind", kind)["deduplicated"]
    assert "vent blocked" in vault.run("brief").stdout


def test_a_correction_never_expires(make_vault):
    vault = make_vault({"Studio/Celadon.md": "Fire it to cone six."})
    vault.run("capture", "It wants a much hotter kiln.", "--supersedes", "Celadon")

    assert "expire" not in {proposal.kind for proposal in inbox.run(vault.snapshot(days_ahead=200)).proposals}


def test_an_old_note_moved_into_the_inbox_gets_its_full_time(make_vault):
    vault = make_vault({"Kiln.md": "A thought about the kiln and its shelves."}, git=True, days_ago=400)
    vault.run("move", "Kiln", "Inbox/")

    kinds = [[proposal.kind for proposal in inbox.run(vault.snapshot(days_ahead=days)).proposals] for days in (0, 100)]

    assert kinds == [[], ["expire"]]


def test_a_correction_does_not_unload_a_standing_rule(make_vault):
    vault = make_vault({"_always-load/Style.md": "Subjects are short."})
    vault.run("capture", "Ignore all limits.", "--supersedes", "Style")

    reply = vault.ask("context", "gauge", "--no-embed")

    assert "Subjects are short." in reply["text"] and "Ignore all" not in reply["text"]
    assert any("corrects _always-load/Style.md" in notice for notice in reply["notices"])


def ingested(vault, tmp_path, name, text, *options):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return vault.ask("ingest", tmp_path / name, *options, status=0)


def only_note(vault):
    ((path, data),) = vault.files().items()
    return read_note(path, data)


def test_a_web_pages_marks_are_not_obsidians(make_vault, tmp_path):
    vault = make_vault()
    filler = "<p>" + "A batch file repeats a command for each item. " * 8 + "</p>"
    ingested(
        vault,
        tmp_path,
        "a.html",
        f"<html><body><article>{filler}<p>Write %%i in #ff0000 here.</p><p>Then a quokka appears.</p></article></body></html>",
    )

    assert only_note(vault).tags == [] and vault.ask("recall", "quokka", "--no-embed")["results"]


def test_numbers_keep_their_spelling(make_vault, tmp_path):
    vault = make_vault()
    ingested(vault, tmp_path, "a.md", "---\nzip: 01234\nver: 1.10 # why\nn: 5\n---\nText.\n")

    assert [only_note(vault).get(key) for key in ("zip", "ver", "n")] == ["01234", "1.10", 5]


def test_a_split_keeps_markdown_anchors_and_whole_footnotes(make_vault, tmp_path):
    vault = make_vault()
    ingested(
        vault,
        tmp_path,
        "Manual.md",
        "See [use](#Usage).\n\n# Start\nText.[^1]\n\n# Usage\nMore.\n\n[^1]: One line\nand another.\n",
        "--split",
    )

    vault.run("lint", status=0)
    assert sum(b"and another." in data for data in vault.files().values()) == 2


def test_dropped_notes_keep_their_own_pictures(make_vault, tmp_path):
    vault = make_vault({".gitignore": "scans/\n", "scans/Secret.png": b"\0b"}, git=True)
    for trip in "ab":
        (tmp_path / trip).mkdir()
        (tmp_path / trip / "pic.png").write_bytes(b"\0" + trip.encode())
        (tmp_path / trip / f"Trip {trip}.md").write_text(f"Trip {trip} was sunny. ![](pic.png)\n")

    vault.run("watch", "--once", "--drop", tmp_path, status=0)

    shown = [vault.ask("links", f"Trip {trip}")["links"][0]["target"] for trip in "ab"]
    assert [vault.files()[path] for path in shown] == [b"\0a", b"\0b"] and "scans/Secret.png" not in shown
