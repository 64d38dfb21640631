import os
import plistlib
import random
import shutil
import subprocess
import sys
import time

import pytest
from support import DAY

from vaulttools.scheduling.logbook import Logbook, Run
from vaulttools.scheduling.schedulers.base import Entry
from vaulttools.scheduling.schedulers.cron import Cron

AWKWARD = 'Ann\'s "100%" $HOME `x` \\% #é'
SYSTEMD_ANALYZE = shutil.which("systemd-analyze")
OWN_LINES = b"MAILTO=owner@example.org\n\n# caf\xe9\n0 4 * * * backup --date $(date +\\%F)\n"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="These schedulers and names are not Windows'")


def verbs(reply):
    return [(action["action"], action["job"], action["scheduler"]) for action in reply["actions"]]


def test_installing_can_be_repeated_and_leaves_other_entries_alone(small_vault, cron):
    cron.crontab.write_bytes(OWN_LINES)
    first, second = small_vault("A/Notes"), small_vault("B/Notes")

    assert verbs(first.ask("jobs", "install")) == [("add", "dream", "cron"), ("add", "inbox", "cron")]
    with_first = cron.crontab.read_bytes()
    assert verbs(first.ask("jobs", "install")) == [("keep", "dream", "cron"), ("keep", "inbox", "cron")]
    assert cron.crontab.read_bytes() == with_first
    assert with_first.startswith(OWN_LINES)

    second.run("jobs", "install")
    assert cron.crontab.read_bytes().count(b"--if-due") == 4
    second.run("jobs", "uninstall")
    assert cron.crontab.read_bytes() == with_first
    first.run("jobs", "uninstall")
    assert cron.crontab.read_bytes() == OWN_LINES


def test_a_dry_run_shows_the_very_lines(small_vault, cron):
    vault = small_vault()
    shown = vault.run("jobs", "install", "--dry-run").stdout
    assert not cron.crontab.exists()

    vault.run("jobs", "install")
    assert [line.strip() for line in shown.splitlines() if "--if-due" in line] == cron.crontab.read_text().splitlines()


def test_a_crontab_that_cannot_be_read_is_not_overwritten_and_does_not_bar_systemd(small_vault, computer):
    computer.program("crontab", 'echo "crontab: permission denied" >&2; exit 1')
    assert "permission denied" in small_vault().run("jobs", "install", status=2).stderr
    assert set(computer.calls("crontab")) == {"-l"}

    computer.program("systemctl")
    assert verbs(small_vault().ask("jobs", "install", "dream")) == [("add", "dream", "systemd")]


def test_the_cron_line_works_in_a_bare_environment_on_an_awkward_path(small_vault, cron):
    vault = small_vault(AWKWARD)
    vault.run("jobs", "install", "dream")

    done = cron.run_cron_line("dream")

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")  # cron would mail any output.
    assert (vault.root / "_meta/dream/Dream digest.md").exists()
    assert vault.ask("jobs", "status")["jobs"][0]["last_run"]["ended"] == "ok"


def test_any_words_survive_cron_and_the_shell(cron):
    draw = random.Random(1)
    words = ["".join(draw.choices("%\\'\" $`#é;*a", k=draw.randint(1, 6))) for _ in range(500)]
    cron.crontab.write_text(Cron().render(Entry("x-job", "", ["printf", "%s\\n", *words], {}, [0]))["crontab"])
    assert cron.run_cron_line("job").stdout.decode().splitlines() == words


def test_a_line_break_in_the_path_is_refused(small_vault, cron):
    assert "control character" in small_vault("Two\nlines").run("jobs", "install", status=2).stderr
    assert not cron.crontab.exists()


def test_a_new_schedule_shows_as_outdated_until_installed(small_vault, cron):
    vault = small_vault()
    vault.run("jobs", "install", "dream")
    vault.write({".vaulttools/config.toml": '[jobs.dream]\nschedule = "22:07"'})

    assert vault.ask("jobs", "status")["jobs"][0]["outdated"]
    assert verbs(vault.ask("jobs", "install", "dream")) == [("update", "dream", "cron")]
    assert [line.split()[0] for line in cron.crontab.read_text().splitlines()] == ["7,22,37,52"]


def test_the_jobs_of_a_deleted_vault_can_be_uninstalled(small_vault, cron):
    vault = small_vault()
    vault.run("jobs", "install")
    shutil.rmtree(vault.root)

    vault.run("jobs", "uninstall", status=0)

    assert not cron.crontab.exists()
    assert not vault.root.exists()


@pytest.mark.parametrize(
    ("installed_ago", "ran_ago", "paused", "overdue"),
    [
        (60, None, False, False),
        (DAY / 4, None, False, True),
        (9 * DAY, DAY, False, False),
        (9 * DAY, 3 * DAY, False, True),
        (9 * DAY, 3 * DAY, True, False),
        (60, 3 * DAY, False, False),
    ],
)
def test_when_a_job_is_overdue(small_vault, cron, installed_ago, ran_ago, paused, overdue):
    vault = small_vault()
    vault.run("jobs", "install", "dream")
    book = Logbook(vault.root, "dream")
    os.utime(book.installed, (time.time() - installed_ago,) * 2)
    book.save([Run(time.time() - ran_ago, "ok")] if ran_ago else [])
    if paused:
        vault.run("pause")

    assert vault.ask("jobs", "status", status=int(overdue))["jobs"][0]["overdue"] == overdue


def test_with_no_scheduler_nothing_is_installed(small_vault, computer):
    assert "no cron" in small_vault().run("jobs", "install", status=2).stderr
    assert "not available" in small_vault().run("jobs", "install", "--scheduler", "systemd", status=2).stderr
    assert not (computer.home / ".config").exists()


def test_moving_to_systemd_and_away_leaves_nothing_behind(small_vault, cron):
    vault, units = small_vault(), cron.home / ".config/systemd/user"
    vault.run("jobs", "install", "dream")
    cron.program("systemctl")

    assert verbs(vault.ask("jobs", "install", "dream")) == [("keep", "dream", "cron")]
    moved = vault.ask("jobs", "install", "dream", "--scheduler", "systemd")

    assert verbs(moved) == [("add", "dream", "systemd"), ("remove", "dream", "cron")]
    assert not cron.crontab.exists()
    (timer,) = units.glob("*.timer")
    assert f"--user enable --now {timer.name}" in cron.calls("systemctl")

    vault.run("jobs", "uninstall")
    assert f"--user disable --now {timer.name}" in cron.calls("systemctl")
    assert not list(units.iterdir())


@pytest.mark.skipif(not SYSTEMD_ANALYZE, reason="systemd is not installed")
def test_systemd_accepts_the_units(small_vault, computer):
    computer.program("systemctl")
    small_vault(AWKWARD).run("jobs", "install", "dream", "inbox", "watcher")
    units = sorted((computer.home / ".config/systemd/user").iterdir())

    environment = {"HOME": str(computer.home), "XDG_RUNTIME_DIR": str(computer.home)}
    command = [SYSTEMD_ANALYZE, "--user", "verify", *units]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    assert len(units) == 6
    assert done.returncode == 0, done.stderr
    assert "vaulttools" not in done.stderr


def test_a_launchd_agent_is_loaded_and_removed(small_vault, computer):
    computer.program("launchctl")
    vault = small_vault("R&D <100%>")
    vault.run("jobs", "install", "dream")

    (file,) = (computer.home / "Library/LaunchAgents").iterdir()
    agent = plistlib.loads(file.read_bytes())
    assert agent["ProgramArguments"][-5:] == ["run", "dream", "--if-due", "--vault", str(vault.root)]
    assert agent["StartCalendarInterval"] == [{"Minute": minute} for minute in (0, 15, 30, 45)]
    assert f"bootstrap gui/{os.getuid()} {file}" in computer.calls("launchctl")

    vault.run("jobs", "uninstall")
    assert computer.calls("launchctl")[-1] == f"bootout gui/{os.getuid()}/{agent['Label']}"
    assert not file.exists()


def test_for_windows_the_commands_are_only_printed(small_vault, cron):
    vault = small_vault("Ann's ’26 notes")
    vault.run("jobs", "install", "dream")
    before = cron.crontab.read_bytes()

    shown = vault.run("jobs", "install", "dream", "--scheduler", "windows").stdout

    assert "Register-ScheduledTask" in shown
    assert f"--if-due --vault \"{vault.root.parent}/Ann''s ’’26 notes\"'" in shown
    assert cron.crontab.read_bytes() == before
