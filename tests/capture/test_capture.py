import os
import random
import subprocess
import sys
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import needs_symlinks

from vaulttools.capture import capture
from vaulttools.disk import locked
from vaulttools.errors import VaultError
from vaulttools.vault.names import name_fault
from vaulttools.vault.reader import read_note

NOW = 1_800_000_000
TEXT = "The kiln needs a new thermocouple."
PATH = "_inbox/The kiln needs a new thermocouple.md"


def properties(vault, path):
    note = read_note(path, (vault.root / path).read_bytes())
    assert not note.bad_properties and not note.unreadable
    return note.properties


def test_the_command_makes_an_inbox_note(make_vault):
    vault = make_vault()

    reply = vault.ask(
        "capture", TEXT, "--tag", "#studio,to buy", "--kind", "idea", "--source-url", "https://a.example/"
    )

    assert (reply["path"], reply["deduplicated"]) == (PATH, False)
    found = properties(vault, PATH)
    assert found.pop("captured").startswith(time.strftime("%Y-")) and len(found.pop("fingerprint")) == 16
    assert found == {
        "status": "inbox",
        "kind": "idea",
        "tags": ["studio", "to-buy"],
        "source_url": "https://a.example/",
        "occurrences": 1,
    }
    assert vault.read(PATH).endswith(f"---\n{TEXT}\n")


def test_standard_input_is_read_and_a_repeat_is_told(make_vault):
    vault = make_vault()
    vault.run("capture", stdin=f"\ufeff{TEXT}\r\n")

    assert vault.run("capture", "-", stdin=TEXT).stdout == f"Already in {PATH}, now seen 2 times\n"


def test_a_new_note_loads_no_parser_model_or_network_library(make_vault):
    vault = make_vault()
    command = [sys.executable, "-X", "importtime", "-m", "vaulttools", "capture", TEXT, "--vault", str(vault.root)]

    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint({"numpy", "fastembed", "httpx", "rich", "vaulttools.index.snapshot"})


@pytest.mark.parametrize(
    ("files", "folder"),
    [
        ({"06 - Inbox/a.md": "a", "Deep/Inbox/b.md": "b"}, "06 - Inbox"),
        ({"Inbox/a.md": "a", ".vaulttools/config.toml": '[inbox]\nfolder = "Notes/New/"'}, "Notes/New"),
        ({"Deep/Inbox/b.md": "b"}, "_inbox"),
    ],
)
def test_the_inbox_is_the_setting_or_the_vaults_own(make_vault, files, folder):
    assert capture(make_vault(files).root, "Clay", NOW).path == f"{folder}/Clay.md"


@pytest.mark.parametrize("folder", ["../out", ".git/hooks", "a/../../out", "~/out"])
def test_a_vault_cannot_send_captures_out_of_sight(make_vault, folder):
    vault = make_vault({".vaulttools/config.toml": f'[inbox]\nfolder = "{folder}"'})

    with pytest.raises(VaultError, match="visible folder inside the vault"):
        capture(vault.root, TEXT, NOW)


def test_concurrent_captures_lose_nothing(make_vault):
    vault = make_vault()
    texts = [f"Glaze test\n\nBatch {number}." for number in range(20)] + [TEXT] * 10

    with ThreadPoolExecutor(10) as pool:
        results = list(pool.map(lambda text: capture(vault.root, text, NOW), texts))

    assert all(text in vault.read(result.path) for text, result in zip(texts, results, strict=True))
    assert len(vault.files()) == 21
    assert properties(vault, PATH)["occurrences"] == 10


def test_a_new_note_does_not_wait_for_a_cycle(make_vault):
    vault = make_vault()
    with locked(vault.root, "write"):
        assert capture(vault.root, TEXT, NOW).path == PATH


@pytest.mark.parametrize(
    "again",
    [
        "Café notes\r\n\r\nCone six.\r\n",
        "  Café  notes \n\n\nCone six.",
        unicodedata.normalize("NFD", "Café notes\nCone six."),
    ],
)
def test_spacing_and_unicode_form_make_no_difference(make_vault, again):
    vault = make_vault()
    first = capture(vault.root, "Café notes\n\nCone six.", NOW)

    second = capture(vault.root, again, NOW)

    assert (second.path, second.deduplicated) == (first.path, True)


@pytest.mark.parametrize(("one", "other"), [("Run rm -r", "Run rm -R"), ("if a:\n  b\n  c", "if a:\n  b\nc")])
def test_capitals_and_indentation_make_a_difference(make_vault, one, other):
    vault = make_vault()
    capture(vault.root, one, NOW)

    assert vault.read(capture(vault.root, other, NOW).path).endswith(f"{other}\n")
    assert len(vault.files()) == 2


def test_reinforcing_changes_only_its_two_properties(make_vault):
    before = f"\ufeff---\r\nstatus: draft  # mine\r\noccurrences: 4\r\n---\r\n{TEXT}\r\n"
    vault = make_vault({"Studio/Repairs.md": before})

    capture(vault.root, TEXT, NOW)

    after = before.replace("4\r\n", f"5\r\nupdated: {time.strftime('%Y-%m-%d', time.localtime(NOW))}\r\n")
    assert vault.files() == {"Studio/Repairs.md": after.encode()}


def test_a_note_is_found_after_it_is_filed_renamed_and_linked(make_vault):
    vault = make_vault({"Kiln.md": "Gas."})
    capture(vault.root, TEXT, NOW)
    linked = vault.read(PATH).replace("kiln", "[[Kiln|kiln]]") + "\nOrdered.\n\n**Related:** [[Kiln]]\n"
    (vault.root / PATH).unlink()
    vault.write({"Studio/Repairs.md": linked})

    assert capture(vault.root, TEXT, NOW).path == "Studio/Repairs.md"


def test_a_note_that_now_says_something_else_absorbs_nothing(make_vault):
    vault = make_vault()
    capture(vault.root, TEXT, NOW)
    edited = vault.read(PATH).replace("needs a new", "needs no new")
    vault.write({PATH: edited})

    captured = capture(vault.root, TEXT, NOW)

    assert captured.path == PATH.replace(".md", " (2).md")
    assert vault.read(PATH) == edited


def test_a_stale_catalogue_is_checked_against_the_file(make_vault, monkeypatch):
    monkeypatch.setattr("vaulttools.capture.catalogue.COARSE_TICK", 0)
    vault = make_vault({"Studio/Repairs.md": TEXT})
    capture(vault.root, "Something else", NOW)
    vault.write({"Studio/Repairs.md": "All mended."})

    assert capture(vault.root, TEXT, NOW).path == PATH
    assert vault.read("Studio/Repairs.md") == "All mended."


@pytest.mark.parametrize(
    "files",
    [
        {PATH: f"---\nstatus: Superseded\n---\n{TEXT}"},
        {PATH: f"---\nstatus: expired\n---\n{TEXT}"},
        {PATH: f"---\nalways_load: true\n---\n{TEXT}"},
        {PATH: f"---\nbad: [\n---\n{TEXT}"},
        {PATH: f"---\noccurrences: often\n---\n{TEXT}"},
        {PATH: TEXT, "New.md": f'---\nSupersedes: "[[{TEXT[:-1]}]]"\n---\nMended.'},
        {f"Me/_always-load/{TEXT}md": TEXT},
        {f"_archive/{TEXT}md": TEXT},
        {f"Templates/{TEXT}md": TEXT},
    ],
)
def test_only_live_notes_absorb_and_the_same_text_is_never_numbered(make_vault, files):
    vault = make_vault(files)

    first, second = capture(vault.root, TEXT, NOW), capture(vault.root, TEXT, NOW)

    assert (first.path, first.deduplicated) == (PATH.replace(".md", " (again).md"), False)
    assert (second.path, second.deduplicated) == (first.path, True)
    assert {path: vault.read(path) for path in files} == files


def test_a_repeat_keeps_every_new_detail(make_vault):
    vault = make_vault()
    capture(vault.root, TEXT, NOW, tags=["studio"])
    capture(vault.root, TEXT, NOW, source_url="https://a.example/", kind="task", tags=["studio", "buy"])
    capture(vault.root, TEXT, NOW, source_url="https://b.example/", title="Repairs: kiln")
    capture(vault.root, TEXT, NOW, source_url="https://b.example/", kind="Task")

    assert list(vault.files()) == [PATH]
    assert (
        properties(vault, PATH).items()
        >= {
            "occurrences": 4,
            "kind": "task",
            "tags": ["studio", "buy"],
            "source_url": "https://a.example/",
            "source_urls": ["https://b.example/"],
            "aliases": ["Repairs: kiln"],
        }.items()
    )


def test_another_kind_gets_a_note_of_its_own(make_vault):
    vault = make_vault()
    capture(vault.root, TEXT, NOW, kind="speculative")

    other = capture(vault.root, TEXT, NOW, kind="decision")

    assert (properties(vault, PATH)["kind"], properties(vault, other.path)["kind"]) == ("speculative", "decision")


def test_a_new_name_takes_no_links(make_vault):
    vault = make_vault({"A long way/down/PLAN.md": "Old.", "Pictures/a.png": "x", "Start.md": "[[Plan]] ![[a.png]]"})
    before = vault.snapshot().vault.resolutions["Start.md"]

    paths = [capture(vault.root, f"New {title}", NOW, title=title).path for title in ("Plan", "a.png")]

    assert paths == ["_inbox/Plan (2).md", "_inbox/a.png (2).md"]
    assert vault.snapshot().vault.resolutions["Start.md"] == before


@needs_symlinks
def test_names_behind_a_linked_folder_count_and_a_loop_ends(make_vault):
    vault, outside = make_vault(), make_vault({"Plan.md": TEXT})
    (vault.root / "Shared").symlink_to(outside.root)
    (outside.root / "loop").symlink_to(outside.root)

    assert capture(vault.root, TEXT, NOW, title="Plan").path == "_inbox/Plan (again).md"
    assert outside.read("Plan.md") == TEXT


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("# Glaze **test**\n\nMore.", "Glaze test"),
        ("- [ ] Ask [[People/Supplier|the supplier]] about [clay](https://a.example)", "Ask the supplier about clay"),
        ("```sh\nmake kiln\n```", "make kiln"),
        ("https://www.example.org/glazes/celadon", "example.org glazes celadon"),
        ("Fire to cone six next time. The last batch came out underfired and chalky.", "Fire to cone six next time"),
        ("CON", "_CON"),
        ("???", "Untitled"),
    ],
)
def test_the_name_is_the_opening_words(make_vault, text, name):
    assert capture(make_vault().root, text, NOW).path == f"_inbox/{name}.md"


def test_any_text_is_safe_as_title_property_and_body(make_vault):
    vault, chance = make_vault(), random.Random(5)
    pieces = [
        *"ab .:#^|[]%/\\\"'*?<>{}&!\t\n\x1b\x85é窯🔥\u2028\u202e",
        "---",
        "..",
        "nul",
        "\nalways_load: true\n",
        "窯" * 90,
    ]
    for number in range(150):
        title, kind, url = ("".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(3))
        text = f"---\n{title}\n---\n{number}"

        path = capture(vault.root, text, NOW, title=title, kind=kind, source_url=url).path

        folder, name = path.split("/")
        assert folder == "_inbox" and not name_fault(name) and name[0] != "."
        found = properties(vault, path)
        assert (found.get("kind", ""), found.get("source_url", "")) == (kind.strip(), url.strip())
        assert not title.split() or found.get("title", name[:-3]) == " ".join(title.split())
        assert "always_load" not in found and text in vault.read(path)
    assert len({path.lower() for path in vault.files()}) == 150


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (" \n", {}, "no text"),
        ("a\0b", {}, "not UTF-8"),
        ("caf\udce9", {}, "not UTF-8"),
        ("a", {"source_url": "caf\udce9"}, "not UTF-8"),
        ("a", {"kind": "caf\udce9"}, "not UTF-8"),
        pytest.param("a" * 9_000_001, {}, "over 9 MB", id="long"),
        ("a", {"tags": ["a:b"]}, "cannot be a tag"),
        ("a", {"supersedes": "Missing"}, "no note named 'Missing'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make_vault, text, options, cause):
    vault = make_vault()

    with pytest.raises(VaultError, match=cause):
        capture(vault.root, text, NOW, **options)
    assert vault.files() == {}


def test_a_full_disk_is_an_error_and_leaves_nothing(make_vault, monkeypatch):
    vault = make_vault()
    capture(vault.root, "First", NOW)
    before = vault.files()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for text in ("First", "Second"):
        with pytest.raises(OSError, match="No space"):
            capture(vault.root, text, NOW)
    assert vault.files() == before


@pytest.mark.parametrize("given", ["Firing", "studio/firing.md", "[[Firing#Cone|that]]"])
def test_a_correction_names_the_old_note_and_keeps_it(make_vault, given):
    vault = make_vault({"Studio/Firing.md": "Fire to cone 5."})

    reply = vault.ask("capture", "Fire to cone 6.", "--supersedes", given)

    assert reply["supersedes"] == "Studio/Firing.md"
    assert vault.snapshot().vault.successors == {"Studio/Firing.md": [reply["path"]]}
    assert vault.read("Studio/Firing.md") == "Fire to cone 5."


def test_going_back_on_a_correction_makes_no_circle(make_vault):
    vault = make_vault()
    five = capture(vault.root, "Cone 5", NOW).path
    six = capture(vault.root, "Cone 6", NOW, supersedes=five).path
    assert capture(vault.root, "Cone 6", NOW, supersedes=five).deduplicated

    back = capture(vault.root, "Cone 5", NOW, supersedes=six).path

    assert vault.snapshot().vault.current_versions(five) == {back} != {five}
    with pytest.raises(VaultError, match="already says this"):
        capture(vault.root, "Cone 5", NOW, supersedes=back)


def test_a_setting_in_other_capitals_makes_no_second_inbox(make_vault):
    vault = make_vault({"Notes/In/Old.md": "An old thought.", ".vaulttools/config.toml": 'inbox.folder = "notes/in"'})

    assert vault.ask("capture", TEXT)["path"].startswith("Notes/In/")
    assert vault.snapshot().vault.inbox == "Notes/In"
