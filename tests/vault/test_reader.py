import random

import pytest

from vaulttools.vault.compose import compose_note
from vaulttools.vault.dates import day_of, readings
from vaulttools.vault.layout import MAX_NOTE_BYTES
from vaulttools.vault.names import name_fault, safe_name
from vaulttools.vault.prose import prose_spans
from vaulttools.vault.reader import read_note

PIECES = [
    *("[[Kiln]]", "![[bowl.png|80]]", "[a](Clay%20body.md)", "[[Crème#Top|é]]", "[[", "]]", "](", "#tag", "^id"),
    *("`", "```", "$", "$$", "%%", "<!--", "-->", "<div>", "> ", "- ", "# ", "---", "| a |", "\\", "    ", "\t"),
    *("\n", "\n", "\n\n", " ", " ", "word", "窯", ": ", '"', "'"),
]


def soup(seed):
    return "".join(random.Random(seed).choices(PIECES, k=40))


def read(text):
    return read_note("a.md", text if isinstance(text, bytes) else text.encode())


def test_properties_are_yaml_1_2():
    note = read("---\na: no\nb: 12:30\nc: 010\nd: 2024-02-30\n---\n")

    assert note.properties == {"a": "no", "b": "12:30", "c": 10, "d": "2024-02-30"}


def test_tags():
    note = read('---\nTags: [one, "#two", three four, 5]\n---\n#a/b #12 x#no `#code` #日本語… [[N #link]] #end.\n')

    assert (note.tags, note.dropped_tags) == (["one", "two", "a/b", "日本語", "end"], ["three four"])


@pytest.mark.parametrize(
    ("text", "commented"),
    [
        ("It is 100%% sure. [[A]]\n\n[[B]]", []),
        ("100%% [[A]]\r\n\r\n%% [[B]] %% [[C]]", ["B"]),
        ("a %% [[A]] %% 5%% [[B]]", ["A"]),
        ("a %% [[A]]\n\n[[B]] %% [[C]]", ["A", "B"]),
        ("[[A]]\n\n%%\n[[B]]\n\n[[C]]", ["B", "C"]),
        ("- [[A]]\n  - %% [[B]]", ["B"]),
    ],
)
def test_a_stray_comment_mark_in_mid_line_hides_nothing(text, commented):
    assert [link.target for link in read(text).links if link.commented] == commented


def test_headings_in_comments_do_not_count():
    note = read("# One ##\n\n%%\n# Hidden\n%%\n\n`%%`\n\nTwo\n---\n")

    assert [(heading.text, heading.level) for heading in note.headings] == [("One", 1), ("Two", 2)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("café".encode("latin-1"), "not UTF-8"),
        ("[[Kiln]]".encode("utf-16"), "not UTF-8"),
        (b"a" * (MAX_NOTE_BYTES + 1), "over 10 MB"),
        (b"---\na: " + b"[" * 100_000 + b"\n---\n", "nest"),
        (b"---\na:\n" + b"- " * 100_000 + b"x\n---\n", "nest"),
        (b"---\n" + b"".join(b" " * depth + b"a:\n" for depth in range(600)) + b"---\n", "nest"),
        (
            b"---\n0: &0 x\n"
            + b"".join(b"%d: &%d [%s]\n" % (n + 1, n + 1, b"*%d," % n * 9) for n in range(20))
            + b"---",
            "aliases",
        ),
    ],
    ids=["latin-1", "utf-16", "huge", "deep flow", "deep list", "deep map", "alias bomb"],
)
def test_a_note_past_a_limit_says_why(data, cause):
    assert cause in read(data).unreadable


@pytest.mark.parametrize("seed", range(300))
def test_spans_and_lines_point_at_the_link(seed):
    data = f'---\nup: "[[É]]"\n---\n{soup(seed)}'.encode()

    for link in read(data).links:
        source = data[link.start : link.end]
        assert source.startswith(b"[") and source.endswith(b")" if link.markdown else b"]]")
        assert link.line == data.count(b"\n", 0, link.start) + 1
        assert not any(start < link.end and link.start < end for start, end in prose_spans(data))


@pytest.mark.parametrize("seed", range(300))
def test_a_note_saved_on_windows_reads_the_same(seed):
    def meaning(note):
        headings = [(heading.text.split(), heading.level) for heading in note.headings]
        return [(link.target, link.line) for link in note.links], headings, note.tags, note.block_ids, note.properties

    text = f"---\ntags: [a]\n---\n{soup(seed)}\n"

    assert meaning(read("\ufeff" + text.replace("\n", "\r\n"))) == meaning(read(text))


@pytest.mark.parametrize("seed", range(200))
def test_any_text_is_safe_as_a_property_or_a_name(seed):
    awkward = [
        *PIECES,
        "no",
        "1e3",
        "0x1F",
        "~",
        "null",
        "2024-01-01",
        "\x85",
        "\u2028",
        "\r",
        "\x07",
        "CON",
        ".",
        "1_0",
    ]
    chance = random.Random(seed)
    text = "".join(chance.choices(awkward, k=chance.randint(1, 3)))

    assert read(compose_note({"a": text, "b": [text]}, "Body")).properties == {"a": text, "b": [text]}
    assert not name_fault(f"{safe_name(text)}.md")


@pytest.mark.parametrize(
    ("value", "days"),
    [
        *((each, ["2024-03-05"]) for each in ("2024-03-05T10:00", "2024/3/5", 20240305, "5.3.2024", "[[2024-03-05]]")),
        *((each, ["2024-03-05"]) for each in ("5 March 2024", "Tuesday, March 5th, 2024", "2024年3月5日")),
        ("03/05/2024", ["2024-03-05", "2024-05-03"]),
        ("2024-02-30", []),
        ("soon", []),
    ],
)
def test_dates_as_people_write_them(value, days):
    assert [day_of(time) for time in readings(value)] == days


@pytest.mark.usefixtures("_west_and_east_of_greenwich")
def test_a_date_is_the_same_day_in_every_time_zone():
    assert day_of(readings("2024-03-05")[0]) == "2024-03-05"
