"""Fuzzes the note scanner and the edits. It needs `pip install atheris`.

python scripts/fuzz.py CORPUS_FOLDER -max_total_time=300 -max_len=400 -timeout=5
"""

import sys
from contextlib import suppress
from functools import partial

import atheris

with atheris.instrument_imports(include=["vaulttools"]):
    from vaulttools.proposals.link_edits import Redirect, redirect_links
    from vaulttools.proposals.outcomes import StaleError
    from vaulttools.proposals.property_edits import add_to_list, set_property
    from vaulttools.proposals.text_edits import add_related, link_words
    from vaulttools.vault.prose import prose_spans
    from vaulttools.vault.reader import read_note


def only_inserts(before: bytes, after: bytes) -> bool:
    rest = iter(after)
    return all(byte in rest for byte in before)


def check(data: bytes) -> None:
    read_note("a.canvas", data)
    note = read_note("a.md", data)
    if note.unreadable:
        return
    for link in note.links:
        source = data[link.start : link.end].decode()
        assert source.startswith("[") or link.kind == "property", link
    for start, end in prose_spans(data):
        assert note.body_start <= start < end <= len(data)
        data[start:end].decode()

    with suppress(StaleError):
        edited = add_related(data, "[[New]]")
        assert only_inserts(data, edited)
        assert repr(read_note("a.md", edited).properties) == repr(note.properties)
    with suppress(StaleError):
        assert only_inserts(data, link_words(data, "a", "", "", "[[a]]"))
    for edit in (partial(set_property, data, "a", "b: c"), partial(add_to_list, data, "tags", ["d"])):
        with suppress(StaleError):
            edited = edit()
            assert edited[read_note("a.md", edited).body_start :] == data[note.body_start :]
    with suppress(StaleError):
        assert not read_note("a.md", redirect_links(note, data, lambda *_: Redirect("é f"))).unreadable


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
