"""Two copies of a vault, joined by git or by a tool that copies files."""

import shutil

import pytest
from support import Folder

from vaulttools.journal import JOURNAL

NOTES = {
    "Kiln.md": "Fires the [[glaze]].\n",
    "Glaze.md": "Coats the [[clay]].\n",
    "Clay.md": "Goes into the [[kiln]].\n",
}


def dream(vault):
    """The ids of the proposals, by note."""
    return {each["paths"][0]: each["id"] for each in vault.ask("dream", "--only", "lint", "--no-embed")["proposals"]}


def contents(vault):
    files = (path for path in vault.root.rglob("*") if path.is_file())
    return {path.relative_to(vault.root).as_posix(): path.read_bytes() for path in files}


def sync(first, second, base):
    """Copies each side's changes to the other. Returns the files that both have changed, and differently."""
    ours, theirs = contents(first), contents(second)
    conflicts = []
    for name in sorted(ours.keys() | theirs.keys()):
        if ours.get(name) == theirs.get(name):
            continue
        if base.get(name) not in (ours.get(name), theirs.get(name)):
            conflicts.append(name)
            continue
        data, behind = (theirs.get(name), first) if ours.get(name) == base.get(name) else (ours.get(name), second)
        if data is None:
            (behind.root / name).unlink()
        else:
            behind.write({name: data})
    return conflicts


@pytest.fixture
def laptop(make_vault):
    """It has dreamt already, so that the copy starts with its journal."""
    vault = make_vault(NOTES)
    dream(vault)
    return vault


def decide_apart(laptop, desktop):
    laptop.run("reject", dream(laptop)["Kiln.md"])
    desktop.run("reject", dream(desktop)["Glaze.md"])


def test_clones_merge_without_conflict_and_keep_each_others_decisions(laptop, tmp_path):
    laptop.write({".gitignore": "_meta/dream/\n"})
    laptop.git("init", "-q")
    laptop.commit()
    desktop = Folder(tmp_path.resolve() / laptop.root.name)
    laptop.git("clone", "-q", ".", str(desktop.root))

    decide_apart(laptop, desktop)
    laptop.commit()
    desktop.commit()
    desktop.git("pull", "-q", "--no-rebase", "--no-edit")
    laptop.git("pull", "-q", "--ff-only", str(desktop.root), "main")

    assert dream(laptop).keys() == dream(desktop).keys() == {"Clay.md"}


def test_copies_never_conflict_over_the_journal_and_keep_each_others_decisions(laptop, tmp_path):
    desktop = Folder(shutil.copytree(laptop.root, tmp_path.resolve() / laptop.root.name))
    base = contents(laptop)
    rejected = dream(laptop)["Kiln.md"]

    decide_apart(laptop, desktop)
    conflicts = sync(laptop, desktop, base)

    assert [name for name in conflicts if name.startswith(JOURNAL) or name in NOTES] == []
    assert dream(laptop).keys() == dream(desktop).keys() == {"Clay.md"}

    base = contents(laptop)
    desktop.run("reject", "--undo", rejected)
    laptop.write({name: data for name, data in contents(desktop).items() if data != base.get(name) and JOURNAL in name})
    assert dream(laptop).keys() == {"Clay.md", "Kiln.md"}


def test_one_devices_run_does_not_pass_for_the_others(small_vault, tmp_path):
    laptop = small_vault()
    laptop.run("jobs", "run", "inbox")
    desktop = Folder(shutil.copytree(laptop.root, tmp_path.resolve() / "desktop"))

    assert desktop.ask("jobs", "run", "inbox", "--if-due")["ended"] == "ok"
