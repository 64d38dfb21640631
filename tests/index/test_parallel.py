"""Work that is spread over processes. Each case is a program of its own, since forking needs one without threads."""

import os
import subprocess
import sys
import time

import filelock
import pytest

pytestmark = pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="one core gets no helpers")

PROGRAM = """
import os, sys, threading, time
from multiprocessing import parent_process
from vaulttools.index.parallel import map_batches

def work(number):
    time.sleep(0.01)
    {fault}
    return number, os.getpid(), bytes(300_000)

if __name__ == "__main__":
    {before}
    done = list(map_batches(work, list(range({count}))))
    print(sorted(number for number, _, _ in done) == list(range({count})), len({{pid for _, pid, _ in done}}) > 1)
"""
A_THREAD = "threading.Thread(target=time.sleep, args=[60], daemon=True).start()"


@pytest.fixture
def start(tmp_path):
    def start(fault="", before="", count=200):
        (tmp_path / "program.py").write_text(PROGRAM.format(fault=fault, before=before, count=count))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "program.py"], cwd=tmp_path, text=True, **pipes)

    return start


@pytest.mark.parametrize("before", ["", A_THREAD], ids=["forked where that is safe", "spawned"])
def test_helpers_share_the_work_and_each_result_comes_once(start, before):
    assert start(before=before).communicate(timeout=60) == ("True True\n", "")


@pytest.mark.parametrize("fault", ["os._exit(1)", "raise MemoryError", "time.sleep(600)"])
def test_a_helper_that_dies_or_hangs_costs_only_time(start, fault):
    assert start(fault=f"if parent_process(): {fault}", count=50).communicate(timeout=60) == ("True False\n", "")


def test_a_batch_that_fails_is_reported_once(start):
    output, errors = start(fault="assert number != 3, 'a bad batch'", count=50).communicate(timeout=60)

    assert (output, errors.count("Traceback"), errors.splitlines()[-1]) == ("", 1, "AssertionError: a bad batch")


def test_helpers_do_not_keep_the_lock_of_a_killed_command(start, tmp_path):
    before = "import filelock; lock = filelock.FileLock('lock'); lock.acquire()"
    program = start(fault="if parent_process(): open('begun', 'w').close()", before=before, count=50_000)
    while not (tmp_path / "begun").exists() and program.poll() is None:
        time.sleep(0.01)

    program.kill()

    assert program.communicate(timeout=20) == ("", "")
    with filelock.FileLock(tmp_path / "lock", timeout=20) as lock:
        assert lock.is_locked
