"""Runs the checks of `memory doctor`. One that cannot run does not keep the others from running."""

from pathlib import Path

from vaulttools.errors import VaultError
from vaulttools.health import checks
from vaulttools.health.checks import Check, Patient

_CHECKS = (
    checks.settings,
    checks.git,
    checks.writing,
    checks.journal,
    checks.index,
    checks.model,
    checks.vectors,
    checks.schedule,
    checks.jobs,
)
_NEED_NO_SETTINGS = (checks.settings, checks.git, checks.writing, checks.journal)


def examine(root: Path, now: float) -> list[tuple[str, Check]]:
    """Each check's name with what it found. A check may find several things."""
    patient = Patient(root, now)
    found: list[tuple[str, Check]] = []
    for check in _CHECKS:
        name = check.__name__
        if check not in _NEED_NO_SETTINGS and not patient.has_settings:
            found.append((name, Check("skipped", "It needs the settings.")))
            continue
        try:
            found += [(name, each) for each in check(patient)]
        except (VaultError, OSError) as error:
            found.append((name, Check("failed", str(error), "Mend that, and run `memory doctor` again.")))
    return found
