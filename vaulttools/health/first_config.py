"""A vault's first settings file, from what is in the vault."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vaulttools.config import Config
from vaulttools.index.snapshot import take_snapshot
from vaulttools.phrasing import counted
from vaulttools.scheduling.manifest import load_job
from vaulttools.vault.vault import Vault
from vaulttools.vault.words import body_text, plain_text

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_MACHINE_MADE = re.compile(r"(?:^|.*?/)(?:node_modules|site-packages|logseq/(?:bak|version-files))(?=/)")
_ENGLISH_WORD = re.compile(r"(?i)\b(?:the|and|of|to|is|that|with|for|this)\b")
_SAMPLE_NOTES, _SAMPLE_CHARACTERS = 200, 2000
_MAX_KINDS = 12


class FirstConfig(NamedTuple):
    text: str
    found: list[str]  # What was seen, in sentences.


def first_config(root: Path, now: float) -> FirstConfig:
    """Only what the toolkit would otherwise get wrong is set. The rest is shown in comments."""
    vault = take_snapshot(root, now).vault  # The file goes into git, so it must say nothing of ignored notes.
    parts = [
        "# Settings for vaulttools. All are optional; remove the # before one to set it.\n",
        *_top_level(vault),
        _inbox(vault),
        *_kinds(vault),
        *_model(vault),
        "[tidying]\n"
        "# Days of silence before a plan, draft or scratch note is offered for the shelf.\n"
        f"# shelve_after_days = {Config().tidying.shelve_after_days}\n",
        "[apply]\n"
        "# Let the nightly job carry out what you ticked on the review map, as from a phone.\n"
        "# ticked = true\n",
        f"[jobs.dream]\n# schedule = {_toml(load_job(root, 'dream').schedule.text)}\n",
    ]
    return FirstConfig("\n".join(parts), list(_observations(vault)))


def _observations(vault: Vault) -> Iterator[str]:
    yield f"Found {counted(len(vault.subjects), 'note')} to look after."
    templates = sum(map(vault.exclusions.is_template, vault.notes))
    excluded = sum(map(vault.exclusions.covers, vault.notes)) - templates
    ignored = sum(path in vault.private and not vault.exclusions.covers(path) for path in vault.notes)
    counts = {"template": templates, "excluded note": excluded, "git-ignored note": ignored}
    if alone := [counted(number, noun) for noun, number in counts.items() if number]:
        yield f"Left alone: {', '.join(alone)}."


def _top_level(vault: Vault) -> Iterator[str]:
    machine_made = sorted({found[0] for path in vault.subjects if (found := _MACHINE_MADE.match(path))})
    setting = f"exclude = {_toml(machine_made)}" if machine_made else '# exclude = ["Clippings"]'
    yield f"# Folders and notes to leave alone, beside templates and Obsidian's excluded files.\n{setting}\n"
    folders = sorted(path.parent.name for path in vault.root.glob(".*/core-plugins.json"))
    if folders and not (vault.root / vault.config.obsidian_folder).is_dir():
        yield f"# Obsidian keeps this vault's settings here.\nobsidian_folder = {_toml(folders[0])}\n"


def _inbox(vault: Vault) -> str:
    has_own = any(path.startswith(f"{vault.inbox}/") for path in vault.subjects)
    return (
        f"[inbox]\n# Captures go {'to the inbox that you have' if has_own else 'here'}.\n"
        f"# folder = {_toml(vault.inbox)}\n"
        '# Files put in this folder become notes in the inbox.\n# drop_folder = "Drop"\n'
    )


def _kinds(vault: Vault) -> Iterator[str]:
    kinds = Counter(note.kind for note in vault.subjects.values() if note.kind)
    if 1 < len(kinds) <= _MAX_KINDS:
        yield (
            "[lint]\n# The values of `kind` or `type` that your notes use. Set it to be warned of any other.\n"
            f"# kinds = {_toml([kind for kind, _ in kinds.most_common()])}\n"
        )


def _model(vault: Vault) -> Iterator[str]:
    """English prose has one of its commonest words in about every 30 characters."""
    paths = list(vault.subjects)
    sample = paths[:: len(paths) // _SAMPLE_NOTES + 1]
    text = " ".join(plain_text(body_text(vault.read(path))[:_SAMPLE_CHARACTERS]) for path in sample)
    letters = sum(map(str.isalpha, text))
    if letters > _SAMPLE_CHARACTERS and len(_ENGLISH_WORD.findall(text)) < letters / 200:
        yield (
            "[embedding]\n# Little of this vault reads as English, the default model's language.\n"
            "# This one knows about 50 languages, and is a larger download.\n"
            f"# model = {_toml(MULTILINGUAL_MODEL)}\n"
        )


def _toml(value: str | list[str]) -> str:
    """JSON's strings and lists are TOML's too, once DEL is escaped."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
