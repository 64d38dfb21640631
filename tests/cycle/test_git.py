"""Git as it is found."""

import os
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import pytest
from support import Folder

from vaulttools import review
from vaulttools.dream import dream
from vaulttools.errors import VaultError
from vaulttools.git import Repo

FILES = {"A.md": "one\n[[wrong/Kiln]]\n", "Kiln.md": "text\n"}
REPAIRED = "one\n[[Kiln|wrong/Kiln]]\n"


def night(vault):
    result = dream(vault.root, time.time(), only=["lint"], embed=False)
    assert result.failures == [] and result.proposals
    return result


def test_the_cycle_changes_no_note_nor_head_nor_the_index(make_vault):
    vault = make_vault(FILES | {"B.md": "[[wrong/Kiln]]"}, git=True)
    vault.write({"B.md": "[[wrong/Kiln]] uncommitted"})

    def state():
        return vault.files(), vault.git("rev-parse", "HEAD"), (vault.root / ".git/index").read_bytes()

    before = state()
    result = night(vault)

    assert state() == before
    assert vault.git("diff", "--name-only", "HEAD...dream").split() == ["A.md"]
    assert "lacks 1 of the proposals" in result.branch.notice
    assert "uncommitted" in vault.ask("diff")["diff"]


def test_diff_is_a_patch_that_gives_the_branch(make_vault):
    vault = make_vault(FILES, git=True)
    night(vault)

    subprocess.run(["git", "apply"], cwd=vault.root, input=vault.ask("diff")["diff"].encode(), check=True)

    assert vault.git("diff", "dream", "--", "A.md") == "" and vault.read("A.md") == REPAIRED


def test_no_commits_yet(make_vault):
    vault = make_vault(FILES)
    vault.git("init", "-q")

    assert "no commit yet" in night(vault).branch.notice


def test_no_identity_and_a_detached_head(make_vault):
    vault = make_vault(FILES, git=True)
    Path(os.environ["GIT_CONFIG_GLOBAL"]).write_text("[user]\nuseConfigOnly = true\n")
    vault.git("checkout", "-q", "--detach")

    night(vault)
    assert vault.git("show", "dream:A.md") == REPAIRED
    vault.run("apply", "--all", "--commit", status=0)
    assert vault.git("show", "HEAD:A.md") == REPAIRED


def test_a_vault_in_a_subfolder_of_a_worktree(make_vault, tmp_path):
    repo = make_vault({f"my notes/{name}": text for name, text in FILES.items()} | {"Kiln.md": "other"}, git=True)
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
    vault = Folder((tmp_path / "tree/my notes").resolve())

    night(vault)
    assert repo.git("show", "dream:my notes/A.md") == REPAIRED
    vault.run("apply", "--all", "--commit", status=0)
    assert (vault.git("show", "HEAD:my notes/A.md"), vault.git("status", "-s", "-uno")) == (REPAIRED, "")


def test_autocrlf(make_vault):
    vault = make_vault({name: text.replace("\n", "\r\n") for name, text in FILES.items()})
    vault.git("init", "-q")
    vault.git("config", "core.autocrlf", "true")
    vault.commit()

    night(vault)
    assert vault.git("diff", "--numstat", "HEAD...dream") == "1\t1\tA.md\n"
    vault.git("merge", "-q", "dream")
    assert vault.read("A.md") == REPAIRED.replace("\n", "\r\n")


def test_a_merge_under_way_and_a_held_index_lock(make_vault):
    vault = make_vault(FILES, git=True)
    vault.git("checkout", "-qb", "side")
    vault.write({"Side.md": "x"})
    vault.commit()
    vault.git("checkout", "-q", "main")
    vault.git("merge", "--no-ff", "--no-commit", "side")
    vault.write({".git/index.lock": ""})

    assert night(vault).branch.commits == 1
    assert "merge or a rebase under way" in vault.run("apply", "--all", "--commit", status=2).stderr
    assert vault.read("A.md") == FILES["A.md"]


@pytest.mark.parametrize("use", ["checked out", "committed to", "made"])
def test_the_owners_dream_branch_is_left_alone(make_vault, use):
    vault = make_vault(FILES, git=True)
    vault.git("branch", "dream") if use == "made" else night(vault)
    vault.git("checkout", "-q", "dream")
    if use == "committed to":
        vault.git("commit", "-qm", "Mine", "--allow-empty")
    if use != "checked out":
        vault.git("checkout", "-q", "main")
    vault.write({"B.md": "[[wrong/Kiln]]"})
    tip = vault.git("rev-parse", "dream")

    assert "left alone" in night(vault).branch.notice
    assert vault.git("rev-parse", "dream") == tip


def test_ignored_notes_reach_no_report_branch_or_journal(make_vault):
    secret = {f"diary/Hushhush {n}.md": "hushhush [[wrong/Kiln]] ![[hushhush.png]] [[Plans/Old]]" for n in range(3)}
    public = {".gitignore": "diary/\n", "B.md": "[[Hush hush 1]]", "Plans/Old.md": "old"}
    vault = make_vault(FILES | secret | public, git=True, days_ago=500)

    vault.run("dream", "--no-embed", status=0)

    written = [path for folder in ("_meta", ".vaulttools/journal") for path in (vault.root / folder).rglob("*.*")]
    texts = [path.read_text(encoding="utf-8") for path in written] + [vault.git("log", "-p", "HEAD..dream")]
    assert len(texts) > 3 and not any("hushhush" in text.lower() for text in texts)


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script")
def test_the_repositorys_settings_run_nothing(make_vault, tmp_path):
    vault = make_vault(FILES | {".gitattributes": "Kiln.md filter=own\n"}, git=True)
    script = vault.root / ".git/hooks/reference-transaction"
    vault.write({".git/hooks/reference-transaction": f"#!/bin/sh\ntouch '{tmp_path}/ran'\n", "Kiln.md": "TEXT\n"})
    script.chmod(0o755)
    for setting in ("core.fsmonitor", "filter.own.clean", "diff.external"):
        vault.git("config", setting, str(script))

    night(vault)
    vault.run("apply", "--all", "--commit")

    assert list(tmp_path.iterdir()) == []


def test_two_devices_reports_merge_without_conflict(make_vault):
    laptop, desktop = make_vault(FILES, git=True), make_vault()
    laptop.git("clone", "-q", ".", str(desktop.root))
    desktop.write({"B.md": "[[wrong/Kiln]]"})
    for device in (laptop, desktop):
        device.run("dream", "--no-embed", status=0)
        device.commit()

    desktop.git("pull", "-q", "--no-rebase", "--no-edit")

    assert len(desktop.ask("dream", "--no-embed", status=0)["proposals"]) == 2


def test_what_a_nested_repository_ignores_is_private_too(make_vault):
    vault = make_vault(FILES, git=True)
    vault.write({"Sub/.gitignore": "S.md\n", "Sub/S.md": "[[A#Hush]]", "Sub/T.md": "[[A#Open]]"})
    vault.git("init", "-q", "Sub")

    assert {finding.path for finding in night(vault).findings if finding.rule == "dead-anchor"} == {"Sub/T.md"}


def test_no_commit_in_mid_rebase(make_vault):
    vault = make_vault(FILES, git=True)
    vault.git("rebase", "-q", "-i", "--root", GIT_SEQUENCE_EDITOR="echo break >>")
    night(vault)

    assert "rebase under way" in vault.run("apply", "--all", "--commit", status=2).stderr


def test_a_shallow_clone_that_is_deepened_is_read_again(make_vault, tmp_path):
    origin = make_vault({"A.md": "[[Old]]", "Old.md": "text\n" * 9}, git=True)
    origin.git("mv", "Old.md", "New.md")
    for _ in range(2):
        origin.commit()
    origin.git("clone", "-q", "--depth", "1", origin.root.as_uri(), str(tmp_path / "clone"))
    clone = Folder((tmp_path / "clone").resolve())
    clone.run("lint", status=0)

    clone.git("fetch", "-q", "--deepen", "2")

    assert "it was renamed to New.md" in clone.run("lint", status=1).stdout


def before_git(monkeypatch, subcommand, act):
    """Lets another program act just before the toolkit first runs this."""
    run, waiting = Repo.run, [act]

    def run_after_acting(repo, *args, **options):
        if subcommand in args and waiting:
            waiting.pop()()
        return run(repo, *args, **options)

    monkeypatch.setattr(Repo, "run", run_after_acting)


@pytest.mark.parametrize("takes_the_changes", [True, False])
def test_a_commit_by_another_program_during_ours_leaves_nothing_staged(make_vault, monkeypatch, takes_the_changes):
    vault = make_vault(FILES, git=True)
    night(vault)
    backup = vault.commit if takes_the_changes else lambda: vault.git("commit", "-qm", "Backup", "--allow-empty")
    before_git(monkeypatch, "fast-import", backup)

    with nullcontext() if takes_the_changes else pytest.raises(VaultError, match="not committed"):
        review.answer(vault.root, time.time(), lambda snapshot: review.Answers(review.waiting(snapshot)), commit=True)

    assert (vault.git("diff", "--cached"), vault.read("A.md")) == ("", REPAIRED)
    assert vault.git("show", "HEAD:A.md") == (REPAIRED if takes_the_changes else FILES["A.md"])


def test_an_ignored_note_that_appears_in_mid_run_stays_out_of_the_reports(make_vault, monkeypatch):
    vault = make_vault(FILES | {".gitignore": "Diary.md\n"}, git=True)
    status = Repo.status
    monkeypatch.setattr(Repo, "status", lambda repo: (status(repo), vault.write({"Diary.md": "Zebra [[kiln]]"}))[0])

    assert [proposal.paths[0] for proposal in night(vault).proposals] == ["A.md"]


def test_undo_keeps_new_private_text_out_of_git(make_vault):
    vault = make_vault({".gitignore": "Private/\n", "Diary.md": "Hello\n"}, git=True)
    vault.run("move", "Diary", "Private/Diary", status=0)
    vault.write({"Private/Diary.md": "Hello\nA secret\n"})
    assert "would not ignore Diary.md" in vault.run("undo", status=2).stderr

    vault.write({"Private/Diary.md": "Hello\n"})

    vault.run("undo", status=0)


@pytest.mark.parametrize(("old", "new"), [("\n", "\r\n"), ("\r\n", "\n")])
def test_undo_follows_a_change_of_line_ends(make_vault, old, new):
    vault = make_vault({"A.md": "a\n[[kiln]]\nb\n".replace("\n", old), "Kiln.md": "text"})
    vault.run("lint", "--apply", status=0)
    vault.write({"A.md": vault.read("A.md").replace(old, new)})

    vault.run("undo", status=0)

    assert vault.read("A.md") == "a\n[[kiln]]\nb\n".replace("\n", new)
