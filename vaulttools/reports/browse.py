"""What the owner browses in Obsidian: the dashboard, the topic map and the Bases views."""

from vaulttools.index.division import remember_division
from vaulttools.index.snapshot import Snapshot
from vaulttools.index.topics import find_topics
from vaulttools.journal import Cycle
from vaulttools.reports.bases import write_bases
from vaulttools.reports.dashboard import make_dashboard, write_dashboard
from vaulttools.reports.topic_map import write_topic_map


def write_browse_surface(snapshot: Snapshot, meters: dict[str, float]) -> dict[str, str]:
    """`meters` are tonight's. Returns the paths for the digest to link to, by what it calls them."""
    root = snapshot.vault.root
    topics = find_topics(snapshot)
    topic_map = {"Topic map": write_topic_map(root, topics)}
    remember_division(snapshot, topics.main)
    dashboard = make_dashboard(snapshot.journal, [Cycle(meters, time=snapshot.now)])
    return {"Dashboard": write_dashboard(root, dashboard, topic_map | write_bases(snapshot.vault))} | topic_map
