"""Apply is all or nothing, whatever happens meanwhile, and undo keeps what the owner did since."""

import os
import shutil
import subprocess
import sys
import time
from itertools import count

import pytest

from vaulttools import review
from vaulttools.proposals import transaction

FILES = {
    "A.md": "[[kiln]]\n\nmiddle\n\nend\n",
    "B.md": "[[Plans/Old|old]] is a link\n",
    "Plans/Old.md": "[[../A]] [[kiln]]\n",
    "Kiln.md": "text\n",
}
# Runs the real command, and kills or fails it at the nth change that it makes to the disk.
INTERRUPT = """
import errno, os, sys
from vaulttools.cli import main
left, how = int(sys.argv.pop(1)), sys.argv.pop(1)
def hook(event, args):
    global left
    if event in ("os.rename", "os.mkdir", "os.rmdir") or (event == "open" and str(args[1]) in ("x", "a+")):
        left -= str(args[0]).startswith(sys.argv[-1])
        if left == 0:
            left = -1
            if how == "kill":
                os._exit(9)
            raise OSError(errno.ENOSPC, "No space left on device")
sys.addaudithook(hook)
main()
"""


def dreamed(make_vault, files=FILES, **options):
    vault = make_vault(files, **options)
    vault.run("dream", "--no-embed", "--only", "lint,tidying", status=0)
    return vault


@pytest.mark.parametrize("how", ["kill", "full disk"])
@pytest.mark.parametrize("command", [["apply", "--all"], ["move", "Plans", "Done/Plans"]], ids=["apply", "move"])
def test_interrupted_at_each_write_it_ends_as_before_or_after(make_vault, command, how):
    files = FILES | {"B.md": "[[/Plans/Old|old]]\n"}
    finished = dreamed(make_vault, files)
    before = finished.files()
    finished.run(*command, status=0)
    outcomes = []
    for step in count(1):
        vault = make_vault(files | {".vaulttools/local/queue.json": finished.read(".vaulttools/local/queue.json")})
        script = [sys.executable, "-c", INTERRUPT, str(step), how, *command, "--vault", str(vault.root)]
        done = subprocess.run(script, capture_output=True, text=True, check=False)
        assert "Traceback" not in done.stderr
        whole = {*before.values(), *finished.files().values()}
        assert all(data in whole for name, data in vault.files().items() if not name.endswith(".tmp"))
        vault.run("log", status=0)
        assert vault.files() in (before, finished.files())
        outcomes.append(vault.files() == before)
        if done.returncode == 0 and step > 12:
            break
    assert True in outcomes and False in outcomes


def test_a_note_that_changes_between_reading_and_writing_is_left_alone(make_vault, monkeypatch):
    vault = dreamed(make_vault)
    write = transaction.write_atomically

    def write_while_the_owner_types(path, data, **options):
        if path.name == "Old.md":
            vault.write({"Plans/Old.md": "typed just now [[kiln]]"})
        write(path, data, **options)

    monkeypatch.setattr(transaction, "write_atomically", write_while_the_owner_types)
    applied = review.answer(vault.root, time.time(), lambda s: review.Answers(review.waiting(s))).applied

    assert vault.read("Plans/Old.md") == "typed just now [[kiln]]"
    assert vault.read("A.md").startswith("[[Kiln|kiln]]")
    assert ["changed by another program" in skipped.reason for skipped in applied.skipped] == [True]


def test_a_stale_proposal_is_reported_and_skipped(make_vault):
    vault = dreamed(make_vault)
    vault.write({"A.md": "no link now"})

    reply = vault.ask("apply", "--all", status=1)

    assert [skipped["reason"] for skipped in reply["skipped"]] == ["A.md no longer links to kiln"]
    assert reply["changed"] == ["Plans/Old.md"]


def test_a_dry_run_changes_nothing(make_vault):
    vault = dreamed(make_vault)
    before = vault.files()

    assert "+[[Kiln|kiln]]" in vault.run("apply", "--all", "--dry-run").stdout
    assert (vault.files(), vault.ask("log")["applies"]) == (before, [])


@pytest.mark.skipif(sys.platform == "win32", reason="no permission bits")
def test_permissions_are_kept(make_vault):
    vault = dreamed(make_vault)
    (vault.root / "A.md").chmod(0o640)

    vault.run("apply", "--all")

    assert (vault.root / "A.md").stat().st_mode & 0o777 == 0o640


def test_undo_keeps_an_edit_made_since(make_vault):
    vault = dreamed(make_vault)
    vault.run("apply", "--all")
    vault.write({"A.md": vault.read("A.md") + "a new thought\n"})

    vault.run("undo", status=0)

    assert vault.read("A.md") == FILES["A.md"] + "a new thought\n"
    assert [entry["undone"] for entry in vault.ask("log")["applies"]] == [True]


def test_undo_refuses_when_the_same_line_was_edited(make_vault):
    vault = dreamed(make_vault)
    vault.run("apply", "--all")
    vault.write({"A.md": vault.read("A.md").replace("]]", "]] is hot")})
    before = vault.files()

    assert "A.md has been edited since" in vault.run("undo", status=2).stderr
    assert vault.files() == before


def test_undoing_a_move_takes_newer_links_along(make_vault):
    vault = make_vault({"Kiln.md": "text"})
    vault.run("move", "Kiln", "Oven")
    vault.write({"New.md": "[[Oven]]", "Oven.md": "edited text"})

    vault.run("undo", "1", status=0)

    assert vault.files() == {"Kiln.md": b"edited text", "New.md": b"[[Kiln|Oven]]"}


def test_commit_holds_only_the_applied_changes(make_vault):
    vault = dreamed(make_vault, git=True)
    vault.write({"A.md": FILES["A.md"] + "draft\n", "B.md": "staged\n"})
    vault.git("add", "B.md")

    reply = vault.ask("apply", "--all", "--commit", status=0)

    assert vault.git("show", "--name-only", "--format=", "HEAD").split() == ["Plans/Old.md"]
    assert vault.git("status", "-s", "-uno").splitlines() == [" M A.md", "M  B.md"]
    assert "A.md has uncommitted changes" in reply["notices"][0]
    assert vault.read("A.md") == "[[Kiln|kiln]]\n\nmiddle\n\nend\ndraft\n"


def test_a_sync_tool_that_copies_the_undo_log_loses_no_entry(make_vault):
    laptop, desktop = make_vault(FILES), make_vault(FILES)
    laptop.run("move", "A.md", "Here.md")
    desktop.run("move", "B.md", "There.md")

    shutil.copytree(desktop.root / ".vaulttools", laptop.root / ".vaulttools", dirs_exist_ok=True)

    assert len(laptop.ask("log")["applies"]) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="Python has extended attributes only on Linux")
def test_extended_attributes_are_kept_and_the_time_moves_on(make_vault):
    vault = dreamed(make_vault, days_ago=9)
    try:
        os.setxattr(vault.root / "A.md", "user.colour", b"red")
    except OSError:
        pytest.skip("this file system has no extended attributes")

    vault.run("apply", "--all")

    assert os.getxattr(vault.root / "A.md", "user.colour") == b"red"
    assert (vault.root / "A.md").stat().st_mtime > time.time() - 600


def test_undo_after_a_crash_takes_back_only_what_was_interrupted(make_vault):
    vault = make_vault({"X.md": "x"} | {f"F/{number}.md": "text" for number in range(20)})
    vault.run("move", "X", "Y", status=0)
    before = vault.files()
    script = [sys.executable, "-c", INTERRUPT, "15", "kill", "move", "F", "G", "--vault", str(vault.root)]
    assert subprocess.run(script, check=False).returncode == 9 and vault.files() != before

    assert "Rolled back" in vault.run("undo", status=2).stderr

    assert vault.files() == before


def test_withdrawing_a_rejection_says_if_the_branch_could_not_follow(make_vault):
    vault = dreamed(make_vault, git=True)
    id = vault.ask("dream", "--no-embed")["proposals"][0]["id"]
    vault.run("reject", id)
    vault.write({".git/refs/heads/dream.lock": ""})

    assert "branch are out of date" in vault.run("reject", "--undo", id, status=0).stdout


def test_an_automatic_apply_says_if_the_branch_could_not_follow(make_vault):
    vault = dreamed(make_vault, FILES | {".vaulttools/config.toml": 'apply.auto = ["case"]'}, git=True)
    vault.write({".git/refs/heads/dream.lock": ""})

    assert "branch are out of date" in vault.run("apply", "--auto", status=0).stdout


def test_a_locked_ref_leaves_nothing_staged_and_hides_no_success(make_vault):
    vault = dreamed(make_vault, git=True)
    vault.write({".git/refs/heads/main.lock": "", ".git/refs/heads/dream.lock": ""})

    assert "were applied" in vault.run("apply", "--all", "--commit", status=2).stderr
    assert vault.git("diff", "--cached") == ""
    assert "branch are out of date" in vault.run("move", "B", "C", status=0).stdout
