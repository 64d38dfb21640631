from watchdog.events import EventsLostEvent, FileModifiedEvent, FileMovedEvent

from vaulttools.watcher.events import Agenda
from vaulttools.watcher.jobs import DROP, NOTES, Watcher


def test_lost_events_call_for_every_job(make_vault):
    root = make_vault().root
    agenda = Agenda(Watcher(root, None).jobs_for, poll=False)

    agenda.dispatch(FileModifiedEvent(str(root / ".git/index")))
    agenda.dispatch(EventsLostEvent(str(root)))

    assert {agenda.next_job(), agenda.next_job()} == {DROP, NOTES}


def test_a_save_by_rename_is_heard_by_its_new_name(make_vault):
    root = make_vault().root
    agenda = Agenda(Watcher(root, None).jobs_for, poll=False)

    agenda.dispatch(FileMovedEvent(str(root / "_inbox/.a.tmp"), str(root / "_inbox/a.md")))

    assert agenda.next_job() == NOTES


def test_its_own_writes_call_for_nothing(make_vault):
    root = make_vault().root
    watcher = Watcher(root, root / "Drop")
    own = [
        ".vaulttools/local/watch.json",
        "_meta/dream/Dream review.md",
        ".git/refs/heads/dream",
        "Drop/.imported/a.md",
    ]

    assert [watcher.jobs_for(root / path) for path in own] == [{}] * 4
