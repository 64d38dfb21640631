import random

import pytest

from vaulttools.index.passages import LENGTH, passages_of
from vaulttools.index.text import Passage
from vaulttools.vault.reader import read_note

NOTE = (
    "---\ntags: [glaze]\ncreated: 2024-01-05\n---\nOpening words.\n\n# Firing\n\nCone six.\n\nCooling\n---\nSlowly.\n"
)


def cut(text):
    return passages_of(read_note("Kiln.md", text.encode()), text.encode())


@pytest.mark.parametrize("text", [NOTE, NOTE.replace("\n", "\r\n"), NOTE.replace("\n", "\r"), "\ufeff" + NOTE])
def test_passages_have_their_heading_and_line_however_the_file_is_saved(text):
    assert cut(text) == [
        Passage(5, "", "Opening words."),
        Passage(9, "Firing", "Cone six."),
        Passage(13, "Cooling", "Slowly."),
        Passage(1, "Properties", "tags: glaze"),
    ]


def test_comments_are_left_out_but_their_marks_in_code_are_not_comments():
    text = "%%\nsecret\n%%\nSeen <!-- hidden --> too.\n\n```\n%% mermaid\n# no heading\n```\nAfter.\n"

    (passage,) = cut(text)

    assert passage.line == 4
    assert passage.prose == "Seen too. ``` % % mermaid # no heading ``` After."


def test_an_empty_note_still_has_a_passage():
    assert cut("") == [Passage(1, "", "")]


@pytest.mark.parametrize("seed", range(30))
def test_every_word_is_in_one_bounded_passage_whose_line_is_right(seed):
    chance = random.Random(seed)
    gaps = chance.choices(
        [" ", ". ", "\n", "\n\n", "\n\n\n- ", "\n\n# Head\n"], [40, 5, *(chance.random() for _ in "1234")], k=600
    )
    words = [f"wörd{number}" for number in range(600)]
    text = "".join(word + gap for word, gap in zip(words, gaps, strict=True))

    passages = cut(text)

    assert [word.strip(".") for passage in passages for word in passage.text.split() if word != "-"] == words
    for passage in passages:
        assert len(passage.text) <= 2 * LENGTH
        assert passage.text.split("\n")[0].strip() in text.split("\n")[passage.line - 1]


def test_a_line_without_spaces_is_cut_too():
    passages = cut("字" * 5000)

    assert "".join(passage.text for passage in passages) == "字" * 5000
    assert max(len(passage.text) for passage in passages) <= 2 * LENGTH
