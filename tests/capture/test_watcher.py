"""Each test runs `memory watch` as a process."""

import json
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support import MEMORY

from vaulttools.pause import PAUSED
from vaulttools.proposals.queue import load_queue
from vaulttools.watcher.arrivals import SETTLE_SECONDS

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


def until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


class Running:
    def __init__(self, vault, options, log):
        self._log = log
        with log.open("wb") as out:
            command = [*MEMORY, "watch", "--json", "--vault", vault.root, *options]
            self.process = subprocess.Popen(command, stdout=out, stderr=subprocess.PIPE)
        until(lambda: self.told("notices"))

    def told(self, key):
        assert self.process.poll() in (None, 0), self.process.stderr.read()
        values = [json.loads(line)[key] for line in self._log.read_text().split("\n")[:-1]]
        return list(filter(None, values)) if key == "failure" else [item for value in values for item in value]

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert (self.process.communicate(timeout=60)[1], self.process.returncode) == (b"", 0)


@pytest.fixture
def start(tmp_path):
    started = []

    def start(vault, *options):
        started.append(Running(vault, options, tmp_path / f"{len(started)}.log"))
        return started[-1]

    yield start
    for running in started:
        running.process.kill()
        running.process.wait()
        running.process.stderr.close()


def bodies(vault):
    return sorted(data.decode().partition("\n---\n")[2] for path, data in vault.files().items() if path.endswith(".md"))


def waiting(drop):
    return any(path.name != ".imported" for path in drop.root.iterdir())


def test_two_thousand_files_at_once_give_one_note_each(make_vault, start):
    vault, drop = make_vault(), make_vault()
    files = {f"item {number}.txt": f"Batch {number}\nends here.\n" for number in range(2000)}
    watcher = start(vault, "--drop", drop.root)

    drop.write(files)
    until(lambda: len(watcher.told("imported")) == 2000)
    watcher.stop()

    assert bodies(vault) == sorted(files.values()) and not waiting(drop)
    assert watcher.told("failure") == []


@pytest.mark.parametrize("how", [signal.SIGTERM, getattr(signal, "SIGKILL", None)], ids=["stop", "kill"])
def test_an_end_in_mid_flow_and_a_restart_give_one_note_each(make_vault, start, how):
    files = {f"item {number}.txt": f"Batch {number}\n" for number in range(400)}
    pictures = {f"item {number}.png": b"\0" + str(number).encode() for number in range(0, 400, 4)}
    vault, drop = make_vault(), make_vault(files | pictures)
    first = start(vault, "--drop", drop.root)
    until(lambda: any(vault.root.glob("_inbox/*.md")))

    first.process.send_signal(how)
    assert first.process.wait() == (0 if how == signal.SIGTERM else -how) and waiting(drop)
    vault.run("watch", "--once", "--drop", drop.root, status=0)

    assert bodies(vault) == sorted([*files.values(), *(f"![[{name}]]\n" for name in pictures)])
    assert len(vault.files()) == 600 and not waiting(drop)
    assert all(b"occurrences: 1\n" in data for path, data in vault.files().items() if path.endswith(".md"))


@pytest.mark.parametrize("options", [[], ["--poll"]])
def test_a_file_written_slowly_and_a_save_by_rename_give_one_whole_note_each(make_vault, start, options):
    vault, drop = make_vault(), make_vault()
    watcher = start(vault, "--drop", drop.root, *options)

    drop.write({"saved.md": "Draft.\n", "saved.md.tmp": "Final.\n"})
    (drop.root / "saved.md.tmp").replace(drop.root / "saved.md")
    for number in range(10):
        with (drop.root / "slow.txt").open("a") as file:
            file.write(f"{number}\n")
        time.sleep(SETTLE_SECONDS / 6)
    until(lambda: len(watcher.told("imported")) == 2)
    watcher.stop()

    assert bodies(vault) == ["0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n", "Final.\n"]


@linux_only
def test_a_writer_that_stalls_is_waited_for(make_vault, start):
    vault, drop = make_vault(), make_vault()
    watcher = start(vault, "--drop", drop.root)

    with (drop.root / "a stalled.txt").open("w") as file:
        print("First half,", file=file, flush=True)
        drop.write({"later.txt": "Later.\n"})
        until(lambda: watcher.told("imported"))
        print("second half.", file=file)
    until(lambda: len(watcher.told("imported")) == 2)

    assert bodies(vault) == ["First half,\nsecond half.\n", "Later.\n"]


def test_new_notes_get_proposals_and_are_never_rewritten(make_vault, start):
    text = " ".join(f"Step {number} of the celadon firing holds the kiln at a steady heat." for number in range(12))
    vault = make_vault({"Studio/Celadon firing.md": text, "Studio/Wedging.md": "Knead the clay well."}, days_ago=30)
    watcher = start(vault)
    written = {"Clippings/Clipped.md": text, "_inbox/Typed.md": f"{text}\r\n"}

    vault.write(written)
    until(lambda: {path for proposal in watcher.told("proposals") for path in proposal["paths"]} >= written.keys())
    watcher.stop()

    assert {path: vault.read(path) for path in written} == written
    offered = {proposal["id"] for proposal in watcher.told("proposals")}
    assert offered == {proposal.id for proposal in load_queue(vault.root).proposals}
    assert vault.ask("watch", "--once")["proposals"] == []


def test_it_rests_while_paused_and_catches_up_on_resume(make_vault, start):
    vault, drop = make_vault({PAUSED: ""}), make_vault({"a.txt": "Try ash.\n"})
    watcher = start(vault, "--drop", drop.root)
    time.sleep(SETTLE_SECONDS * 2)
    assert "paused" in watcher.told("notices")[0] and vault.files() == {}

    (vault.root / PAUSED).unlink()
    until(lambda: watcher.told("imported"))

    assert bodies(vault) == ["Try ash.\n"]


def test_it_outlives_a_bad_setting_and_a_replaced_drop_folder(make_vault, start):
    vault, drop = make_vault(), make_vault()
    watcher = start(vault, "--drop", drop.root)

    vault.write({".vaulttools/config.toml": "[inbox"})
    until(lambda: watcher.told("failure"))
    vault.write({".vaulttools/config.toml": "[inbox]\nfolder = 'New'"})
    until(lambda: "inbox New" in watcher.told("notices")[-1])
    shutil.rmtree(drop.root)
    until(drop.root.is_dir)
    drop.write({"a.txt": "Try ash.\n"})
    until(lambda: watcher.told("imported"))

    assert list(vault.files()) == ["New/a.md"] and len(watcher.told("failure")) == 1


def test_once_leaves_the_work_to_a_running_watcher(make_vault, start):
    vault = make_vault()
    start(vault)

    assert "already running" in vault.run("watch", "--once", status=0).stdout
    assert "already running" in vault.run("watch", "--once", "--drop", make_vault().root, status=2).stderr
