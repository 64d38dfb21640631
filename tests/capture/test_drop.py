import os
import plistlib

import pytest
from support import needs_symlinks

from vaulttools.errors import VaultError
from vaulttools.pause import PAUSED
from vaulttools.proposals import intake
from vaulttools.watcher import watch_once

PNG = b"\x89PNG\r\n\x1a\n\0\0"
TOKEN = "ghp_" + "aB3" * 12
IN_VAULT = {".vaulttools/config.toml": '[inbox]\ndrop_folder = "Drop"'}


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr("vaulttools.watcher.drop.SETTLE_SECONDS", 0)
    monkeypatch.setattr("vaulttools.watcher.notes._proposals_for", lambda *_: [])


def sweep(vault, drop=None):
    done = watch_once(vault.root, drop and drop.root)
    assert not done.failure
    return done


def test_files_become_notes_and_their_originals_are_kept(make_vault):
    files = {
        "Idea.txt": b"Try ash.",
        "sub/Idea.md": b"Try salt.",
        "Shop.url": b"[InternetShortcut]\r\nURL=https://shop.example/\r\n",
        "Maker.webloc": plistlib.dumps({"URL": "https://maker.example/"}),
    }
    vault, drop = make_vault(), make_vault(files)

    sweep(vault, drop)

    assert {path: data.splitlines()[-1] for path, data in vault.files().items()} == {
        "_inbox/Idea.md": b"Try ash.",
        "_inbox/Idea (2).md": b"Try salt.",
        "_inbox/Shop.md": b"https://shop.example/",
        "_inbox/Maker.md": b"https://maker.example/",
    }
    assert drop.files() == {f".imported/{name}": data for name, data in (files | {".gitignore": b"*\n"}).items()}


def test_a_name_dropped_again_overwrites_no_original(make_vault):
    vault, drop = make_vault(), make_vault()
    for text in ("One.", "Two."):
        drop.write({"a.txt": text})
        sweep(vault, drop)

    assert (drop.read(".imported/a.txt"), drop.read(".imported/a (2).txt")) == ("One.", "Two.")


@pytest.mark.parametrize(
    ("setting", "place"), [("/", ""), ("Files/New", "Files/New/"), ("./", "_inbox/"), ("./assets", "_inbox/assets/")]
)
def test_attachments_go_where_obsidian_puts_them_once(make_vault, setting, place):
    vault = make_vault(
        {".obsidian/app.json": f'{{"attachmentFolderPath": "{setting}"}}', "Old/pot 1.png": PNG + b"old"}
    )
    drop = make_vault({"pot #1.png": PNG, "same.png": PNG})

    first, second = sweep(vault, drop).imported

    assert first.captured.attachment == f"{place}pot 1 (2).png" and second.captured.deduplicated
    assert vault.files()[first.captured.attachment] == PNG and len(vault.files()) == 4
    assert list(vault.snapshot().vault.edges()) == [("_inbox/pot 1.md", first.captured.attachment, "embed")]


def test_pdfs_are_embedded_and_scans_with_one_caption_stay_apart(make_vault, make_pdf):
    vault = make_vault()
    drop = make_vault({"a.pdf": make_pdf(["Scanned"]), "b.pdf": make_pdf(["Scanned", ""]), "c.pdf": make_pdf([""])})

    sweep(vault, drop)

    bodies = [vault.read(f"_inbox/{name}.md").rpartition("---\n")[2] for name in "abc"]
    assert bodies == ["![[a.pdf]]\n\nScanned\n", "![[b.pdf]]\n\nScanned\n", "![[c.pdf]]\n"]


def test_no_dropped_credential_reaches_git(make_vault, make_pdf):
    vault = make_vault(IN_VAULT, git=True)
    vault.write({"Drop/a.txt": f"Use {TOKEN}", "Drop/b.pdf": make_pdf([f"Or {TOKEN}"])})

    done = sweep(vault)
    vault.commit()

    assert [imported.captured.redacted for imported in done.imported] == [["GitHub token"]] * 2
    assert TOKEN not in vault.git("log", "-p", "--text")


@needs_symlinks
def test_what_cannot_be_read_stays_and_is_reported_once(make_vault):
    files = {"bad.md": b"caf\xe9", "bad.pdf": b"%PDF-", "empty.txt": b"", "keys.json": TOKEN.encode()}
    vault, drop, other = make_vault(), make_vault(files), make_vault({"Secret.md": "Secret."})
    (drop.root / "link.md").symlink_to(other.root / "Secret.md")
    (drop.root / "linked").symlink_to(other.root)

    assert {left.source for left in sweep(vault, drop).left} == {*files, "link.md", "linked"}
    assert sweep(vault, drop).left == []
    assert vault.files() == {} and drop.files().items() >= files.items()

    drop.write({"bad.md": "café"})
    assert [imported.source for imported in sweep(vault, drop).imported] == ["bad.md"]


def test_temporary_files_are_ignored(make_vault):
    names = [".DS_Store", "~$a.docx", "a.md~", "a.crdownload", "b.pdf", "b.pdf.part", "c.TMP", "d.download/d.txt"]
    vault, drop = make_vault(), make_vault(dict.fromkeys(names, "Half"))

    done = sweep(vault, drop)

    assert (done.imported, done.left, sorted(drop.files())) == ([], [], sorted(names))


def test_a_persons_note_is_not_stamped_by_a_dropped_copy(make_vault):
    vault, drop = make_vault({"Inbox/Mine.md": "Try ash."}), make_vault({"copy.txt": "Try ash."})

    [imported] = sweep(vault, drop).imported

    assert imported.captured.deduplicated and vault.files() == {"Inbox/Mine.md": b"Try ash."}


def test_a_stop_before_the_original_is_put_away_repeats_nothing(make_vault):
    vault, drop = make_vault(), make_vault({"a.txt": "Try ash.", "b.png": PNG, ".imported": "in the way"})
    assert "cannot be put away" in sweep(vault, drop).left[0].reason
    before = vault.files()
    (drop.root / ".imported").unlink()

    assert len(sweep(vault, drop).imported) == 2
    assert vault.files() == before


def test_the_original_stays_while_the_vault_cannot_be_written(make_vault, monkeypatch):
    vault, drop = make_vault(), make_vault({"a.txt": "Try ash."})

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(intake, "write_atomically", full)
        patch.delenv("VAULTTOOLS_DEBUG", raising=False)
        assert "No space" in watch_once(vault.root, drop.root).failure
    assert list(drop.files()) == ["a.txt"]
    assert len(sweep(vault, drop).imported) == 1


def test_a_drop_folder_in_the_vault_keeps_names_and_links(make_vault):
    vault = make_vault(IN_VAULT | {"Drop/Idea.md": "Try ash.", "Drop/used.png": PNG, "Start.md": "![[used.png]]"})

    done = sweep(vault)

    assert [imported.captured.path for imported in done.imported] == ["_inbox/Idea.md"]
    assert [(left.source, left.reason[:17]) for left in done.left] == [("used.png", "Start.md links to")]


@needs_symlinks
@pytest.mark.parametrize("setting", ["../elsewhere", "{outside}", "Link", ".git", ".", "_inbox", "Files"])
def test_a_vault_cannot_name_a_drop_folder_outside_it_or_one_in_use(make_vault, setting):
    outside = make_vault({"a.txt": "Mine."})
    config = f"[inbox]\ndrop_folder = '{setting.format(outside=outside.root)}'"
    vault = make_vault({".vaulttools/config.toml": config, ".obsidian/app.json": '{"attachmentFolderPath": "Files"}'})
    (vault.root / "Link").symlink_to(outside.root)

    with pytest.raises(VaultError):
        watch_once(vault.root)
    assert list(outside.files()) == ["a.txt"]


def test_the_users_settings_can_name_a_drop_folder_outside_the_vault(make_vault, monkeypatch):
    vault, drop = make_vault(), make_vault({"a.txt": "Try ash."})
    settings = make_vault({"config.toml": f"[drop_folders]\n'{vault.root}' = '{drop.root}'"})
    monkeypatch.setenv("VAULTTOOLS_CONFIG_DIR", os.fspath(settings.root))

    assert len(sweep(vault).imported) == 1


def test_nothing_is_done_while_paused(make_vault):
    vault, drop = make_vault({PAUSED: ""}), make_vault({"a.txt": "Try ash."})

    assert "paused" in sweep(vault, drop).notices[0]
    assert vault.files() == {}


@pytest.mark.parametrize(("name", "link"), [("img.png", "IMG.PNG"), ("cafe\u0301.png", "café.png")])
def test_a_note_keeps_its_picture_however_it_spells_the_name(make_vault, name, link):
    vault, drop = make_vault({f"old/{name}": b"\0old"}), make_vault({name: b"\0new", "Trip.md": f"Sunny. ![[{link}]]"})

    vault.run("watch", "--once", "--drop", drop.root, status=0)

    assert vault.files()[vault.ask("links", "Trip")["links"][0]["target"]] == b"\0new"


def test_dropped_notes_keep_their_own_pictures(make_vault, tmp_path):
    vault = make_vault({".gitignore": "scans/\n", "scans/Secret.png": b"\0b"}, git=True)
    for trip in "ab":
        (tmp_path / trip).mkdir()
        (tmp_path / trip / "pic.png").write_bytes(b"\0" + trip.encode())
        (tmp_path / trip / f"Trip {trip}.md").write_text(f"Trip {trip} was sunny. ![](pic.png)\n")

    vault.run("watch", "--once", "--drop", tmp_path, status=0)

    shown = [vault.ask("links", f"Trip {trip}")["links"][0]["target"] for trip in "ab"]
    assert [vault.files()[path] for path in shown] == [b"\0a", b"\0b"] and "scans/Secret.png" not in shown
