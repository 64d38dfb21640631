import pytest

from vaulttools.stages import dedup

MEMORY = "---\nkind: fact\ncaptured: 2024-01-01\n---\n{}\n"


@pytest.fixture
def shown(make_vault):
    def find(files):
        result = dedup.run(make_vault(files).snapshot())
        return [item.text for item in result.attention if item.section == "Possible contradictions"]

    return find


@pytest.mark.parametrize(
    ("first", "second", "what"),
    [
        ("The API allows 100 requests a minute.", "The API now allows 500 requests a minute.", "a number"),
        ("The service needs Python 3.11.", "The service needs Python 3.12.", "a number"),
        ("Deploys need two approvals.", "Deploys need 3 approvals.", "a number"),
        ("The launch is on 2024-05-01.", "The launch is on June 3rd, 2024.", "a date"),
        ("Backups run on Mondays.", "Backups run on Fridays.", "a date"),
        ("The proxy supports streaming.", "The proxy does not support streaming.", "a negation"),
        ("You can deploy from main.", "You can’t deploy from main.", "a negation"),
        ("Always squash commits before merging.", "Never squash commits before merging.", "a negation"),
        ("窯の温度は1240度です。", "窯の温度は1260度です。", "a number"),
    ],
)
def test_statements_that_disagree(shown, first, second, what):
    files = {"a.md": MEMORY.format(f"Some background. {first}"), "b.md": MEMORY.format(f"- {second}")}
    assert shown(files) == [f"They differ in {what}: “{first}” and “{second}”"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The API allows 1,000 requests a minute.", "The API allows 1000 requests a minute."),
        ("Deploys need two approvals.", "Deploys need 2 approvals."),
        ("The launch is on 2024-05-01.", "The launch is on May 1st, 2024."),
        ("The launch party is in May.", "The launch party is in May 2024."),
        ("You can't deploy from main.", "You cannot deploy from main."),
        ("1. Open the settings page.", "4. Open the settings page."),
        ("The proxy supports streaming.[^1]", "The proxy supports streaming.[^2]"),
        ("The proxy may support streaming.", "The proxy does support streaming."),
        ("The API allows 100 requests a minute.", "The CDN allows 500 requests a minute."),
        ("Does the proxy support streaming?", "Does the proxy not support streaming?"),
        ("- [ ] Order 5 bags of clay", "- [ ] Order 9 bags of clay"),
        ("```\nretry the call 3 times\n```", "```\nretry the call 5 times\n```"),
    ],
)
def test_statements_that_do_not_disagree(shown, first, second):
    assert shown({"a.md": MEMORY.format(first), "b.md": MEMORY.format(second)}) == []


@pytest.mark.usefixtures("_west_and_east_of_greenwich")
@pytest.mark.parametrize(("month", "found"), [("May", 0), ("April", 1)])
def test_the_first_of_a_month_is_in_that_month_in_every_time_zone(shown, month, found):
    said = "The launch party is due {}."
    files = {"a.md": MEMORY.format(said.format("2024-05-01")), "b.md": MEMORY.format(said.format(f"{month} 2024"))}
    assert len(shown(files)) == found


def test_in_ordinary_notes_the_statement_must_name_its_subject(shown):
    said = "The kiln is fired to {} degrees."
    assert len(shown({"Kiln.md": said.format(1240), "Studio.md": f"# Notes\r\n\r\n{said.format(1260)}\r\n"})) == 1
    assert shown({"Gas kiln.md": said.format(1240), "Wood kiln.md": said.format(1260)}) == []
    assert shown({"Rome.md": "It has 3 million people in it.", "Berlin.md": "It has 4 million people in it."}) == []


@pytest.mark.parametrize(
    ("path", "properties"),
    [("2024-05-01.md", ""), ("_archive/Old.md", ""), ("Old.md", "---\nsuperseded_by: Kiln.md\n---\n")],
)
def test_the_past_contradicts_nothing(shown, path, properties):
    said = "The kiln is fired to {} degrees."
    assert shown({"Kiln.md": said.format(1240), path: properties + said.format(1260)}) == []


def test_a_contradiction_is_on_the_review_map_and_never_acted_on(make_vault, prose):
    said = prose(1) + "\nIt is fired to {} degrees.\n"
    vault = make_vault({"Kiln.md": said.format(1240), "Kiln 1.md": said.format(1260)})
    assert vault.ask("dream", "--no-embed", "--only", "dedup")["proposals"] == []
    section = vault.read("_meta/dream/Dream review.md").partition("## Possible contradictions")[2]
    assert "1240 degrees" in section
    assert "1260 degrees" in section
