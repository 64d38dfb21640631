"""An edit touches only the bytes that it means to."""

import random

import pytest
from markdown_it import MarkdownIt

from vaulttools.proposals.draft import Draft
from vaulttools.proposals.operations import AddLink
from vaulttools.proposals.outcomes import StaleError
from vaulttools.proposals.property_edits import add_to_list, set_property
from vaulttools.proposals.text_edits import add_related
from vaulttools.vault.reader import read_note


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Text\n", "Text\n\n**Related:** [[K]]\n"),
        ("Text", "Text\n\n**Related:** [[K]]"),
        ("\ufeffText ^id\r\n", "\ufeffText ^id\r\n\r\n**Related:** [[K]]\r\n"),
        ("---\na: 1\n---", "---\na: 1\n---\n\n**Related:** [[K]]"),
        ("**Related:** [[A]] ^id\nmore", "**Related:** [[A]], [[K]] ^id\nmore"),
        ("> **Related:** [[A]] · [[B]].\n", "> **Related:** [[A]] · [[B]] · [[K]].\n"),
        ("```\n**Related:** x\n```\n", "```\n**Related:** x\n```\n\n**Related:** [[K]]\n"),
        ("Text\n\n%% Do not edit below %%\nFoot\n", "Text\n\n**Related:** [[K]]\n\n%% Do not edit below %%\nFoot\n"),
    ],
)
def test_related_line(before, after):
    assert add_related(before.encode(), "[[K]]").decode() == after


@pytest.mark.parametrize(
    "text", ["```\ncode\n", "a\n\n%%\ndraft\n", "<!--\nold\n", "$$\nx\n", "%%\n**Related:** a\n%%\n"]
)
def test_nothing_lands_in_code_math_or_comments(text):
    with pytest.raises(StaleError):
        add_related(text.encode(), "[[K]]")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Text", "---\nstatus: done\n---\nText"),
        ("\ufeffText\r\n", "\ufeff---\r\nstatus: done\r\n---\r\nText\r\n"),
        ("---\ra: 1\r---\rText\r", "---\ra: 1\rstatus: done\r---\rText\r"),
        ("---\n---\n", "---\nstatus: done\n---\n"),
        ("---\nz: No # why\na: '1'\n---\n", "---\nz: No # why\na: '1'\nstatus: done\n---\n"),
        ("---\nStatus:   'open'  # why\nb: 1\n---\n", "---\nStatus:   'done'  # why\nb: 1\n---\n"),
        ("---\r\nstatus: # why\r\n---\r\n", "---\r\nstatus: done # why\r\n---\r\n"),
        (
            "---\nx:\n  status: a\nstatus:\n- a\n- b\n# next\ny: 1\n---\n",
            "---\nx:\n  status: a\nstatus: done\n# next\ny: 1\n---\n",
        ),
    ],
)
def test_set_property(before, after):
    assert set_property(before.encode(), "status", "done").decode() == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tags: [a, 'b]'] # why", "tags: [a, 'b]', new] # why"),
        ("tags: []", "tags: [new]"),
        ("tags:\n    - a # why\nb: 1", "tags:\n    - a # why\n    - new\nb: 1"),
        ("tags: a", "tags:\n  - a\n  - new"),
        ("tags: a # why", "tags: # why\n  - a\n  - new"),
        ("tags: [new]", "tags: [new]"),
    ],
)
def test_add_to_list(before, after):
    assert add_to_list(f"---\n{before}\n---\n".encode(), "tags", ["new"]).decode() == f"---\n{after}\n---\n"


@pytest.mark.parametrize("block", ["a: b: c", "a: 1\na: 2", "- a", '{"a": 1}'])
def test_properties_that_cannot_be_edited_are_left_alone(block):
    with pytest.raises(StaleError):
        set_property(f"---\n{block}\n---\n".encode(), "status", "done")


def add_link(vault, **where):
    draft = Draft(vault.snapshot().vault)
    AddLink("A.md", "tools/Gas kiln.md", **where).run(draft)
    return draft.contents["A.md"].decode()


@pytest.mark.parametrize(
    ("settings", "link"),
    [
        ("{}", "[[Gas kiln|gas kiln]]"),
        ('{"newLinkFormat": "absolute"}', "[[tools/Gas kiln|gas kiln]]"),
        ('{"useMarkdownLinks": true, "newLinkFormat": "relative"}', "[gas kiln](tools/Gas%20kiln.md)"),
    ],
)
def test_words_are_linked_in_prose_only_and_in_the_vaults_style(make_vault, settings, link):
    skipped = "# A gas kiln\n`a gas kiln` %% a gas kiln %% [a gas kiln](https://example.org) $a gas kiln$ "
    vault = make_vault({"A.md": f"{skipped}a gas kiln", "tools/Gas kiln.md": "", ".obsidian/app.json": settings})

    assert add_link(vault, words="gas kiln", before=" ") == f"{skipped}a {link}"


@pytest.mark.parametrize(
    "files",
    [
        {"A.md": "---\nkanban-plugin: board\n---\n"},
        {"A.md": "---\nexcalidraw-plugin: parsed\n---\n"},
        {"A.md": "---\nalways_load: true\n---\n"},
        {"A.md": "text", ".vaulttools/config.toml": 'exclude = ["a.md"]'},
        {"A.md": "text", ".obsidian/daily-notes.json": '{"template": "A"}'},
        {"A.md": b"caf\xe9"},
    ],
)
def test_protected_notes_are_never_edited(make_vault, files):
    with pytest.raises(StaleError):
        add_link(make_vault(files | {"tools/Gas kiln.md": ""}))


BLOCKS = [
    "Text ^id",
    "- a\n  - b",
    "> [!tip]\n> c",
    "```\nd\n```",
    "| e |\n| - |\n| f |",
    "<div>\ng\n</div>",
    "H\n===",
    "    i",
]


@pytest.mark.parametrize("seed", range(100))
def test_a_second_parser_sees_the_same_blocks_and_one_more_paragraph(seed):
    chance = random.Random(seed)
    before = "\n\n".join(chance.choices(BLOCKS, k=3)) + chance.choice(["", "\n", "\n\n"])

    after = add_related(add_related(before.encode(), "[[K]]"), "[[L]]").decode()

    old, new = (
        [(t.type, t.content.strip()) for t in MarkdownIt().enable("table").parse(text)] for text in (before, after)
    )
    assert new == [*old, ("paragraph_open", ""), ("inline", "**Related:** [[K]], [[L]]"), ("paragraph_close", "")]


ENTRIES = [
    "a: 1",
    "b: 'x' # c",
    "# note",
    "",
    "c:\n  - 1\n\n  - 2",
    "d: |\n  status: no\n  # text",
    "e: [1,\n  2]",
    "status: old",
]


@pytest.mark.parametrize("seed", range(100))
def test_setting_a_property_keeps_every_other_line(seed):
    chance = random.Random(seed)
    newline = chance.choice(["\n", "\r\n"])
    before = "\n".join(["---", *chance.sample(ENTRIES, 5), "---", "Body"]).replace("\n", newline).encode()

    after = set_property(before, "status", "new: #1")

    assert read_note("a.md", after).properties == read_note("a.md", before).properties | {"status": "new: #1"}
    assert [line for line in after.splitlines(True) if not line.startswith(b"status")] == [
        line for line in before.splitlines(True) if not line.startswith(b"status")
    ]
