"""Turns proposals into git commits without touching the work tree or the git index."""

import hashlib
import os
from typing import NamedTuple

from vaulttools.git import TRAILER, GitError, Repo, git_spelling
from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.draft import Change
from vaulttools.proposals.outcomes import StaleError
from vaulttools.proposals.proposal import Edit, Fold, Proposal

AUTHOR = "vaulttools <vaulttools@localhost>"
_APPLIED_REF = "refs/vaulttools/applied"


class Blob(NamedTuple):
    path: str  # As git spells it.
    mode: str
    id: str
    line_feeds: bool = False  # git stores it with line feeds, though the file has CRLF.


class Committer:
    """Folds the proposals whose files are just as HEAD has them, so that no uncommitted text is committed.

    Files are compared by their bytes and git's filters never run, so a note that git encrypts stays out.
    """

    def __init__(self, snapshot: Snapshot, repo: Repo, proposals: list[Proposal]) -> None:
        self.repo = repo
        self._snapshot = snapshot
        self._tree = _read_tree(repo) if proposals else {}
        self._checked: set[str] = set()
        self.fold = Fold(snapshot.vault, proposals, self._admit)

    def _admit(self, edit: Edit) -> None:
        changed, files = self._snapshot.status.changed, self._snapshot.vault.listing.files
        for path in edit.files:
            if git_spelling(path) in changed or (path in files) != (git_spelling(path) in self._tree):
                raise StaleError(f"{path} has uncommitted changes")
        for change in edit.changes:
            if change.old in files and change.before is not None and change.old not in self._checked:
                self._require_as_committed(change.old, change.before)
        if new_paths := [change.new for change in edit.changes if change.new and change.new != change.old]:
            for path in self.repo.ignored(new_paths) + self.repo.filtered(new_paths):
                raise StaleError(f"git ignores or filters {path}")
        self._checked.update(path for change in edit.changes if change.before is not None for path in change.paths)

    def _require_as_committed(self, path: str, data: bytes) -> None:
        blob = self._tree[git_spelling(path)]
        if _blob_id(data, blob.id) != blob.id:
            if _blob_id(data.replace(b"\r\n", b"\n"), blob.id) != blob.id:
                raise StaleError(f"{path} differs from what git stores")
            self._tree[git_spelling(path)] = blob._replace(line_feeds=True)

    def write(self, ref: str, commits: list[tuple[str, list[Change]]], author: str, also: str = "") -> None:
        """Point `ref`, and `also`, at these commits on top of HEAD. Each is a message and its changes."""
        stream = [f"reset {ref}\nfrom {self.repo.head}\n".encode()]
        tree = dict(self._tree)
        for text, changes in commits:
            stream += f"commit {ref}\ncommitter {author}\n".encode(), _data(text.encode())
            for change in changes:
                stream += self._commands(change, tree)
        if also:
            stream.append(f"reset {also}\nfrom {ref}\n".encode())
        self.repo.run("fast-import", "--quiet", "--force", "--done", stdin=b"".join([*stream, b"done\n"]))

    def _commands(self, change: Change, tree: dict[str, Blob]) -> list[bytes]:
        blob = tree.pop(git_spelling(change.old)) if change.old else Blob("", "100644", "")
        path = blob.path if change.old == change.new else change.new or ""
        tree[git_spelling(path)] = blob._replace(path=path)
        commands = []
        if change.old and change.old != change.new:
            commands.append(b"R %s %s\n" % (self._quoted(blob.path), self._quoted(path)))
        if change.after is not None:
            commands.append(b"M %s inline %s\n" % (blob.mode.encode(), self._quoted(path)))
            commands.append(_data(change.after.replace(b"\r\n", b"\n") if blob.line_feeds else change.after))
        return commands

    def _quoted(self, path: str) -> bytes:
        escaped = (self.repo.prefix + path).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        return os.fsencode(f'"{escaped}"')

    def commit_to_head(self, applied: list[Proposal]) -> str:
        """Commit what has just been applied, and bring only those files' index entries along. Returns the commit."""
        repo = self.repo
        proposals = [edit.proposal for edit in self.fold.edits]
        if not proposals or not {p.id for p in proposals} <= {p.id for p in applied}:
            return ""
        author = repo.ask("var", "GIT_COMMITTER_IDENT") or f"{AUTHOR} {int(self._snapshot.now)} +0000"
        self.write(_APPLIED_REF, [(message(proposals), self.fold.draft.changes())], author)
        commit = repo.run("rev-parse", _APPLIED_REF).decode().strip()
        staged = _differences(repo, repo.head, commit)
        _set_index(repo, {path: new for path, (_, new) in staged.items()})
        try:
            repo.run("update-ref", "-m", "memory apply", "HEAD", commit, repo.head)
        except GitError:
            # Another program may have committed meanwhile, and perhaps these very changes.
            head = repo.run("rev-parse", "HEAD").decode().strip()
            lacking = {path: old for path, (old, _) in _differences(repo, head, commit).items() if path in staged}
            if not lacking:
                return head
            _set_index(repo, lacking)
            raise
        return commit


def _differences(repo: Repo, old: str, new: str) -> dict[bytes, tuple[bytes, bytes]]:
    """For each path, its mode and blob in either commit."""
    fields = repo.run("diff-tree", "-r", "-z", "--no-renames", old, new).split(b"\0")
    entries = zip((meta[1:].split() for meta in fields[::2]), fields[1::2], strict=False)
    return {path: (b" ".join(meta[0:3:2]), b" ".join(meta[1:4:2])) for meta, path in entries}


def _set_index(repo: Repo, entries: dict[bytes, bytes]) -> None:
    lines = (b"%s\t%s\0" % (entry, path) for path, entry in entries.items())
    repo.run("update-index", "-z", "--index-info", stdin=b"".join(lines))


def message(proposals: list[Proposal]) -> str:
    """A note's text is kept to one line, so that it cannot pass for a trailer."""

    def line(text: str) -> str:
        return " ".join(text.replace("\0", " ").split())

    if len(proposals) == 1:
        text = f"{line(proposals[0].title)}\n\nWhy: {line(proposals[0].reason)}"
    else:
        text = f"Apply {len(proposals)} proposals\n\n" + "\n".join(f"- {line(p.title)}" for p in proposals)
    return f"{text}\n\n" + "".join(f"{TRAILER}: {proposal.id}\n" for proposal in proposals)


def _read_tree(repo: Repo) -> dict[str, Blob]:
    tree = {}
    for entry in os.fsdecode(repo.run("ls-tree", "-r", "-z", repo.head)).split("\0")[:-1]:
        meta, _, path = entry.partition("\t")
        tree[git_spelling(path)] = Blob(path, meta[:6], meta[12:])
    return tree


def _blob_id(data: bytes, like: str) -> str:
    return hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0%s" % (len(data), data)).hexdigest()


def _data(data: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(data), data)
