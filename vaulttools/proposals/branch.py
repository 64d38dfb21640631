"""The branch `dream`: HEAD, and then one commit for each waiting proposal."""

from typing import NamedTuple

from vaulttools.git import Repo
from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.commits import AUTHOR, Committer, message
from vaulttools.proposals.proposal import Proposal
from vaulttools.vault.dates import DAY

BRANCH = "refs/heads/dream"
_OWN_TIP = "refs/vaulttools/dream"  # Where the toolkit last left the branch.


class Branch(NamedTuple):
    commits: int = 0
    notice: str = ""  # Why there is no branch, or why it lacks some proposals.


def build_branch(snapshot: Snapshot, proposals: list[Proposal]) -> Branch:
    repo = snapshot.repo
    if not repo:
        return Branch()
    if reason := _why_not(repo):
        return Branch(notice=f"The dream branch was left alone: {reason}.")
    committer = Committer(snapshot, repo, proposals)
    commits = [(message([edit.proposal]), edit.changes) for edit in committer.fold.edits]
    # The time is that of the day, so that a second run makes the very same commits.
    committer.write(_OWN_TIP, commits, f"{AUTHOR} {int(snapshot.now // DAY * DAY)} +0000", also=BRANCH)
    left_out = len(committer.fold.skipped)
    notice = f"The dream branch lacks {left_out} of the proposals, since git does not have their notes as they are."
    return Branch(len(commits), notice if left_out else "")


def _why_not(repo: Repo) -> str:
    if not repo.head:
        return "the repository has no commit yet"
    listed = repo.run("for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)", BRANCH, _OWN_TIP)
    refs = {name: rest for name, *rest in (line.split(" ", 2) for line in listed.decode(errors="replace").splitlines())}
    if any(name.startswith(f"{BRANCH}/") for name in refs):
        return "there are branches named dream/…"
    if BRANCH not in refs:
        return ""
    tip, worktree = refs[BRANCH]
    if worktree:
        return "it is checked out"
    if tip == refs.get(_OWN_TIP, [""])[0]:
        return ""
    authors = set(
        repo.run("log", "--format=%cn <%ce>", f"{repo.head}..{tip}", "--").decode(errors="replace").splitlines()
    )
    return (
        "" if authors == {AUTHOR} else "it has commits that are not the toolkit's; delete or rename it to get a new one"
    )
