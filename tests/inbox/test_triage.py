import pytest
from support import with_properties

from vaulttools.stages import inbox

FILED = {
    "Pottery/Glazes.md": "Glaze the bisque pot, then fire the kiln to cone six. A thick glaze crawls in the kiln.\n",
    "Pottery/Firing.md": "Fire the kiln slowly. Bisque comes first, and the glaze firing goes to cone six.\n",
    "Pottery/Clay.md": "Stoneware clay takes a glaze well once it is bisque, and fires to cone six in the kiln.\n",
    "Baking/Rye.md": "Rye flour makes a sticky dough. Feed the starter, and proof the loaf overnight.\n",
    "Baking/Starter.md": "Feed the starter with flour and water, so that the dough will proof into a tall loaf.\n",
    "Baking/Crust.md": "Steam gives the loaf its crust. Proof the dough well, and dust it with flour.\n",
    **{f"Birds/{name}.md": f"{name} seen.\n" for name in ("Wren", "Heron", "Swift", "Rook", "Tern", "Coot")},
}
GLAZE = "The celadon glaze crawled on the bisque when I fired the kiln to cone six.\n"
STRAY = "Ask whether the ferry takes bicycles on Sundays.\n"


def memory(text, **properties):
    lines = {"status": "inbox", "occurrences": 1} | properties
    return with_properties(lines, text)


def triage(vault, days_ahead=0):
    return {item.path: item for item in inbox.triage(vault.snapshot(days_ahead=days_ahead))}


def accept_all(vault):
    return vault.run("inbox", "--review", stdin="y\n" * 9, status=0)


@pytest.mark.parametrize("saved", [str.encode, lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()])
def test_says_what_each_item_is(make_vault, saved):
    expected = {
        "https://example.org/kilns\n": "link",
        "Worth a read: [kilns](https://example.org/kilns)\n": "link",
        "---\nsource_url: https://example.org/a\n---\n": "link",
        "See https://example.org/a. " + "It goes on at length. " * 9: "note",
        "# Errands\n- [ ] milk\n- [x] stamps\n": "task",
        "TODO: renew the lease\n": "task",
        "Remind me to ring the mill\n": "task",
        STRAY: "note",
        "窯の温度をもう少し上げてみる。\n": "note",
        "hmm\n": "unclear",
        "": "unclear",
        "![[photo.png]]\n": "unclear",
        "# Stub\n%% Describe it here %%\n#stub\n\n%% Do not edit below %%\nMade from the usual template\n": "unclear",
        "---\ntags: [open\n---\nA whole sentence is here.\n": "unclear",
    }
    vault = make_vault({f"Inbox/Item {number}.md": saved(text) for number, text in enumerate(expected)})

    items = triage(vault)

    assert {text: items[f"Inbox/Item {number}.md"].nature for number, text in enumerate(expected)} == expected


def test_review_files_an_item_with_its_nearest_notes_and_undo_brings_it_back(make_vault):
    vault = make_vault(FILED | {"_inbox/Celadon.md": memory(GLAZE), "_inbox/Ferry.md": STRAY})
    before = vault.files()
    listed = {item["path"]: item for item in vault.ask("inbox")["items"]}
    assert listed["_inbox/Celadon.md"]["reason"].startswith("Its nearest notes are in Pottery: ")
    assert (listed["_inbox/Ferry.md"]["action"], listed["_inbox/Ferry.md"]["age_days"]) == ("keep", 0)
    assert vault.files() == before

    accept_all(vault)

    assert vault.read("Pottery/Celadon.md") == memory(GLAZE, status="active")
    assert list(triage(vault)) == ["_inbox/Ferry.md"]
    vault.run("undo", status=0)
    assert vault.files() == before


def test_the_cycle_proposes_what_the_command_lists(make_vault):
    vault = make_vault(FILED | {"Inbox/Celadon.md": GLAZE, "Inbox/Hm.md": "hm\n"})

    proposals = vault.ask("dream", "--no-embed", "--only", "inbox")["proposals"]

    assert proposals == [item["proposal"] for item in vault.ask("inbox")["items"] if item["proposal"]]
    assert [proposal["moves"] for proposal in proposals] == [{"Inbox/Celadon.md": "Pottery/Celadon.md"}]
    assert "## Needs your eye\n\n- [Hm]" in vault.read("_meta/dream/Dream review.md")


@pytest.mark.parametrize("folder", ["_archive", "_shelf/Pots", "me/_always-load", "Templates", "Work/_inbox"])
def test_nothing_is_filed_out_of_view_or_into_every_conversation(make_vault, folder):
    notes = {path.replace("Pottery", folder): text for path, text in FILED.items()}

    assert triage(make_vault(notes | {"Inbox/Celadon.md": GLAZE}))["Inbox/Celadon.md"].action == "keep"


def test_nothing_is_filed_among_daily_notes(make_vault):
    days = {f"Log/2024-03-0{day}.md": text for day, text in enumerate(list(FILED.values())[:3], 1)}
    others = {path: text for path, text in FILED.items() if not path.startswith("Pottery")}

    assert triage(make_vault(days | others | {"Inbox/Celadon.md": GLAZE}))["Inbox/Celadon.md"].action == "keep"


def test_a_large_folder_of_forms_does_not_attract_a_stray_note(make_vault):
    form = "Supplier of {}. Phone, address, opening hours, account number, delivery terms, last order, contact.\n"
    goods = ["ferry bicycles"] * 4 + [f"part{number}" for number in range(30)]
    forms = {f"Suppliers/S{number}.md": form.format(each) for number, each in enumerate(goods)}
    essays = {f"Essays/E{number}.md": f"word{number} other{number} more{number}\n" for number in range(200)}
    vault = make_vault(forms | essays | {"Inbox/Ferry.md": STRAY, "Inbox/New.md": form.format("rope")})

    assert {path: item.action for path, item in triage(vault).items()} == {
        "Inbox/Ferry.md": "keep",
        "Inbox/New.md": "file",
    }


def test_a_vault_without_folders_files_at_its_top(make_vault):
    vault = make_vault({path.partition("/")[2]: text for path, text in FILED.items()} | {"Inbox/Celadon.md": GLAZE})

    assert triage(vault)["Inbox/Celadon.md"].proposal.moves == {"Inbox/Celadon.md": "Celadon.md"}


def test_a_name_that_is_taken_needs_the_owners_eye(make_vault):
    item = triage(make_vault(FILED | {"Inbox/clay.md": GLAZE}))["Inbox/clay.md"]

    assert (item.action, item.reason) == ("look", "It belongs in Pottery, where another note has its name")


def test_a_copy_is_merged_into_its_twin(make_vault):
    vault = make_vault(FILED | {"Inbox/Firing.md": FILED["Pottery/Firing.md"]})
    proposal = triage(vault)["Inbox/Firing.md"].proposal
    assert (proposal.stage, proposal.kind) == ("inbox", "merge")

    accept_all(vault)

    assert "superseded_by: Pottery/Firing.md" in vault.read("Inbox/Firing.md")
    assert triage(vault) == {}


def test_what_recurs_is_promoted(make_vault):
    vault = make_vault(
        FILED
        | {
            "_inbox/Celadon.md": memory(GLAZE, occurrences=3),
            "Work/_inbox/Ferry.md": memory(STRAY, occurrences='"4"'),
            "_inbox/Twice.md": memory("The tide turns at noon here.\n", occurrences=2),
            "_inbox/Chore.md": memory("- [ ] water the ferns\n", occurrences=5),
        }
    )

    accept_all(vault)

    assert vault.read("Pottery/Celadon.md") == memory(GLAZE, status="active", occurrences=3, lifecycle_tier="durable")
    assert "lifecycle_tier: durable" in vault.read("Work/Ferry.md")
    assert sorted(triage(vault)) == ["_inbox/Chore.md", "_inbox/Twice.md"]


def test_a_stale_item_is_marked_and_moved_and_the_owners_status_is_kept(make_vault):
    own = "---\nstatus: inbox\ntype: errand\n---\nThe chandler closes early in winter.\n"
    vault = make_vault({"Inbox/Ferry.md": memory(STRAY), "Inbox/Own.md": own}, days_ago=91)

    accept_all(vault)

    assert vault.files() == {
        "_archive/Inbox/Ferry.md": memory(STRAY, status="expired").encode(),
        "_archive/Inbox/Own.md": own.replace("errand\n", "errand\nexpired: true\n").encode(),
    }


def test_an_item_edited_since_the_cycle_does_not_expire(make_vault):
    vault = make_vault({"Inbox/Ferry.md": STRAY}, days_ago=91)
    vault.run("dream", "--no-embed", "--only", "inbox")
    vault.write({"Inbox/Ferry.md": STRAY + "It does.\n"})

    assert len(vault.ask("apply", "--all")["skipped"]) == 1
    assert list(vault.files()) == ["Inbox/Ferry.md"]


def test_what_is_unclear_linked_lasting_or_open_never_expires(make_vault):
    vault = make_vault(
        {
            "06 - Inbox/🗂️ 06 - Inbox.md": "Everything new lands in this folder.\n",
            "06 - Inbox/Hm.md": "hm\n",
            "06 - Inbox/Stub.md": "",
            "06 - Inbox/Linked.md": STRAY,
            "06 - Inbox/Pinned.md": "---\npinned: true\n---\nThe gate code is on the fridge.\n",
            "06 - Inbox/Choice.md": memory("We chose oak over larch.\n", kind="decision"),
            "06 - Inbox/Why.md": memory("Why does the pump hum?\n", kind="question"),
            "Trips.md": "[[Linked]] and [[Stub]]\n",
        }
    )

    actions = {path.partition("/")[2]: item.action for path, item in triage(vault, days_ahead=2000).items()}

    staying = ("Stub.md", "Linked.md", "Pinned.md", "Choice.md", "Why.md")
    assert actions == {"Hm.md": "look"} | dict.fromkeys(staying, "keep")


def test_an_item_whose_folder_was_turned_down_expires_in_its_time(make_vault):
    vault = make_vault(FILED | {"Inbox/Celadon.md": GLAZE})

    vault.run("inbox", "--review", stdin="x\n", status=0)

    assert [triage(vault, days)["Inbox/Celadon.md"].action for days in (0, 89, 91)] == ["keep", "keep", "expire"]


def test_a_corrected_item_is_not_filed_and_its_correction_follows_it_to_the_archive(make_vault):
    correction = memory("It was the slip that flaked.\n", status="active", supersedes="_inbox/Celadon.md")
    vault = make_vault(FILED | {"_inbox/Celadon.md": memory(GLAZE), "Slip.md": correction}, days_ago=91)

    accept_all(vault)

    assert vault.snapshot().vault.successors == {"_archive/_inbox/Celadon.md": ["Slip.md"]}


def test_a_git_ignored_note_is_not_named_in_a_reason(make_vault):
    secret = {"Pottery/Secret.md": "My celadon glaze on bisque, fired in the kiln.\n", ".gitignore": "Secret.md\n"}
    vault = make_vault(FILED | secret | {"Inbox/Celadon.md": GLAZE}, git=True)

    (proposal,) = vault.ask("dream", "--no-embed", "--only", "inbox")["proposals"]

    assert "Secret" not in proposal["reason"]


def test_a_note_that_cannot_be_read_needs_the_owners_eye_and_stops_nothing(make_vault):
    vault = make_vault(
        FILED | {"Inbox/Latin.md": "Un café, s'il vous plaît.".encode("latin-1"), "Inbox/Celadon.md": GLAZE}
    )

    items = triage(vault, days_ahead=100)

    assert {path: item.action for path, item in items.items()} == {"Inbox/Latin.md": "look", "Inbox/Celadon.md": "file"}
    assert "not UTF-8" in items["Inbox/Latin.md"].reason


def test_an_empty_inbox_says_so(make_vault):
    assert make_vault(FILED).run("inbox", status=0).stdout == "The inbox (_inbox) is empty.\n"


def test_a_correction_never_expires(make_vault):
    vault = make_vault({"Studio/Celadon.md": "Fire it to cone six."})
    vault.run("capture", "It wants a much hotter kiln.", "--supersedes", "Celadon")

    assert "expire" not in {proposal.kind for proposal in inbox.run(vault.snapshot(days_ahead=200)).proposals}


def test_an_old_note_moved_into_the_inbox_gets_its_full_time(make_vault):
    vault = make_vault({"Kiln.md": "A thought about the kiln and its shelves."}, git=True, days_ago=400)
    vault.run("move", "Kiln", "Inbox/")

    kinds = [[proposal.kind for proposal in inbox.run(vault.snapshot(days_ahead=days)).proposals] for days in (0, 100)]

    assert kinds == [[], ["expire"]]
