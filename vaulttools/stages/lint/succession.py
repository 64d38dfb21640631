"""Rules about `supersedes` and `superseded_by`."""

from collections.abc import Iterator

from vaulttools.stages.lint.context import Context, Fault


def supersede_dangling(context: Context) -> Iterator[Fault]:
    """`supersedes` or `superseded_by` gives the path of a note that does not exist."""
    vault = context.vault
    for path, note in vault.with_succession.items():
        for key in ("supersedes", "superseded_by") if path in vault.subjects else ():
            for text, target in vault.succession(note, key):
                if not target and "://" not in text:
                    yield Fault(path, context.property_line(note, key), f"{key} names “{text}”, which does not exist")


def supersede_cycle(context: Context) -> Iterator[Fault]:
    """Notes supersede each other in a circle, so none of them is current."""
    vault = context.vault
    if not vault.successors:
        return
    from graphlib import CycleError, TopologicalSorter

    graph = {old: new for old, new in vault.successors.items() if old in vault.subjects}
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            circle = error.args[1][::-1]
        yield Fault(min(circle), 1, f"Each is superseded by the next: {' → '.join(circle)}")
        graph = {old: new for old, new in graph.items() if old not in circle}


def supersede_fork(context: Context) -> Iterator[Fault]:
    """Two notes both supersede the same one and neither replaces the other, so it is unclear which is current."""
    vault = context.vault
    for old, successors in vault.successors.items():
        current = sorted(vault.current_versions(old) - vault.private) if len(successors) > 1 else []
        if len(current) > 1 and old in vault.subjects:
            yield Fault(old, 1, f"It is superseded by both {current[0]} and {current[1]}")
