"""Lays out the demo vault, with a git history, in a folder of its own."""

import shutil
import tomllib
from pathlib import Path

from vaulttools.disk import shipped
from vaulttools.errors import VaultError
from vaulttools.git import Repo
from vaulttools.vault.dates import DAY


def make_demo(root: Path, now: float) -> None:
    if root.exists() and any(root.iterdir()):
        raise VaultError(f"{root} is not empty; the demo needs a new or empty folder")
    notes = shipped("fixtures/demo/notes")
    shutil.copytree(notes, root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (root / ".obsidian").mkdir()
    if not shutil.which("git"):
        return
    repo = Repo(root, "", "", False)
    repo.run("init", "-q")
    branch = repo.run("symbolic-ref", "HEAD").decode().strip()
    stream = []
    in_git: dict[str, str] = {}  # Each note's name in git so far.
    for commit in tomllib.loads(shipped("fixtures/demo/history.toml").read_text(encoding="utf-8"))["commit"]:
        author = f"Demo <demo@example.org> {int(now - commit['days_ago'] * DAY)} +0000"
        stream.append(f"commit {branch}\ncommitter {author}\ndata <<END\n{commit['message']}\nEND\n")
        for file in (file for pattern in commit["add"] for file in sorted(notes.glob(pattern))):
            path = file.relative_to(notes).as_posix()
            name = commit.get("named", {}).get(path, path)
            if path not in in_git:
                stream.append(f"M 100644 inline {name}\ndata <<END\n{file.read_text(encoding='utf-8')}END\n")
            elif in_git[path] != name:
                stream.append(f'R "{in_git[path]}" "{name}"\n')
            in_git[path] = name
    repo.run("fast-import", "--quiet", stdin="".join(stream).encode())
    repo.run("reset", "-q", "--hard")
