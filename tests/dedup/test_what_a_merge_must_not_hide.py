import pytest
from markdown_it import MarkdownIt

from vaulttools.stages import dedup, linker

TEXT = (
    "The bottom shelf of the kiln runs half a cone cool, which the witness cones show and the controller does not.\n\n"
    "The elements last about a hundred firings, and when a glaze firing takes over ten hours they are going.\n\n"
    "Shelves need a fresh coat of wash each spring, brushed on the top and never on the underside.\n\n"
)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("## Food safe\n- tenmoku\n## Toxic\n- barium blue\n", "## Food safe\n- barium blue\n## Toxic\n- tenmoku\n"),
        ("- Monday\n  - load\n- Friday\n  - unload\n", "- Monday\n  - unload\n- Friday\n  - load\n"),
    ],
)
def test_the_same_lines_under_other_headings_are_no_copy(make_vault, ours, theirs):
    groups = dedup.twin_groups(make_vault({"Kiln.md": TEXT + ours, "Kiln 1.md": TEXT + theirs}).snapshot())

    assert [group.tier for group in groups] == ["overlap"]


def test_a_memory_said_again_with_another_word_is_not_merged_away(make_vault):
    vault = make_vault()
    for city in ("Frankfurt", "Dublin"):
        vault.run(
            "capture", f"{TEXT}The nightly backup goes to the cold storage bucket in {city}.", "--title", "Backup"
        )

    assert [group.tier for group in dedup.twin_groups(vault.snapshot())] == ["overlap"]


def test_references_and_footnotes_keep_their_own_sources(make_vault):
    ours = "Ask [the maker][1]. Fire slowly.[^1]\n\n[1]: https://a.example\n\n[^1]: Glazes, the chapter on gas kilns\n"
    theirs = "Ask [the shop][1] or [1]. Cool fast.[^1]\n\n[1]: https://b.example\n\n[^1]: Glazes, the chapter on wood kilns\n"
    vault = make_vault({"Kiln.md": TEXT + ours, "Kiln 1.md": TEXT + theirs})

    vault.run("merge", "Kiln 1", "Kiln", status=0)

    html = MarkdownIt().render(merged := vault.read("Kiln.md"))
    assert all(link in html for link in ('a.example">the maker<', 'b.example">the shop<', 'b.example">1<'))
    assert "Cool fast.[^1-copy]" in merged and "[^1-copy]: Glazes, the chapter on wood kilns" in merged


def test_no_route_merges_private_text_into_git(make_vault):
    vault = make_vault({"Kiln.md": TEXT}, git=True)
    vault.write({"_inbox/Kiln 1.md": TEXT + "What I earn is private.\n"})
    assert "merge" in {proposal["kind"] for proposal in vault.ask("dream", "--no-embed")["proposals"]}
    vault.write({".gitignore": "_inbox/\n"})

    for command in (("apply", "--all"), ("inbox", "--review")):
        assert "private text into git" in vault.run(*command, stdin="y\n", status=1).stdout
    assert vault.read("Kiln.md") == TEXT


def test_a_copy_gets_no_links(make_vault):
    text = TEXT + "Always start with the Firing Schedule, as it says.\n"
    files = {"Kiln.md": text, "Kiln 1.md": text, "Firing Schedule.md": "How fast the kiln heats in a glaze firing.\n"}

    assert [proposal.paths for proposal in linker.run(make_vault(files).snapshot()).proposals] == [
        ["Kiln.md", "Firing Schedule.md"]
    ]
