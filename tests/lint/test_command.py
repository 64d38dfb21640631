import pytest
from support import needs_symlinks

FILES = {"A.md": "![[gone.png]] [[Later]]", "sub/B.md": "[[Tenmokou]] [[tenmoku]]\r\n", "Tenmoku.md": "text"}


def test_text_output_gives_path_and_line(make_vault):
    lines = make_vault(FILES).run("lint", status=1).stdout.splitlines()

    assert lines[0] == "A.md:1: error: “gone.png” leads nowhere: there is no such file [missing-attachment]"
    assert lines[2] == "Errors: 1. Warnings: 1."


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (["sub"], 0),
        (["sub/B.md", "--fail-on", "warning"], 1),
        (["--ignore", "missing-attachment"], 0),
        (["--select", "wanted-note,orphan"], 0),
        (["--fail-on", "never"], 0),
    ],
)
def test_only_real_damage_fails_by_default(make_vault, options, status):
    make_vault(FILES).run("lint", *options, status=status)


def test_a_wanted_note_is_shown_in_any_folder_that_wants_it(make_vault):
    findings = make_vault({"a/A.md": "[[Slip]]", "b/B.md": "[[Slip]]"}).ask("lint", "b", "--select", "wanted-note")[
        "findings"
    ]

    assert [(each["path"], each["message"]) for each in findings] == [("b/B.md", "“Slip” is wanted by 2 notes")]


def test_github_annotations_keep_text_as_text(make_vault):
    output = make_vault({"a,b.md": "![[50%.png]]"}).run("lint", "--format", "github").stdout

    assert (
        output
        == "::error file=a%2Cb.md,line=1,title=missing-attachment::“50%25.png” leads nowhere: there is no such file\n"
    )


def test_apply_makes_only_the_safe_repairs_and_can_be_undone(make_vault):
    vault = make_vault(FILES)

    vault.run("lint", "--apply", status=0)
    assert vault.read("sub/B.md") == "[[Tenmokou]] [[Tenmoku|tenmoku]]\r\n"

    vault.run("undo", status=0)
    assert vault.read("sub/B.md") == FILES["sub/B.md"]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, ["--select", "orphans"], "Unknown rule 'orphans'; the nearest is 'orphan'"),
        ({}, ["Nowhere.md"], "There is no note named 'Nowhere.md'"),
        ({".vaulttools/config.toml": "[dream]\nbudgett = 3"}, [], "'dream.budgett'; the nearest is 'dream.budget'"),
        (
            {".vaulttools/config.toml": "\ufeff[dream]\r\nbudget = 'a'"},
            [],
            "Expected `int`, got `str` - at `dream.budget`",
        ),
        ({".vaulttools/config.toml": "[dream"}, [], "config.toml: Expected ']'"),
        ({".obsidian/app.json": "{"}, [], "app.json: Obsidian's settings cannot be read"),
    ],
)
def test_bad_input_names_the_cause(make_vault, files, options, message):
    assert message in make_vault(files).run("lint", *options, status=2).stderr


def test_a_missing_vault(make_vault):
    vault = make_vault()
    vault.root.rmdir()

    assert "does not exist" in vault.run("lint", status=2).stderr


def test_an_attachment_that_unparsed_text_names_is_not_unused(make_vault):
    sources = {"Old.md": b"caf\xe9\n\n[p]: pic.png", "Torn.canvas": '{"nodes": [{"background":"wall.png"'}
    vault = make_vault(sources | dict.fromkeys(["pic.png", "wall.png", "spare.png"], "x"))

    findings = vault.ask("lint", "--select", "unused-attachment")["findings"]

    assert [finding["path"] for finding in findings] == ["spare.png"]


def test_an_excluded_folder_is_known_in_either_unicode_form(make_vault):
    settings = '{"userIgnoreFilters": ["Prive\u0301/"]}'
    vault = make_vault({".obsidian/app.json": settings, "Prive\u0301/A.md": "[[kiln]]", "Kiln.md": "text"})

    assert vault.ask("lint", "--apply")["changed"] == []


@needs_symlinks
def test_a_loop_of_links_as_an_argument_is_no_note(make_vault):
    vault = make_vault({"A.md": "text"})
    (vault.root / "loop.md").symlink_to("loop.md")

    assert "no note named 'loop.md'" in vault.run("lint", vault.root / "loop.md", status=2).stderr
