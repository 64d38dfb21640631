"""A vault on disk, with the ways in which its owner acts on it."""

import json
import os
import subprocess
import sys
import time

import pytest

from vaulttools.index.snapshot import take_snapshot
from vaulttools.vault.files import UNSETTLED, list_files

DAY = 86400
MEMORY = [sys.executable, "-m", "vaulttools"]
needs_symlinks = pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need privileges")


def with_properties(properties, body):
    """Values are written as they are given, so a test can spell its own YAML."""
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in properties.items()) + f"---\n{body}"


class Folder:
    def __init__(self, root):
        self.root = root

    def write(self, files, *, days_ago=0):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            if days_ago:
                os.utime(path, (time.time() - days_ago * DAY,) * 2)

    def settle(self):
        """Wait until the files are old enough to be cached. Until then they are read again whatever their stamps."""
        while any(stat.stamp == UNSETTLED for stat in list_files(self.root).files.values()):
            time.sleep(0.01)
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def files(self):
        """The bytes of every file that is the owner's."""
        paths = {path.relative_to(self.root).as_posix(): path for path in self.root.rglob("*") if path.is_file()}
        others = (".git/", ".vaulttools/", "_meta/dream/")
        return {name: path.read_bytes() for name, path in paths.items() if not name.startswith(others)}

    def git(self, *args, **env):
        command = ["git", "-C", str(self.root), *args]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, env=os.environ | env).stdout

    def commit(self, *, days_ago=0):
        date = f"{int(time.time() - days_ago * DAY)} +0000"
        self.git("add", "-A")
        self.git("commit", "-qm", "Edit notes", "--allow-empty", GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date)

    def snapshot(self, *, days_ahead=0):
        return take_snapshot(self.root, time.time() + days_ahead * DAY)

    def run(self, *args, stdin="", status=(0, 1)):
        """Run `memory` as a process, and require one of these exit statuses and no traceback."""
        command = [*MEMORY, *map(str, args), "--vault", str(self.root)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)
        assert "Traceback" not in done.stderr and "fault in vaulttools" not in done.stderr, done.stderr
        assert done.returncode in ((status,) if isinstance(status, int) else status), done.stdout + done.stderr
        return done

    def ask(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)
