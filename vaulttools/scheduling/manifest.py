"""The jobs. Their commands come with the toolkit; a vault's settings give only schedules and budgets."""

import tomllib
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import msgspec

from vaulttools.config import CONFIG_FILE, Config, Jobs, load_config, require_known
from vaulttools.disk import shipped
from vaulttools.errors import VaultError
from vaulttools.scheduling.schedule import Schedule

NAMES: tuple[str, ...] = Jobs.__struct_fields__


class Step(msgspec.Struct, forbid_unknown_fields=True):
    command: list[str]  # The arguments of `memory`.
    only_if: str = ""  # A setting that must be true, or not empty.
    fine: tuple[int, ...] = (0,)  # Exit statuses.


class Manifest(msgspec.Struct, forbid_unknown_fields=True):
    description: str
    schedule: str
    budget_seconds: int
    steps: list[Step]
    resident: bool = False  # It never ends by itself, so reaching the budget is no failure.


class Job(NamedTuple):
    """A manifest, as one vault's settings shape it."""

    root: Path
    name: str
    description: str
    schedule: Schedule
    budget_seconds: int
    steps: list[Step]
    resident: bool


def load_jobs(root: Path) -> list[Job]:
    config = load_config(root)
    return [_job(root, name, config) for name in NAMES]


def load_job(root: Path, name: str) -> Job:
    require_known(name, NAMES, "job")
    return _job(root, name, load_config(root))


def _job(root: Path, name: str, config: Config) -> Job:
    manifest = msgspec.convert(tomllib.loads(shipped(f"jobs/{name}.toml").read_text(encoding="utf-8")), Manifest)
    settings = getattr(config.jobs, name)
    try:
        schedule = Schedule(settings.schedule or manifest.schedule)
    except VaultError as error:
        raise VaultError(f"{root / CONFIG_FILE}: jobs.{name}.schedule: {error}") from None
    steps = [step for step in manifest.steps if not step.only_if or attrgetter(step.only_if)(config)]
    budget = settings.budget_seconds or manifest.budget_seconds
    return Job(root, name, manifest.description, schedule, budget, steps, manifest.resident)
