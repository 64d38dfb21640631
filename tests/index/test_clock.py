import json
import time
from datetime import datetime

import pytest
from support import DAY

from vaulttools import journal
from vaulttools.index.history import BULK


def silence(vault, path="A.md"):
    return round(vault.snapshot().clock.silence(path))


def test_a_commit_counts_and_the_file_time_of_a_clone_does_not(make_vault):
    vault = make_vault({"A.md": "text"}, git=True, days_ago=400)
    vault.write({"A.md": "text"})

    assert silence(vault) == 400


def test_an_uncommitted_edit_counts(make_vault):
    vault = make_vault({"A.md": "text"}, git=True, days_ago=400)
    vault.write({"A.md": "more text"}, days_ago=3)

    assert silence(vault) == 3


def test_bulk_commits_and_renames_do_not_count(make_vault):
    vault = make_vault({"Old.md": "some text\n" * 9}, git=True, days_ago=400)
    vault.git("mv", "Old.md", "A.md")
    vault.commit(days_ago=200)
    vault.write({"A.md": "reformatted"} | {f"{n}.md": f"{n}" for n in range(BULK)})
    vault.commit(days_ago=5)

    assert (silence(vault), silence(vault, "1.md")) == (400, 5)


def test_dates_recalls_and_recent_files_count(make_vault):
    updated = time.strftime("%d %B %Y", time.localtime(time.time() - 50 * DAY))
    vault = make_vault({"A.md": f"---\nUpdated: {updated}\n---\n", "B.md": "b", "C.md": "c"}, git=True, days_ago=400)
    journal.append(vault.root, [journal.Used([journal.note_key("B.md")], time=time.time() - 20 * DAY)])
    vault.write({".obsidian/workspace.json": json.dumps({"lastOpenFiles": ["C.md"]})}, days_ago=7)

    assert silence(vault) in (49, 50, 51)
    assert (silence(vault, "B.md"), silence(vault, "C.md")) == (20, 7)


def test_the_toolkits_own_edit_does_not_count_even_once_the_owner_commits_it(make_vault):
    vault = make_vault({"A.md": "[[kiln]]", "Kiln.md": "text"}, git=True, days_ago=400)
    vault.run("lint", "--apply")
    assert (vault.read("A.md"), silence(vault)) == ("[[Kiln|kiln]]", 400)

    vault.commit()

    assert silence(vault) == 400


def test_a_shallow_clone_makes_nothing_look_old(make_vault, tmp_path):
    notes = {f"{n}.md": "---\ncreated: 2015-01-01\n---\n" for n in range(BULK + 1)}
    origin = make_vault(notes, git=True, days_ago=900)
    origin.commit(days_ago=2)
    clone = make_vault()
    origin.git("clone", "-q", "--depth=1", origin.root.as_uri(), str(clone.root))

    assert silence(clone, "1.md") == 2


def test_a_torn_line_and_a_clock_set_back_lose_nothing(make_vault):
    vault = make_vault()
    journal.append(vault.root, [journal.Used(["first"], time=500)])
    with next((vault.root / journal.JOURNAL).iterdir()).open("ab") as file:
        file.write(b'{"event":"us')
    journal.append(vault.root, [journal.Used(["second"], time=100)])

    read = journal.read_journal(vault.root)

    assert [event.notes for event in read.events] == [["first"], ["second"]]
    assert [place.rpartition(":")[2] for place in read.damaged] == ["2"]


@pytest.mark.parametrize(
    "written",
    [
        *("28/02/24", "2/28/24", "28.02.24", "28-Feb-24", "2024 Feb 28", "28. 2. 2024", "2024. 02. 28.", "2024-02"),
        *("February 2024", "[[2024-02-28]]", "[2024-02-28]", "{seconds}", "{seconds}000"),
    ],
)
def test_a_date_property_counts_however_it_is_spelled(make_vault, written):
    day = int(datetime(2024, 2, 28).timestamp())
    vault = make_vault({"A.md": f"---\nupdated: {written.format(seconds=day)}\n---\n"}, days_ago=5000)

    assert vault.snapshot().clock.last_use("A.md") == day


def test_a_recent_file_is_known_in_either_unicode_form(make_vault):
    vault = make_vault({"cafe\u0301.md": "text"}, days_ago=400)
    vault.write({".obsidian/workspace.json": json.dumps({"lastOpenFiles": ["café.md"]})})

    assert silence(vault, "cafe\u0301.md") == 0


@pytest.mark.parametrize("edited_days_ago", [5, 15])
def test_an_edit_on_a_branch_follows_a_rename_on_another(make_vault, edited_days_ago):
    vault = make_vault({"Old.md": "some text\n" * 9}, git=True, days_ago=400)
    vault.git("switch", "-qc", "phone")
    vault.write({"Old.md": "some text\n" * 10})
    vault.commit(days_ago=edited_days_ago)
    vault.git("switch", "-q", "main")
    vault.git("mv", "Old.md", "A.md")
    vault.commit(days_ago=10)
    assert silence(vault) == 400

    vault.git("merge", "-q", "--no-edit", "phone")

    assert silence(vault) == edited_days_ago
