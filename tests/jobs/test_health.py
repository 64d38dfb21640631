import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import closing

import apsw
import msgspec
import pytest
from support import DAY, MEMORY

from vaulttools.config import CONFIG_FILE, Config, load_config
from vaulttools.disk import cache_folder
from vaulttools.scheduling.logbook import Logbook, Run
from vaulttools.vault.note import Note

BASH = shutil.which("bash")


def troubles(vault, verdict, **options):
    checks = vault.ask("doctor", **options)["checks"]
    assert all(check["fix"] for check in checks if check["status"] in ("warning", "failed"))
    return {check["check"]: check for check in checks if check["status"] == verdict}


def test_init_changes_no_behaviour_and_each_example_is_a_real_setting(make_vault):
    vault = make_vault({"00 Inbox/Idea.md": '---\ntype: a "b"\n---\n', "Kiln.md": "---\ntype: tool\n---\n"})

    assert vault.ask("init", status=0)["written"]
    assert load_config(vault.root) == Config()

    vault.write({CONFIG_FILE: re.sub(r"(?m)^# (\w+ = )", r"\1", vault.read(CONFIG_FILE))})
    config = load_config(vault.root)
    assert (config.inbox.folder, config.lint.kinds, config.apply.ticked) == ("00 Inbox", ('a "b"', "tool"), True)


def test_init_sets_what_would_otherwise_go_wrong(make_vault):
    vault = make_vault({"site/node_modules/a/README.md": "", ".obsidian-mac/core-plugins.json": "{}", "Kiln.md": ""})
    vault.run("init")
    config = load_config(vault.root)
    assert (config.exclude, config.obsidian_folder) == (("site/node_modules",), ".obsidian-mac")


@pytest.mark.parametrize(
    ("sentence", "offered"),
    [("窯は一晩かけて冷ます。", True), ("Der Ofen kühlt über Nacht ab. ", True), ("The kiln cools slowly. ", False)],
)
def test_init_offers_a_multilingual_model_where_the_notes_are_not_english(make_vault, sentence, offered):
    vault = make_vault({f"{number}.md": sentence * 100 for number in range(5)})
    assert ("multilingual" in vault.run("init", "--dry-run").stdout) == offered
    assert not (vault.root / ".vaulttools").exists()


def test_init_says_nothing_of_git_ignored_notes(make_vault):
    kinds = {"A.md": "tool", "B.md": "recipe", "Private/C.md": "diagnosis"}
    files = {path: f"---\ntype: {kind}\n---\n" for path, kind in kinds.items()}
    vault = make_vault(files | {".gitignore": "Private/\n"}, git=True)
    vault.run("init")
    assert "recipe" in vault.read(CONFIG_FILE)
    assert "diagnosis" not in vault.read(CONFIG_FILE)


def test_init_keeps_settings_and_installs_only_when_told(small_vault, cron):
    vault = small_vault()
    before = vault.read(CONFIG_FILE)

    assert "memory jobs install" in vault.run("init").stdout
    assert not cron.crontab.exists()
    vault.run("init", "--schedule")

    assert "jobs run dream" in cron.crontab.read_text()
    assert vault.read(CONFIG_FILE) == before


@pytest.mark.parametrize(("keys", "installed"), [(b"y\ny\n", True), (b"y\nn\n", False), (b"n\n", False)])
def test_init_asks_a_terminal(small_vault, cron, keys, installed):
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as typing, open(terminal, "r+b", buffering=0) as screen:
        typing.write(keys)
        command = [*MEMORY, "init", "--vault", small_vault().root]
        subprocess.run(command, stdin=screen, stdout=screen, timeout=120, check=True)
    assert cron.crontab.exists() == installed


def test_status_shows_the_cycle_the_queue_and_the_inbox(small_vault):
    vault = small_vault()
    assert vault.ask("status")["last_cycle"] is None

    vault.run("dream", "--only", "lint")
    review = "_meta/dream/Dream review.md"
    vault.write({review: vault.read(review).replace("- [ ] Never", "- [x] Never"), "_inbox/Idea.md": "Salt glaze.\n"})
    status = vault.ask("status")

    assert status["last_cycle"]["digest"] == "_meta/dream/Dream digest.md"
    assert status["queue"] == {"waiting": 1, "ticked": 1, "by_stage": {"lint": 1}}
    assert status["inbox"] == {"folder": "_inbox", "notes": 1}
    assert "1 waiting (lint 1)" in vault.run("status").stdout


def test_doctor_passes_a_plain_folder_and_leaves_no_trace(make_vault, computer):
    vault = make_vault({"Kiln.md": "---\nheat: .nan\n---\nHot.\n", "Bad.md": b"\xff\xfe"})

    assert troubles(vault, "warning", status=0).keys() - {"model"} == {"vectors", "schedule"}
    assert sorted(os.listdir(vault.root)) == ["Bad.md", "Kiln.md"]
    assert not list(computer.home.rglob("*.onnx"))


@pytest.mark.parametrize(
    ("settings", "check", "cause"),
    [
        ("[dream\n", "settings", "line 1"),
        ('[lint]\nignore = ["orphans"]', "settings", "the nearest is 'orphan'"),
        ('[jobs.inbox]\nschedule = "often"', "settings", "jobs.inbox.schedule"),
        ('[embedding]\nmodel = "Empty"', "model", "model.onnx"),
    ],
)
def test_doctor_names_a_bad_setting(make_vault, settings, check, cause):
    failed = troubles(make_vault({CONFIG_FILE: settings, "Empty/Kiln.md": "Hot.\n"}), "failed", status=1)
    assert failed.keys() == {check}
    assert cause in failed[check]["message"]


def misindex(vault, **fields):
    vault.settle().snapshot()
    with closing(apsw.Connection(str(cache_folder(vault.root) / "notes.db"))) as database:
        stored = msgspec.msgpack.decode(database.execute("select entries from batch").get)
        wrong = {path: (stamp, Note(path, **fields)) for path, (stamp, _) in stored.items()}
        database.execute("update batch set entries = ?", (msgspec.msgpack.encode(wrong),))


def test_doctor_finds_an_index_that_differs_from_the_notes_and_its_fix_works(make_vault):
    vault = make_vault({"Kiln.md": "Fires [[Glaze]].\n"})
    misindex(vault)

    assert str(cache_folder(vault.root)) in troubles(vault, "failed", status=1)["index"]["fix"]
    shutil.rmtree(cache_folder(vault.root))
    assert "index" in troubles(vault, "ok", status=0)


def test_doctor_finds_a_note_that_the_index_wrongly_calls_too_large(make_vault):
    vault = make_vault({"Kiln.md": "Hot.\n"})
    misindex(vault, unreadable="it is over 10 MB")

    assert "Kiln.md" in troubles(vault, "failed", status=1)["index"]["message"]


def test_doctor_finds_a_broken_repository_and_a_cache_that_cannot_be_written(make_vault, monkeypatch):
    vault = make_vault({"Kiln.md": "Hot.\n"}, git=True)
    vault.write({".git/index": "torn"})
    monkeypatch.setenv("VAULTTOOLS_CACHE_DIR", str(vault.root / "Kiln.md"))

    assert troubles(vault, "failed", status=1).keys() == {"git", "writing"}


def test_doctor_reports_git_the_journal_and_jobs(small_vault, cron):
    vault = small_vault(settings='exclude = ["Clipings"]')
    vault.write({".gitignore": ".vaulttools/\n", ".vaulttools/journal/a.jsonl": "{torn"})
    vault.git("init", "-q")
    vault.commit()
    vault.run("jobs", "install", "dream")
    cron.program("pgrep", "exit 1")
    book = Logbook(vault.root, "dream")
    os.utime(book.installed, (time.time() - 9 * DAY,) * 2)
    book.save([Run(time.time() - 3 * DAY, "failed", message="The disk is full")])

    shown = vault.run("doctor", status=1).stdout

    for words in ("Clipings", "git ignores the journal", "a.jsonl:1", "No cron daemon", "overdue", "The disk is full"):
        assert words in shown


@pytest.mark.skipif(not BASH or sys.platform != "linux", reason="It needs bash 4.4")
def test_bash_completes_commands_and_options_outside_a_vault(computer):
    scripts = os.path.dirname(sys.executable)
    script = """
        eval "$(memory completion bash)"
        COMP_WORDS=(memory jobs un) COMP_CWORD=2; _memory_completion memory
        COMP_WORDS=(memory apply --tic) COMP_CWORD=2; _memory_completion memory
        echo "${COMPREPLY[@]}"
    """
    environment = os.environ | {"PATH": f"{scripts}:/usr/bin:/bin"}
    done = subprocess.run([BASH, "-c", script], cwd=computer.home, env=environment, capture_output=True, check=True)
    assert done.stdout.split() == [b"uninstall", b"--ticked"]
