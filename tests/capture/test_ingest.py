import os
import random
import sys

import pytest

from vaulttools.capture.ingest import ingest
from vaulttools.errors import VaultError
from vaulttools.proposals import intake
from vaulttools.vault.reader import read_note

NOW = 1_800_000_000
MANUAL = """# Kiln manual

Read [[#Cooling]] first.

## Loading

Leave a gap.[^gap] See the [chart][c].

```sh
## not a heading
```

## Firing
### Slowly

Go slowly, as in [[#Loading|loading]]. ^slow

## Cooling

Wait a day, and see [[#^slow]].

[^gap]: Two fingers.
[c]: https://a.example/chart
"""


@pytest.fixture
def bring(make_vault):
    """bring(vault, name, content) ingests a file from outside the vault."""
    folder = make_vault()

    def bring(vault, name, content, **options):
        folder.write({name: content})
        return ingest(vault.root, str(folder.root / name), NOW, **options)

    return bring


def test_markdown_keeps_its_properties_but_cannot_steer_the_vault(make_vault, bring):
    vault = make_vault({"Rule.md": "Keep me."})
    text = (
        "---\nauthor: {name: No}\ntags: [clay]\nAlways_Load: true\nsupersedes: Rule\nupdated: 2020-01-01\n---\nBody.\n"
    )

    paths = {
        bring(vault, "Glaze.MD", variant, tags=["new"]).path
        for variant in (text, "\ufeff" + text.replace("\n", "\r\n"), text)
    }

    assert paths == {"_inbox/Glaze.md"}
    found = vault.snapshot().vault
    note = found.notes["_inbox/Glaze.md"]
    assert (note.get("author"), note.tags, note.get("occurrences")) == ({"name": "No"}, ["clay", "new"], 3)
    assert note.get("original_always_load") and not found.why_protected(note) and not found.successors


def test_html_gives_the_article_without_the_furniture(make_vault, bring):
    vault = make_vault()
    prose = "<p>Celadon is fired in reduction, and its iron turns the glaze a soft green. Café potters love it.</p>" * 4
    page = f"""<html><head><meta charset="utf-8"><title>Celadon | Pots</title><script>track()</script></head><body>
    <nav><a href="/">Home page</a></nav><article><h1>Celadon</h1>{prose}<h2>Recipe<a href="#r">¶</a></h2>
    <p>Use the <a href="https://a.example/ash">ash of pine</a> and <a href="f.html">feldspar</a>, in equal parts by weight.</p><pre><b># mix
  stir</b></pre></article></body></html>"""

    text = vault.read(bring(vault, "page.html", page).path)

    assert list(vault.files()) == ["_inbox/Celadon.md"]
    assert (
        "## Recipe\n" in text
        and "and feldspar," in text
        and "[ash of pine](https://a.example/ash)" in text
        and "Café" in text
    )
    assert "```\n# mix\n  stir\n```" in text
    assert "track()" not in text and "Home page" not in text


def test_a_pdf_is_text_and_is_split_at_its_bookmarks(make_vault, bring, make_pdf):
    vault = make_vault()
    pdf = make_pdf(["Loading\nSee [[1]] and #cone 100%%", "Go slowly."], {"Loading": 0, "Firing": 1})

    captured = bring(vault, "Manual.pdf", pdf, split=True)

    assert captured.parts == ["_inbox/Manual, part 1 - Loading.md", "_inbox/Manual, part 2 - Firing.md"]
    assert vault.read(captured.parts[1]).endswith("## Firing\nGo slowly.\n")
    first = vault.snapshot().vault.notes[captured.parts[0]]
    assert first.tags == [] and {link.kind for link in first.links} == {"property"}


def test_what_cannot_be_read_leaves_nothing_and_the_rest_comes_in(make_vault, make_pdf):
    vault = make_vault()
    causes = {
        "latin.txt": (b"caf\xe9", "not UTF-8"),
        "empty.md": (b"", "it is empty"),
        "torn.pdf": (make_pdf(["Text"])[:200], "PDF cannot be read"),
        "locked.pdf": (make_pdf(["Text"], password="x"), "password"),
        "scan.pdf": (make_pdf([""]), "holds no text"),
        "blank.html": (b"<html><body></body></html>", "no text was found"),
        "a.docx": (b"PK", "not Markdown, text, HTML or PDF"),
    }
    folder = make_vault({name: data for name, (data, _) in causes.items()} | {"good.txt": "Good."})

    reply = vault.ask("ingest", *(folder.root / name for name in [*causes, "gone.md", "good.txt"]), status=2)

    expected = [cause for _, cause in causes.values()] + ["cannot find" if sys.platform == "win32" else "No such file"]
    assert all(cause in failure["reason"] for cause, failure in zip(expected, reply["failed"], strict=True))
    assert list(vault.files()) == [done["path"] for done in reply["ingested"]] == ["_inbox/good.md"]


def test_a_missing_extra_is_named(make_vault, bring, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdf", None)

    with pytest.raises(VaultError, match="the `ingest` extra"):
        bring(make_vault(), "a.pdf", b"%PDF-")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_refused_without_waiting(make_vault, tmp_path):
    os.mkfifo(tmp_path / "pipe.md")

    with pytest.raises(VaultError, match="not an ordinary file"):
        ingest(make_vault().root, str(tmp_path / "pipe.md"), NOW)


@pytest.mark.parametrize("settings", ["{}", '{"useMarkdownLinks": true, "newLinkFormat": "relative"}'])
def test_parts_link_to_their_neighbours_and_parent(make_vault, bring, settings):
    vault = make_vault({".obsidian/app.json": settings})

    captured = bring(vault, "Manual.md", MANUAL, split=True)

    one, two, three = (f"_inbox/Manual, part {name}.md" for name in ("1 - Loading", "2 - Firing", "3 - Cooling"))
    assert (captured.path, captured.parts) == ("_inbox/Manual.md", [one, two, three])
    found = vault.snapshot().vault
    assert [link.path for link in found.resolutions[captured.path]] == [three, one, two, three]
    assert [link.path for link in found.resolutions[two]] == [captured.path, one, three, one]
    assert all(found.anchor_ok(link) is not False for links in found.resolutions.values() for link in links)
    assert found.notes[two].get("part") == 2
    assert vault.read(one).endswith("```\n\n[^gap]: Two fingers.\n\n[c]: https://a.example/chart\n")


def test_the_same_document_twice_makes_no_new_notes(make_vault, bring):
    vault = make_vault()
    bring(vault, "Manual.md", MANUAL, split=True)
    before = vault.files().keys()

    assert bring(vault, "Copy.md", MANUAL, split=True).deduplicated and bring(vault, "Copy.md", MANUAL).deduplicated
    assert vault.files().keys() == before


def test_a_document_that_has_lost_a_part_comes_in_again(make_vault, bring):
    vault = make_vault()
    (vault.root / bring(vault, "Manual.md", MANUAL, split=True).parts[1]).unlink()

    again = bring(vault, "Manual.md", MANUAL, split=True)

    assert "Go slowly" in vault.read(again.parts[1])
    assert bring(vault, "Manual.md", MANUAL, split=True).path == again.path


def test_a_split_that_fails_leaves_no_part(make_vault, bring, monkeypatch):
    vault, write = make_vault(), intake.write_atomically

    def until_full(path, data, **options):
        if len(vault.files()) == 2:
            raise OSError(28, "No space left on device")
        write(path, data, **options)

    monkeypatch.setattr(intake, "write_atomically", until_full)
    with pytest.raises(OSError, match="No space"):
        bring(vault, "Manual.md", MANUAL, split=True)
    assert vault.files() == {}


def test_a_split_that_was_killed_is_finished_by_the_next(make_vault, bring):
    vault = make_vault()
    captured = bring(vault, "Manual.md", MANUAL, split=True)
    whole = vault.files()
    for unwritten in (captured.path, captured.parts[2]):
        (vault.root / unwritten).unlink()

    bring(vault, "Manual.md", MANUAL, split=True)

    assert vault.files() == whole


def test_a_note_of_the_vault_can_be_split_but_not_copied(make_vault):
    vault = make_vault({"Manual.md": MANUAL})

    with pytest.raises(VaultError, match="already a note"):
        ingest(vault.root, str(vault.root / "Manual.md"), NOW)
    assert len(ingest(vault.root, str(vault.root / "Manual.md"), NOW, split=True).parts) == 3
    assert vault.read("Manual.md") == MANUAL


def test_a_split_loses_no_line(make_vault, bring):
    chance = random.Random(7)
    blocks = [
        "# {}",
        "## {}",
        "### {}",
        "{}\n---",
        "Text {}",
        "- a\n    - {}",
        "```\n# {}\n```",
        "> ## {}",
        "    {}",
        "  ## {}",
    ]
    for _ in range(40):
        vault = make_vault()
        text = "\n\n".join(chance.choice(blocks).format(f"n{n}") for n in range(chance.randint(1, 14)))

        captured = bring(vault, "Doc.md", text, split=True)

        bodies = "".join(vault.read(path).split("\n---\n", 1)[1] for path in [captured.path, *captured.parts])
        kept = [line.rstrip() for line in bodies.splitlines() if line and "[[Doc" not in line]
        assert [line.replace("  ## ", "## ") for line in kept] == [
            line for line in text.replace("  ## ", "## ").splitlines() if line
        ]
        assert bring(vault, "Doc.md", text, split=True).deduplicated


def ingested(vault, tmp_path, name, text, *options):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return vault.ask("ingest", tmp_path / name, *options, status=0)


def only_note(vault):
    ((path, data),) = vault.files().items()
    return read_note(path, data)


def test_a_web_pages_marks_are_not_obsidians(make_vault, tmp_path):
    vault = make_vault()
    filler = "<p>" + "A batch file repeats a command for each item. " * 8 + "</p>"
    ingested(
        vault,
        tmp_path,
        "a.html",
        f"<html><body><article>{filler}<p>Write %%i in #ff0000 here.</p><p>Then a quokka appears.</p></article></body></html>",
    )

    assert only_note(vault).tags == [] and vault.ask("recall", "quokka", "--no-embed")["results"]


def test_numbers_keep_their_spelling(make_vault, tmp_path):
    vault = make_vault()
    ingested(vault, tmp_path, "a.md", "---\nzip: 01234\nver: 1.10 # why\nn: 5\n---\nText.\n")

    assert [only_note(vault).get(key) for key in ("zip", "ver", "n")] == ["01234", "1.10", 5]


def test_a_split_keeps_markdown_anchors_and_whole_footnotes(make_vault, tmp_path):
    vault = make_vault()
    ingested(
        vault,
        tmp_path,
        "Manual.md",
        "See [use](#Usage).\n\n# Start\nText.[^1]\n\n# Usage\nMore.\n\n[^1]: One line\nand another.\n",
        "--split",
    )

    vault.run("lint", status=0)
    assert sum(b"and another." in data for data in vault.files().values()) == 2
