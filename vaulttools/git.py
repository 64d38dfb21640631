"""Runs git on a vault, without letting the repository's own settings run anything."""

import os
import subprocess
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from vaulttools.errors import VaultError

TRAILER = "Vaulttools-Proposal"  # Marks the toolkit's own commits.

_SAFE_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "log.showSignature=false",
    "protocol.allow=never",
    "gc.auto=0",
)
# A hook that calls the toolkit passes these down, and they would point git elsewhere.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


class GitError(VaultError):
    pass


class Status(NamedTuple):
    """Paths from the vault's root. Folders end in "/"."""

    changed: frozenset[str] = frozenset()  # Edited, staged or untracked.
    ignored: frozenset[str] = frozenset()


class Repo(NamedTuple):
    root: Path  # The vault, which may be a subfolder of the repository.
    prefix: str  # That subfolder, ending in "/".
    head: str  # Empty before the first commit.
    shallow: bool

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        done = _git(self.root, *args, stdin=stdin)
        if done.returncode:
            raise _failure(self.root, done.stderr)
        return done.stdout

    def start(self, *args: str) -> Callable[[], bytes]:
        """Run git in the background, without a thread. The function that is returned waits for its output."""
        import tempfile

        output = tempfile.TemporaryFile()  # noqa: SIM115  # A pipe would fill up and stall git.
        command, environment = _command(self.root, args)
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, env=environment
        )

        def finish() -> bytes:
            with output:
                errors = process.communicate()[1]
                if process.returncode:
                    raise _failure(self.root, errors)
                output.seek(0)
                return output.read()

        return finish

    def ask(self, *args: str) -> str | None:
        """The answer to a question that git may say no to."""
        done = _git(self.root, *args)
        return None if done.returncode else done.stdout.decode(errors="replace").strip()

    def ignored(self, paths: list[str]) -> list[str]:
        """Those of these paths, which need not exist, that git would ignore."""
        answer = _git(self.root, "check-ignore", "-z", "--stdin", stdin=_listed(paths)).stdout
        return [os.fsdecode(path).removeprefix("./") for path in answer.split(b"\0")[:-1]]

    def filtered(self, paths: list[str]) -> list[str]:
        """Those that git would pass through a filter, such as encryption."""
        fields = self.run("check-attr", "-z", "--stdin", "filter", stdin=_listed(paths)).split(b"\0")
        pairs = zip(fields[::3], fields[2::3], strict=False)
        return [os.fsdecode(path).removeprefix("./") for path, value in pairs if value != b"unspecified"]

    def is_in_mid_operation(self) -> bool:
        folder = Path(os.fsdecode(self.run("rev-parse", "--absolute-git-dir")).removesuffix("\n"))
        signs = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
        return any((folder / sign).exists() for sign in signs)

    def status(self) -> Status:
        filters = {key.rpartition(".")[0] for key in (self.ask("config", "--name-only", "--list") or "").split("\n")}
        unfiltered = [
            word
            for name in sorted(filters)
            if name.startswith("filter.")
            for setting in ("clean=", "process=", "required=false")
            for word in ("-c", f"{name}.{setting}")
        ]
        options = ("--porcelain", "-z", "-uall", "--ignored=matching", "--no-renames", "--ignore-submodules=all")
        changed: set[str] = set()
        ignored: set[str] = set()
        for entry in os.fsdecode(self.run(*unfiltered, "status", *options, "--", ".")).split("\0")[:-1]:
            (ignored if entry.startswith("!!") else changed).add(git_spelling(entry[3 + len(self.prefix) :]))
        return Status(frozenset(changed), frozenset(ignored))


def git_spelling(path: str) -> str:
    """The form in which git's paths and the disk's are compared, since git on macOS composes accents."""
    return path if path.isascii() else unicodedata.normalize("NFC", path)


def find_repo(root: Path) -> Repo | None:
    """The repository that tracks this vault, if any."""
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        return None
    try:
        done = _git(root, "rev-parse", "--is-shallow-repository", "--show-prefix", "--verify", "-q", "HEAD")
    except FileNotFoundError:
        return None
    if done.returncode > 1:
        if b"not a git repository" in done.stderr:
            return None
        raise _failure(root, done.stderr)
    shallow, prefix, head = [*os.fsdecode(done.stdout).split("\n"), ""][:3]
    if prefix and _git(root, "check-ignore", "-q", ".").returncode == 0:
        return None  # The vault merely lies inside another project, such as a home folder's dotfiles.
    return Repo(root, prefix, head, shallow == "true")


def _git(root: Path, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command, environment = _command(root, args)
    return subprocess.run(command, input=stdin, capture_output=True, env=environment, check=False)


def _listed(paths: list[str]) -> bytes:
    return b"".join(os.fsencode(f"./{path}\0") for path in paths)


def _command(root: Path, args: tuple[str, ...]) -> tuple[list[str], dict[str, str]]:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_FLUSH": "0", "LC_ALL": "C"}
    settings = [word for setting in _SAFE_SETTINGS for word in ("-c", setting)]
    return ["git", "-C", str(root), *settings, *args], environment


def _failure(root: Path, errors: bytes) -> GitError:
    return GitError(f"git failed in {root}: {' '.join(errors.decode(errors='replace').split())[:400]}")
