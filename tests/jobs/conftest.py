"""A computer of the tests' own. Its PATH holds no real scheduler's program, so the user's jobs are out of reach."""

import shlex
import shutil
import subprocess
import sys

import pytest
from support import Folder

_CRONTAB = """
case "$1" in
  -l) [ -f "$HOME/crontab" ] && exec cat "$HOME/crontab"; echo "no crontab for owner" >&2; exit 1;;
  -r) rm "$HOME/crontab";;
  -) cat > "$HOME/crontab";;
  *) exit 2;;
esac
"""


class Computer:
    def __init__(self, home):
        self.home = home
        self.crontab = home / "crontab"

    def program(self, name, script=""):
        """A stand-in that notes how it was called."""
        if sys.platform == "win32":
            pytest.skip("The stand-ins are shell scripts")
        path = self.home / "bin" / name
        path.write_text(f'#!/bin/sh\necho "$*" >> {shlex.quote(str(self.home / f"{name}.calls"))}\n{script}\n')
        path.chmod(0o755)

    def calls(self, name):
        return (self.home / f"{name}.calls").read_text().splitlines()

    def run_cron_line(self, job):
        """As cron does: cut at the first bare %, and hand the rest to the shell in a bare environment."""
        (line,) = [line for line in self.crontab.read_text().splitlines() if line.endswith(f"-{job}")]
        command = line.split(None, 5)[5].replace("\\\\", "\\").replace("\\%", "\0").partition("%")[0].replace("\0", "%")
        bare = {"HOME": str(self.home), "PATH": "/usr/bin:/bin"}
        return subprocess.run(["/bin/sh", "-c", command], env=bare, cwd=self.home, capture_output=True, check=False)


@pytest.fixture(autouse=True)
def computer(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / "bin").mkdir()
    if sys.platform != "win32":
        for name in ("git", "cat", "rm"):
            (home / "bin" / name).symlink_to(shutil.which(name))
        monkeypatch.setenv("PATH", str(home / "bin"))
    monkeypatch.setenv("HOME", str(home))
    for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    return Computer(home)


@pytest.fixture
def cron(computer):
    computer.program("crontab", _CRONTAB)
    return computer


@pytest.fixture
def small_vault(tmp_path):
    """small_vault(folder name, settings) has one miscased link that a proposal repairs, and never loads the model."""

    def make(name="Notes", settings=""):
        vault = Folder(tmp_path.resolve() / name)
        vault.write(
            {
                "Kiln.md": "Fires the [[glaze]].\n",
                "Glaze.md": "Melts in the [[Kiln]].\n",
                ".vaulttools/config.toml": f'{settings}\n[dream]\nembed_seconds = 0\nskip = ["linker", "maps"]\n',
            }
        )
        return vault

    return make
