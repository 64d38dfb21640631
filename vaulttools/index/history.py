"""What git knows of the vault: when each file came and was last edited, what was renamed, what was merged."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct, structs

from vaulttools.git import TRAILER, GitError, Repo, git_spelling
from vaulttools.index.database import remembered
from vaulttools.vault.note import is_markdown, name_of

BULK = 20  # A commit that edits more notes than this is an import or a script, not a use of each.
# git calls two notes from one template a rename, and any two empty ones.
_SAME_NOTE = 85  # Per cent alike.
_EMPTY = ("e69de29b", "473a0f4c")  # The empty blob, in SHA-1 and SHA-256.
_HEADER = f"--format=%x00%x01%at %P%n%(trailers:key={TRAILER},valueonly)"
_LOG = ("log", "--reverse", "--root", "--raw", "-z", "--relative", "--no-ext-diff", "--no-abbrev", _HEADER)


class History(Struct):
    """Paths are in `git_spelling`."""

    head: str = ""
    cut: str = ""  # The commits at which a shallow clone's history is cut off.
    added: dict[str, int] = {}
    edited: dict[str, int] = {}  # Neither bulk commits nor the toolkit's count.
    renamed: dict[str, str] = {}  # Each former path, with where its file is now.
    moved: dict[str, int] = {}  # When a file came to its present path by a rename.
    deleted: set[str] = set()
    merged: set[str] = set()  # Ids of proposals whose commits are in HEAD.


def start_history(repo: Repo | None) -> Callable[[], History]:
    """Sets git reading the commits made since last time, so that notes can be parsed meanwhile."""
    if not repo or not repo.head:
        return History
    last = remembered(repo.root, "history", History, lambda last: last or History())
    cut = repo.run("rev-list", "--max-parents=0", repo.head, "--").decode() if repo.shallow else ""
    if (last.head, last.cut) == (repo.head, cut):
        return lambda: last
    if not last.head or last.cut != cut or repo.ask("merge-base", "--is-ancestor", last.head, repo.head) is None:
        last = History(cut=cut)
    log = (*_LOG, f"{last.head}..{repo.head}" if last.head else repo.head)
    finish_log = repo.start(*log, "-M", "-l500", "--")

    def finish() -> History:
        try:
            output = finish_log()
        except GitError:  # A partial clone lacks the contents that inexact renames are found by.
            output = repo.run(*log, "-M100%", "--")
        history = _extend(last, repo, output)
        remembered(repo.root, "history", History, lambda _: history)
        return history

    return finish


def _extend(last: History, repo: Repo, log: bytes) -> History:
    history = structs.replace(last, head=repo.head)
    former = defaultdict(set)
    for old, path in history.renamed.items():
        former[path].add(old)
    for time, is_root, proposals, logged in _commits(log):
        history.merged.update(proposals)
        # A branch may have edited a file that another has renamed.
        changes = [(how, old, history.renamed.get(path, path) if how == "M" else path) for how, old, path in logged]
        edits = [path for status, _, path in changes if status not in ("D", "R100") and is_markdown(path)]
        for status, old, path in changes:
            if status == "D":
                history.deleted |= {path} | {name for name in former.pop(path, ()) if history.renamed.pop(name, None)}
                history.added.pop(path, None)
                history.edited.pop(path, None)
                continue
            if old:
                former[path] |= former.pop(old, set()) | {old}
                history.renamed |= dict.fromkeys(former[path], path)
                history.moved[path] = time
                for times in (history.added, history.edited):
                    if old in times:
                        times[path] = times.pop(old)
            if status != "M":  # The name is in use again.
                former[history.renamed.pop(path, "")].discard(path)
                history.deleted.discard(path)
            history.added[path] = min(time, history.added.get(path, time))
        # Where history is cut off, any note may have been edited just before the cut.
        if (len(edits) <= BULK and not proposals) or (is_root and repo.shallow):
            history.edited.update((path, max(time, history.edited.get(path, 0))) for path in edits)
    return history


def _commits(log: bytes) -> Iterator[tuple[int, bool, list[str], list[tuple[str, str, str]]]]:
    """Each commit's time, whether it is the first, its proposals, and its changes as status, old path and path."""
    for commit in git_spelling(log.decode(errors="replace")).split("\0\x01")[1:]:
        head, *fields = commit.split("\0")
        first_line, _, trailers = head.partition("\n")
        time, _, parents = first_line.partition(" ")
        changes = []
        words = iter(fields)
        for word in words:
            if not (about := word.split()):
                continue
            status, path = about[-1], next(words)
            if status[0] != "R":
                changes.append((status, "", path))
            elif name_of(new := next(words)) == name_of(path) or (
                int(status[1:]) >= _SAME_NOTE and not about[2].startswith(_EMPTY)
            ):
                changes.append((status, path, new))
            else:
                changes += ("D", "", path), ("A", "", new)
        yield int(time or 0), not parents, trailers.split(), changes
