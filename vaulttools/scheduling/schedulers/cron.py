"""cron: one line of the user's crontab for each entry, known by the comment at its end."""

import os
import shlex
import shutil

from vaulttools.scheduling.schedulers.base import Entry, Obstacle, Scheduler, Texts, ask, fill, refusal, tell


class Cron(Scheduler):
    name = "cron"

    def is_available(self) -> bool:
        return bool(shutil.which("crontab"))

    def render(self, entry: Entry) -> Texts:
        words = [f"{name}={_quote(value)}" for name, value in entry.environment.items()]
        command = " ".join([*words, "nice", *map(_quote, entry.command)])
        minutes = ",".join(map(str, entry.minutes)) if len(entry.minutes) < 60 else "*"
        return {"crontab": fill("cron.txt", minutes=minutes, command=command, id=entry.id)}

    def installed(self, id: str) -> Texts:
        """Someone who has no cron, or may not use it, has no entry."""
        own = [line for line in ask("crontab", "-l").stdout.splitlines(keepends=True) if _is_entry(line, id)]
        return {"crontab": os.fsdecode(b"".join(own))} if own else {}

    def add(self, entry: Entry) -> None:
        others = b"".join(line for line in _read() if not _is_entry(line, entry.id))
        if others and not others.endswith(b"\n"):
            others += b"\n"
        tell("crontab", "-", stdin=others + os.fsencode(self.render(entry)["crontab"]))

    def remove(self, id: str) -> None:
        others = b"".join(line for line in _read() if not _is_entry(line, id))
        tell("crontab", "-" if others else "-r", stdin=others)

    def obstacle(self, id: str) -> Obstacle | None:
        if ask("pgrep", "-x", "cron|crond|cronie|fcron").returncode == 1:
            return Obstacle("No cron daemon is running.", "Start it, as with `sudo service cron start`.")
        return None


def _read() -> list[bytes]:
    """A crontab that cannot be read must not pass for an empty one, or it would be overwritten."""
    done = ask("crontab", "-l")
    if done.returncode and not any(words in done.stderr for words in (b"no crontab", b"No such file")):
        raise refusal(done)
    return done.stdout.splitlines(keepends=True)


def _is_entry(line: bytes, id: str) -> bool:
    """A line that the owner has commented out is theirs."""
    return line.rstrip().endswith(f" # {id}".encode()) and not line.lstrip().startswith(b"#")


def _quote(word: str) -> str:
    r"""cron ends a command at `%`, even inside quotes, and crons differ over what becomes of `\%` and `\\`.

    So `\%` stands outside the quotes, where the shell reads it alike either way, and no backslash touches another.
    """
    if "%" not in word and "\\" not in word:
        return shlex.quote(word)
    return "'" + word.translate({ord("'"): "'\"'\"'", ord("\\"): "\\''", ord("%"): "'\\%'"}) + "'"
