"""What a release stored opens in every later one. The samples are never made again."""

import shutil

from vaulttools.disk import shipped
from vaulttools.index.division import last_division
from vaulttools.journal import read_journal
from vaulttools.watcher.rounds import load_state


def test_format_1(make_vault):
    vault = make_vault()
    shutil.copytree(shipped("fixtures/formats/1"), vault.root, dirs_exist_ok=True)
    (vault.root / "state").rename(vault.root / ".vaulttools")

    journal = read_journal(vault.root)
    kinds = {type(event).__name__ for event in journal.events}
    assert (kinds, journal.damaged) == ({"Cycle", "Decision", "Edited", "Feedback", "Moved", "Used"}, [])
    assert [each["title"][:5] for each in vault.ask("reject", "--undo")["rejected"]] == ["In B,"]
    assert "+b [[Kiln|wrong/Kiln]]" in vault.ask("diff")["diff"]
    assert last_division(vault.snapshot()).communities["Plans/Wheel.md"] == 3
    assert load_state(vault.root).seen.keys() == {"_inbox/Buy clay.md"}

    vault.run("undo", status=0)
    vault.run("undo", status=0)
    assert (vault.read("A.md"), vault.read("Plans/Wheel.md")) == ("[[kiln]]\n", "Wheel notes.\n")
