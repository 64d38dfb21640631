"""`memory suggest` and `memory mentions`."""

import pytest

SHELF = "See [[Wedging]].\n\nThe ash glaze ran in a hot kiln.\n\n**Related:** [[Trimming]]\n"


def test_suggest_ranks_all_that_is_not_linked_either_way(studio):
    vault = studio({"Shelf.md": SHELF, "Tax return.md": "A new [[Shelf]].\n"})
    rows = vault.ask("suggest", "Shelf")["suggestions"]
    assert rows[0]["target"] == "Ash glaze.md"
    assert rows[0]["reason"].startswith("Mentions “ash glaze” on line 3; both use “")
    assert {row["target"] for row in rows[1:]} == {"Bisque firing.md", "Spring fair.md"}
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)


def test_suggest_covers_every_note_and_names_shared_links(studio):
    vault = studio({"Mug.md": "After [[Wedging]].\n", "Jug.md": "Needs [[Wedging]].\n", "Empty.md": ""})
    rows = vault.ask("suggest", "--top", "2")["suggestions"]
    assert len(rows) == 2 * 9
    reasons = {(row["source"], row["target"]): row["reason"] for row in rows}
    assert reasons["Mug.md", "Jug.md"].startswith("Both link to Wedging")


def test_mentions_lists_prose_in_notes_that_do_not_link(studio):
    vault = studio(
        {
            "Ash glaze.md": "---\naliases: [nuka, ash]\n---\nAn ash glaze runs.\n",
            "Shelf.md": "`ash glaze`\r\nTwo Ash glazes ran.\r\n\r\nSo did nuka, on cash day.\r\n",
            "Linked.md": "[[Ash glaze]] is an ash glaze.\n",
        }
    )
    assert vault.run("mentions", "Ash glaze").stdout.splitlines() == [
        "Shelf.md:2: Two Ash glazes ran.",
        "Shelf.md:4: So did nuka, on cash day.",
    ]


def test_mentions_keeps_japanese_words_whole(make_vault):
    vault = make_vault({"タグ.md": "印。", "例.md": "タグを付ける。\n\nハッシュタグは別だ。"})
    assert [row["line"] for row in vault.ask("mentions", "タグ")["mentions"]] == [1]


@pytest.mark.parametrize("files", [{}, {"One.md": "Alone."}, {"(.md": "", "!.md": b"\xff\xfe", "-.md": ""}])
def test_vaults_with_next_to_nothing(make_vault, files):
    vault = make_vault(files)
    assert len(vault.ask("suggest")["suggestions"]) == (2 if len(files) == 3 else 0)
    done = vault.run("dream", "--only", "linker", "--no-embed", status=0)
    assert "Warning" not in done.stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [("Nope", "no note named"), ("Templates/Day.md", "it is a template"), ("a.png", "not a Markdown")],
)
def test_what_cannot_be_ranked_is_refused(studio, name, message):
    assert message in studio({"Templates/Day.md": "Text", "a.png": b""}).run("suggest", name, status=2).stderr
