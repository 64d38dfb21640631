import re
from datetime import datetime
from xml.etree import ElementTree

import yaml_rs

from vaulttools.journal import Cycle, Decision, Journal
from vaulttools.reports.browse import write_browse_surface
from vaulttools.reports.dashboard import make_dashboard
from vaulttools.vault.reader import read_note

SVG = "{http://www.w3.org/2000/svg}"


def on(day):
    return datetime.fromisoformat(f"{day} 12:00").timestamp()


def cycle(day, *, backfilled=False, **meters):
    return Cycle(meters, backfilled=backfilled, time=on(day))


def answer(day, id, verdict, kind="related", *, auto=False):
    return Decision(id, verdict, "linker", kind, [], [], "", "", 0.5, auto, time=on(day))


def dashboard(*events):
    return make_dashboard(Journal(list(events), []))


def charts(board):
    return {svg.get("aria-label"): svg for svg in ElementTree.fromstring(board.charts)}


def test_a_chart_shows_the_trend_and_whether_it_is_good():
    board = dashboard(
        cycle("2026-03-12", orphans=10, broken_links=5),
        cycle("2026-03-02", orphans=30, broken_links=1, backfilled=True),
        cycle("2026-03-22", orphans=20, broken_links=5),
    )

    orphans = charts(board)["Orphans: 20, -10 since 2 Mar 2026, better"]
    assert orphans.find(f"{SVG}g")[1].get("d") == "M14.0,74.0L120.0,124.0L226.0,99.0"
    assert "Broken links: 5, +4 since 2 Mar 2026, worse" in charts(board)
    assert board.summary == "From 2026-03-12 to 2026-03-22. **Worse:** orphans +10.\n"


def test_the_first_night_points_to_backfill_and_meters_at_zero_are_not_drawn():
    board = dashboard(cycle("2026-03-02", in_view=3, orphans=0, twins=0))

    assert list(charts(board)) == ["Notes in view: 3, steady", "Orphans: 0, steady"]
    assert "memory meters --backfill" in board.summary


def test_idle_nights_change_nothing():
    nights = [cycle("2026-03-01", inbox=1, inbox_age=0), cycle("2026-03-02", inbox=2, inbox_age=1)]

    assert dashboard(*nights, cycle("2026-04-20", inbox=2, inbox_age=50), cycle("2026-04-21")) == dashboard(*nights)


def test_a_cycle_run_with_a_wrong_clock_does_not_pass_for_the_newest():
    board = dashboard(cycle("2031-01-01", in_view=1), cycle("2026-03-02", in_view=7))

    assert list(charts(board)) == ["Notes in view: 7, steady"]


def test_acceptance_counts_the_owners_standing_answers_by_week_and_kind():
    board = dashboard(
        cycle("2026-03-02", in_view=4),
        answer("2026-03-03", "a", "accepted"),
        answer("2026-03-04", "b", "accepted"),
        answer("2026-03-08", "c", "rejected"),
        answer("2026-03-08", "undone", "accepted"),
        answer("2026-03-09", "undone", "withdrawn"),
        answer("2026-03-09", "d", "rejected", "merge"),
        answer("2026-03-10", "e", "accepted", "case", auto=True),
        answer("2026-03-17", "f", "accepted", "case", auto=True),
    )

    assert re.findall(r"(?m)^\| (2026\S+) .* \| (.*) \|$", board.tables) == [
        ("2026-03-16", "1 automatic"),
        ("2026-03-09", "0 of 1 (0%), 1 automatic"),
        ("2026-03-02", "2 of 3 (67%)"),
    ]
    assert board.tables.endswith("| related | 2 | 1 | 67% |\n| merge | 0 | 1 | 0% |\n")


def test_the_dashboard_has_no_links_or_tags_and_spares_a_file_of_the_owners(make_vault):
    vault = make_vault({"Kiln.md": "", "_meta/dream/Dream dashboard.md": "Mine"})

    path = write_browse_surface(vault.snapshot(), {"in_view": 2})["Dashboard"]

    note = read_note(path, vault.read(path).encode())
    assert (note.links, note.tags) == ([], []) and "Notes in view: 2" in vault.read(path)
    assert vault.read("_meta/dream/Dream dashboard.md") == "Mine"


def test_bases_follow_the_published_syntax_and_quote_the_inboxs_name(make_vault):
    vault = make_vault({".vaulttools/config.toml": """[inbox]\nfolder = "Jo's \\"in\\") || true # é"\n"""})

    write_browse_surface(vault.snapshot(), {})

    bases = [yaml_rs.loads(path.read_text(encoding="utf-8")) for path in sorted(vault.root.rglob("*.base"))]
    views = {view["name"]: view for base in bases for view in base["views"]}
    assert list(views) == ["Inbox", "Shelf", "Archive", "Superseded", "Successors"]
    assert views["Inbox"]["filters"]["and"][0].startswith(r"""file.inFolder("Jo's \"in\") || true # é") || """)
    for base in bases:
        assert base.keys() == {"filters", "formulas", "properties", "views"}
        for view in base["views"]:
            assert view["type"] == "table" and all(isinstance(each, str) for each in view["filters"]["and"])
            assert {name[8:] for name in view["order"] if name.startswith("formula.")} <= base["formulas"].keys()
