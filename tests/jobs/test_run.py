import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import DAY, MEMORY

from vaulttools.disk import locked
from vaulttools.scheduling.logbook import Logbook, Run

DIGEST, REVIEW = "_meta/dream/Dream digest.md", "_meta/dream/Dream review.md"


def last_run(vault, name):
    return next(job["last_run"] for job in vault.ask("jobs", "status")["jobs"] if job["name"] == name)


@pytest.fixture
def start():
    """Starts a job, and waits until it has begun its first step."""
    started = []

    def start(vault, name):
        command = [*MEMORY, "jobs", "run", name, "--json", "--vault", str(vault.root)]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        log = Logbook(vault.root, name).log
        while not (log.exists() and log.stat().st_size):
            assert started[-1].poll() is None
            time.sleep(0.02)
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.wait()


def ending(process):
    return json.loads(process.communicate(timeout=120)[0])["ended"]


def test_a_run_is_logged_and_recorded_and_changes_no_note(small_vault):
    vault = small_vault()
    before = vault.files()

    run = vault.ask("jobs", "run", "dream", status=0)

    assert run["ended"] == "ok"
    assert "1 proposal to review" in vault.read(DIGEST)
    assert "1 proposal to review" in Path(run["log"]).read_text()
    assert last_run(vault, "dream")["ended"] == "ok"
    assert vault.files() == before


def test_a_missed_night_is_caught_up_once(small_vault):
    vault = small_vault()
    Logbook(vault.root, "dream").save([Run(time.time() - 3 * DAY, "ok")])

    assert vault.ask("jobs", "run", "dream", "--if-due")["ended"] == "ok"
    assert vault.ask("jobs", "run", "dream", "--if-due")["ended"] == "not due"


def test_ticks_are_applied_only_when_the_owner_has_opted_in(small_vault):
    vault = small_vault()
    vault.run("dream")
    vault.write({REVIEW: vault.read(REVIEW).replace("- [ ] Accept", "- [x] Accept")})

    vault.run("jobs", "run", "dream", status=0)
    assert vault.read("Kiln.md") == "Fires the [[glaze]].\n"

    vault.write({".vaulttools/config.toml": vault.read(".vaulttools/config.toml") + "[apply]\nticked = true\n"})
    vault.run("jobs", "run", "dream", status=0)
    assert vault.read("Kiln.md") != "Fires the [[glaze]].\n"
    assert "[[Glaze" in vault.read("Kiln.md")


def test_trusted_kinds_are_applied_the_same_night_and_leave_the_digest(small_vault):
    vault = small_vault(settings='[apply]\nauto = ["case"]')

    vault.run("jobs", "run", "dream", status=0)

    assert "[[Glaze" in vault.read("Kiln.md")
    assert "proposal to review" not in vault.read(DIGEST)


def test_a_failed_step_is_reported_and_the_cycle_still_runs(small_vault):
    vault = small_vault(settings='[apply]\nauto = ["cases"]')

    done = vault.run("jobs", "run", "dream", "--if-due", status=2)

    assert "the nearest is 'case'" in done.stderr
    assert Logbook(vault.root, "dream").log.read_text().count("1 proposal") == 2
    assert vault.ask("jobs", "status", status=1)["jobs"][0]["last_run"]["ended"] == "failed"


def test_a_job_is_stopped_at_its_budget(small_vault):
    vault = small_vault(settings="[jobs.dream]\nbudget_seconds = 1")

    with locked(vault.root, "write"):  # The cycle waits for this.
        run = vault.ask("jobs", "run", "dream", status=2)

    assert run["ended"] == "over budget"
    assert not (vault.root / DIGEST).exists()
    with locked(vault.root, "cycle", wait=0):  # Nothing was left running.
        assert "jobs.dream.budget_seconds" in last_run(vault, "dream")["message"]


def test_the_watcher_reaching_its_budget_is_no_failure(small_vault):
    vault = small_vault(settings="[jobs.watcher]\nbudget_seconds = 1")
    assert vault.ask("jobs", "run", "watcher", status=0)["ended"] == "ok"


def test_paused_jobs_do_nothing_and_catch_up_on_resume(small_vault):
    vault = small_vault()
    vault.run("pause")

    assert [vault.ask("jobs", "run", "dream", "--if-due", status=0)["ended"] for _ in range(2)] == ["paused"] * 2
    assert [run.ended for run in Logbook(vault.root, "dream").runs()] == ["paused"]
    assert not (vault.root / DIGEST).exists()

    vault.run("resume")
    assert vault.ask("jobs", "run", "dream", "--if-due")["ended"] == "ok"


def test_a_running_job_is_not_started_again_and_pause_stops_it(small_vault, start):
    vault = small_vault()
    process = start(vault, "watcher")

    assert last_run(vault, "watcher")["ended"] == "running"
    assert vault.run("jobs", "run", "watcher", "--if-due", status=0).stdout == ""
    assert "already running" in vault.run("jobs", "run", "watcher", status=2).stderr
    vault.run("pause")

    assert ending(process) == "paused"


def test_uninstalling_stops_the_watcher(small_vault, start, cron):
    vault = small_vault()
    vault.run("jobs", "install", "watcher")
    process = start(vault, "watcher")

    vault.run("jobs", "uninstall")

    assert ending(process) == "interrupted"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_a_shutdown_is_recorded(small_vault, start):
    process = start(small_vault(), "watcher")
    process.send_signal(signal.SIGTERM)
    assert ending(process) == "interrupted"


def test_a_run_that_died_without_a_word_is_known_and_repeated(small_vault):
    vault = small_vault()
    Logbook(vault.root, "inbox").save([Run(time.time() - 1)])

    assert last_run(vault, "inbox")["ended"] == "interrupted"
    assert vault.ask("jobs", "run", "inbox", "--if-due")["ended"] == "ok"


def test_a_damaged_record_does_not_stop_the_job_and_a_long_log_is_rotated(small_vault):
    vault = small_vault()
    log = Logbook(vault.root, "inbox").log
    log.parent.mkdir(parents=True)
    log.write_bytes(b"x" * 2_000_000)
    log.with_suffix(".json").write_bytes(b'{"runs": [{"sta')

    assert vault.ask("jobs", "run", "inbox", "--if-due")["ended"] == "ok"
    assert log.stat().st_size < 1000


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('[jobs.dream]\ncommand = ["apply", "--all"]', "Unknown setting 'jobs.dream.command'"),
        ('[jobs.dream]\nschedule = "* * * * * touch x"', "jobs.dream.schedule"),
    ],
)
def test_a_vault_cannot_supply_a_command(small_vault, settings, cause):
    assert cause in small_vault(settings=settings).run("jobs", "run", "dream", status=2).stderr


def test_python_files_in_the_vault_are_not_imported(small_vault):
    vault = small_vault()
    vault.write({"click.py": "raise SystemExit(2)"})
    command = [sys.executable, "-P", "-m", "vaulttools", "jobs", "run", "inbox"]
    assert subprocess.run(command, cwd=vault.root, capture_output=True, check=False).returncode == 0


def test_a_record_that_cannot_be_opened_counts_as_empty(make_vault, monkeypatch):
    book = Logbook(make_vault().root, "dream")
    book.save([Run(1, "ok")])
    assert len(book.runs()) == 1

    def refuse(path):
        raise PermissionError(path)

    monkeypatch.setattr(Path, "read_bytes", refuse)  # Permissions do not hold root back.

    assert book.runs() == []
