import os
from pathlib import Path

from vaulttools.journal import Cycle, read_journal


def backfill(vault, *names):
    return [tuple(each["meters"][name] for name in names) for each in vault.ask("meters", "--backfill")["backfilled"]]


def test_the_past_is_measured_once_and_nothing_else_is_touched(make_vault):
    vault = make_vault({"Kiln.md": "[[Glaze]] ![[gone.png]]", "Clay/Stoneware.md": "Dense."}, git=True, days_ago=100)
    vault.write({"Glaze.md": "[[Kiln]]", "gone.png": b"\x89PNG"})
    vault.commit(days_ago=50)
    vault.git("rm", "-rq", "Clay")
    vault.write({"Clay": "A file where a folder was."})
    vault.commit(days_ago=10)
    vault.write({"Draft.md": "Not committed."})
    before = vault.files(), vault.git("rev-parse", "HEAD"), vault.git("ls-files", "-s")

    assert backfill(vault, "in_view", "own_links", "broken_links") == [(2, 0, 1), (3, 2, 0), (2, 2, 0)]

    assert backfill(vault, "in_view") == []
    assert [cycle.backfilled for cycle in read_journal(vault.root).of(Cycle)] == [True] * 3
    assert (vault.files(), vault.git("rev-parse", "HEAD"), vault.git("ls-files", "-s")) == before
    assert len(list(Path(os.environ["VAULTTOOLS_CACHE_DIR"], "vaults").iterdir())) == 1
    vault.run("dream", "--no-embed")
    assert "Broken links: 0, -1 since" in vault.read("_meta/dream/Dream dashboard.md")


def test_the_last_commit_reads_as_the_vault_does_in_a_subfolder_with_ignored_and_excluded_files(make_vault):
    notes = {
        "Café.md": "![[photo.png]] [[Diary]] [[Kiln]]",
        "Kiln.md": "Hot.\r\n",
        "Old/Stale.md": "![[nothing.png]]",
        "photo.png": b"",
        "Diary.md": "Private.",
        ".gitignore": "*.png\nDiary.md\n",
    }
    vault = make_vault(
        {f"notes/{name}": text for name, text in notes.items()} | {"README.md": ""}, git=True, days_ago=3
    )
    vault.root /= "notes"
    vault.write({".vaulttools/config.toml": 'exclude = ["Old"]'})

    (past,) = vault.ask("meters", "--backfill")["backfilled"]

    assert past["meters"] == vault.ask("meters")["meters"]
    assert (past["meters"]["in_view"], past["meters"]["broken_links"]) == (2, 0)


def test_a_long_history_is_sampled(make_vault):
    vault = make_vault({"Log.md": ""}, git=True, days_ago=700)
    for days_ago in range(600, 0, -15):
        vault.write({"Log.md": str(days_ago)})
        vault.commit(days_ago=days_ago)

    assert 13 <= len(backfill(vault, "in_view")) <= 20


def test_without_git_it_says_why(make_vault):
    assert "not in a repository" in make_vault({"Kiln.md": ""}).run("meters", "--backfill", status=2).stderr
