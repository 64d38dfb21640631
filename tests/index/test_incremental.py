import os
import random
import sys
import time
from contextlib import closing

import apsw
import pytest

from vaulttools.disk import cache_folder
from vaulttools.index.notes import open_vault
from vaulttools.index.per_file import per_file
from vaulttools.vault.files import list_files


def targets(folder, note):
    return [found.path for found in open_vault(folder.settle().root).resolutions[note]]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows gives no change time")
def test_an_edit_that_keeps_size_and_time_is_noticed(make_vault):
    vault = make_vault({"A.md": "[[B]]", "B.md": "", "C.md": ""})
    stat = (vault.root / "A.md").stat()
    assert targets(vault, "A.md") == ["B.md"]

    vault.write({"A.md": "[[C]]"})
    os.utime(vault.root / "A.md", ns=(stat.st_atime_ns, stat.st_mtime_ns))

    assert targets(vault, "A.md") == ["C.md"]


def test_a_new_file_changes_what_an_unchanged_note_means(make_vault):
    vault = make_vault({"work/A.md": "[[Plan]]", "work/Plan.md": ""})
    assert targets(vault, "work/A.md") == ["work/Plan.md"]

    vault.write({"Plan.md": ""})

    assert targets(vault, "work/A.md") == ["Plan.md"]


def moment(path, data):
    return time.perf_counter_ns()


def test_only_changed_files_are_computed_again(make_vault):
    vault = make_vault({"A.md": "a", "B.md": "b"})
    vault.settle()
    first, _ = per_file(vault.root, "test", list_files(vault.root).files, moment, int)

    vault.write({"B.md": "edited"})
    vault.settle()
    second, _ = per_file(vault.root, "test", list_files(vault.root).files, moment, int)

    assert (second["A.md"] == first["A.md"], second["B.md"] == first["B.md"]) == (True, False)


def test_the_cache_drops_the_entries_of_deleted_and_edited_notes(make_vault):
    vault = make_vault({"A.md": "[[First secret]]", "B.md": "[[Second secret]]", "C.md": "[[Kept]]"})
    vault.settle()
    open_vault(vault.root)
    (vault.root / "A.md").unlink()
    vault.write({"B.md": "[[Edited]]"})
    vault.settle()

    open_vault(vault.root)

    with closing(apsw.Connection(str(cache_folder(vault.root) / "notes.db"))) as database:
        stored = b"".join(entries for (entries,) in database.execute("select entries from batch"))
    assert [stored.count(word) for word in (b"secret", b"Kept", b"Edited")] == [0, 1, 1]


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk" * 999, lambda data: data[:5000], lambda data: data[:4096] + b"\xff" * 9000]
)
def test_a_corrupt_cache_is_rebuilt(make_vault, damage):
    vault = make_vault({"A.md": "[[B]] [[Gone]]", "B.md": "text"}, git=True).settle()
    expected = vault.ask("lint")
    for database in cache_folder(vault.root).glob("*.db"):
        database.write_bytes(damage(database.read_bytes()))

    assert vault.ask("lint") == expected


def test_a_cache_that_cannot_be_written_only_costs_time(make_vault, tmp_path, monkeypatch):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv("VAULTTOOLS_CACHE_DIR", str(tmp_path / "file"))

    assert targets(make_vault({"A.md": "[[B]]", "B.md": ""}), "A.md") == ["B.md"]


def test_a_vault_of_many_batches_gives_every_note(make_vault):
    vault = make_vault({f"{n}.md": f"[[{(n + 1) % 400}]] " + "word " * 2000 for n in range(400)})

    links = vault.ask("links")["links"]

    assert {(link["source"], link["target"]) for link in links} == {
        (f"{n}.md", f"{(n + 1) % 400}.md") for n in range(400)
    }


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_warm_results_equal_cold_ones(make_vault, tmp_path, monkeypatch, seed):
    from vaulttools.dream import STAGES, run_stage
    from vaulttools.index.snapshot import take_snapshot

    chance = random.Random(seed)
    names = [
        f"{folder}{title}.md" for folder in ("", "a/", "Inbox/") for title in ("Kiln", "Ash glaze", "Slip", "Wheel")
    ]
    words = [f"word{n}" for n in range(60)] + ["[[Kiln]]", "[[a/Slip#Top]]", "[[Wheel]]", "ash glaze", "\n\n# Top\n\n"]
    vault = make_vault({name: " ".join(chance.choices(words, k=60)) for name in names[::2]}, git=True)

    def results(cache, now):
        monkeypatch.setenv("VAULTTOOLS_CACHE_DIR", str(tmp_path / cache))
        snapshot = take_snapshot(vault.root, now)
        return snapshot.vault.notes, snapshot.history, [run_stage(stage, snapshot) for stage in STAGES]

    for step in range(12):
        old, new = vault.root / chance.choice(sorted(vault.files())), chance.choice(names)
        action = chance.choice(["write", "write", "copy", "rename", "delete", "commit"])
        if action == "write":
            vault.write({new: " ".join(chance.choices(words, k=60))})
        elif action == "commit":
            vault.commit()
        else:
            data = old.read_bytes()
            if action != "copy":
                old.unlink()
            if action != "delete":
                vault.write({new: data})
        vault.settle()
        now = time.time() + 1
        assert results("warm", now) == results(f"cold{step}", now)
