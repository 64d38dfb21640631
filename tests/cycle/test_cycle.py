import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from markdown_it import MarkdownIt
from support import DAY, MEMORY

from vaulttools.disk import locked
from vaulttools.dream import dream
from vaulttools.reports.markup import text
from vaulttools.stages import tidying
from vaulttools.stages.meters import METERS

FILES = {"A.md": "[[wrong/Kiln]]\n", "Kiln.md": "text\n"}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


def test_the_demo_shows_each_kind_of_work(make_vault):
    vault = make_vault()

    reply = vault.ask("demo", status=0)

    assert {"lint", "dedup", "inbox", "tidying", "linker"} <= {proposal["stage"] for proposal in reply["proposals"]}
    assert len(vault.read(reply["digest"]).splitlines()) < 40
    assert vault.git("status", "-s", "-uno") == ""
    assert int(vault.git("rev-list", "--count", "HEAD..dream")) == len(reply["proposals"])


def test_a_second_run_rewrites_nothing(make_vault):
    vault = make_vault()
    vault.run("demo", status=0)

    def state():
        files = (path for path in (vault.root / "_meta").rglob("*") if path.is_file())
        return {path: path.stat().st_mtime_ns for path in files}, vault.git("rev-parse", "dream")

    before = state()
    vault.run("dream", "--no-embed", status=0)

    assert state() == before


def test_cron_gets_one_line_and_a_quiet_night_says_so(make_vault):
    vault = make_vault({"A.md": "[[B]]", "B.md": "text"})

    (line,) = vault.run("dream", "--no-embed", status=0).stdout.splitlines()

    assert line.startswith("A quiet night") and "A quiet night" in vault.read("_meta/dream/Dream digest.md")


def test_meters_count_generated_links_apart_and_show_the_change(make_vault):
    vault = make_vault({"A.md": "[[B]]", "B.md": "b", "C.md": "c", "D.md": "d", "_shelf/E.md": "e"})
    dream(vault.root, time.time() - DAY, embed=False)
    vault.write({"C.md": "c\n\n**Related:** [[A]]"})

    reply = vault.ask("meters")

    meters = [reply["meters"][name] for name in ("in_view", "shelved", "connected", "connected_with_generated")]
    assert meters == [4, 1, 0.5, 0.75]
    assert (reply["changes"]["orphans"], reply["changes"]["generated_links"]) == (-1, 1)


def test_a_failing_stage_is_reported_and_the_rest_finish(make_vault, monkeypatch):
    vault = make_vault(FILES)
    monkeypatch.setattr(tidying, "run", lambda snapshot: 1 / 0)

    night = dream(vault.root, time.time(), embed=False)

    assert night.proposals and "The tidying stage failed: ZeroDivisionError" in vault.read(night.digest)


def test_a_failure_gives_status_2(make_vault):
    vault = make_vault(FILES | {".vaulttools/config.toml": 'lint.ignore = ["orphans"]'})

    assert "The lint stage failed" in vault.run("dream", "--no-embed", status=2).stderr


def test_stages_can_be_turned_off(make_vault):
    vault = make_vault(FILES | {".vaulttools/config.toml": 'dream.skip = ["lint"]'})

    assert vault.ask("dream", "--no-embed", "--skip", "linker")["proposals"] == []
    assert len(vault.ask("dream", "--no-embed", "--only", "lint")["proposals"]) == 1


def test_a_model_that_will_not_load_is_said_and_the_rest_runs(make_vault):
    vault = make_vault(FILES | {".vaulttools/config.toml": 'embedding.model = "./no-such-model"'})

    said = vault.run("dream", status=0).stdout

    assert "Nothing was embedded" in said and "Nothing was embedded" in vault.read("_meta/dream/Dream digest.md")


def test_two_cycles_cannot_run_at_once(make_vault):
    vault = make_vault(FILES)

    with locked(vault.root, "cycle"):
        assert "already running" in vault.run("dream", "--no-embed", status=2).stderr


def test_the_owners_own_files_are_never_overwritten(make_vault):
    vault = make_vault(FILES | {"_meta/dream/Dream digest.md": "mine", "_meta/dream/Last night.md": "[[Kiln]]"})

    digest = vault.ask("dream", "--no-embed")["digest"]

    assert (vault.read("_meta/dream/Dream digest.md"), digest) == ("mine", "_meta/dream/Dream digest 2.md")
    assert {link["source"] for link in vault.ask("links")["links"]} == {"A.md", "_meta/dream/Last night.md"}


@pytest.mark.parametrize(
    "words", ["[[A]] ![b](c)", "<b>#tag</b> &amp;", "*a* _b_ `c` $d$ %%e%% ==f== ~~g~~ \\ a_b | ^id"]
)
def test_the_owners_words_stay_words(words):
    tokens = MarkdownIt().enable("strikethrough").parseInline(text(words))[0].children

    assert [(token.type, token.content) for token in tokens] == [("text", words)]


@posix_only
def test_pipes_loops_and_dangling_links_do_not_stop_a_run(make_vault):
    vault = make_vault(FILES)
    os.mkfifo(vault.root / "Pipe.md")
    for name, target in {"loop": vault.root, "up": vault.root.parent, "Self.md": "Self.md", "Gone.md": "x"}.items():
        (vault.root / name).symlink_to(target)

    assert vault.ask("dream", "--no-embed", status=0)["meters"]["in_view"] == 2


@posix_only
@pytest.mark.parametrize("folder", ["_meta", ".vaulttools"])
def test_a_vault_cannot_send_writes_elsewhere(make_vault, tmp_path, folder):
    vault = make_vault(FILES)
    (vault.root / folder).symlink_to(tmp_path)

    assert "symbolic link" in vault.run("dream", "--no-embed", status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_files_that_vanish_in_mid_run_stop_nothing(make_vault):
    vault = make_vault()
    vault.run("demo", status=0)

    def remove_some(what, done, total):
        if what.startswith("Running"):
            for path in sorted(vault.files())[::5]:
                (vault.root / path).unlink()

    assert dream(vault.root, time.time(), embed=False, progress=remove_some).failures == []


def test_everything_at_once_loses_nothing(make_vault):
    vault = make_vault()
    vault.run("demo", status=0)
    commands = [("dream", "--no-embed"), ("apply", "--all"), ("recall", "kiln", "--no-embed"), ("watch", "--once")]
    commands += [("capture", f"Thought number {n}") for n in range(4)]
    notes = len(vault.files())

    with ThreadPoolExecutor(len(commands)) as pool:
        list(pool.map(lambda command: vault.run(*command), commands))

    texts = b"".join(vault.files().values()).decode()
    assert all(f"Thought number {n}" in texts for n in range(4)) and len(vault.files()) >= notes + 4
    assert vault.snapshot().journal.damaged == []


@posix_only
def test_a_killed_cycle_leaves_whole_reports_and_no_lock(make_vault):
    vault = make_vault(FILES)
    with subprocess.Popen([*MEMORY, "dream", "--no-embed", "--vault", vault.root], stdout=subprocess.DEVNULL) as cycle:
        while cycle.poll() is None and not (vault.root / "_meta/dream").exists():
            time.sleep(0.001)
        cycle.kill()

    assert all(b"Written by vaulttools" in path.read_bytes() for path in vault.root.glob("_meta/dream/Dream *.*"))
    assert vault.ask("dream", "--no-embed", status=0)["proposals"]
    assert list(vault.root.glob("_meta/**/*.tmp")) == []


def test_a_change_too_small_to_show_is_not_shown():
    assert [METERS["quality"].change(0.866, earlier) for earlier in (0.864, 0.85, None)] == ["", "+0.02", ""]
