"""The toolkit's settings: the vault's own, and the user's, which no vault can change."""

import os
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, field

from vaulttools.disk import STATE
from vaulttools.errors import VaultError

CONFIG_FILE = f"{STATE}/config.toml"
Names = tuple[str, ...]


class Section(msgspec.Struct, frozen=True):
    """A table of settings. The descriptions become the settings reference."""


class Dream(Section, frozen=True):
    skip: Annotated[Names, Meta(description="Stages that the cycle leaves out.")] = ()
    stage_cap: Annotated[int, Meta(ge=0, description="Most proposals that one stage may have waiting.")] = 25
    budget: Annotated[int, Meta(ge=0, description="Most proposals that may be waiting in all.")] = 50
    embed_seconds: Annotated[int, Meta(ge=0, description="Time that a cycle may spend on embedding.")] = 300


class Lint(Section, frozen=True):
    ignore: Annotated[Names, Meta(description="Rules to turn off.")] = ()
    kinds: Annotated[Names, Meta(description="The allowed values of `kind` or `type`. Empty allows any.")] = ()


class Tidying(Section, frozen=True):
    shelve_after_days: Annotated[int, Meta(ge=1, description="Silence before a working artifact is shelved.")] = 365
    archive_after_days: Annotated[int, Meta(ge=1, description="Silence before a memory is archived.")] = 1826
    artifacts: Annotated[Names, Meta(description="More kinds, tags or folder names that mark working artifacts.")] = ()


class Inbox(Section, frozen=True):
    folder: Annotated[str, Meta(description="The inbox. Empty means the vault's own, else `_inbox`.")] = ""
    drop_folder: Annotated[str, Meta(description="A folder in the vault whose files the watcher brings in.")] = ""
    expire_after_days: Annotated[int, Meta(ge=1, description="Silence before an inbox item may expire.")] = 90


class Embedding(Section, frozen=True):
    model: Annotated[str, Meta(description="A fastembed model's name, or a folder with an ONNX model.")] = (
        "Xenova/all-MiniLM-L6-v2"
    )


class Apply(Section, frozen=True):
    auto: Annotated[Names, Meta(description="Kinds of proposal that `memory apply --auto` may apply unasked.")] = ()
    ticked: Annotated[bool, Meta(description="Whether the nightly job first applies what is ticked.")] = False


class Job(Section, frozen=True):
    schedule: Annotated[
        str, Meta(description="A time of day (03:30), five cron fields, or `off`. Empty keeps the default.")
    ] = ""
    budget_seconds: Annotated[int, Meta(ge=0, description="When it is stopped. 0 keeps the manifest's budget.")] = 0


class Jobs(Section, frozen=True):
    dream: Job = Job()
    inbox: Job = Job()
    watcher: Job = Job()


class Config(Section, frozen=True):
    exclude: Annotated[
        Names, Meta(description="Folders or files to leave alone, beside Obsidian's excluded files. `*` and `**` work.")
    ] = ()
    obsidian_folder: Annotated[str, Meta(description="Where Obsidian keeps this vault's settings.")] = ".obsidian"
    dream: Dream = Dream()
    lint: Lint = Lint()
    tidying: Tidying = Tidying()
    inbox: Inbox = Inbox()
    embedding: Embedding = Embedding()
    apply: Apply = Apply()
    jobs: Jobs = Jobs()


class Judge(Section, frozen=True):
    url: Annotated[str, Meta(description="Base URL of an OpenAI-compatible endpoint. Empty turns the judge off.")] = ""
    model: Annotated[str, Meta(description="The model to ask for.")] = ""
    key: Annotated[str, Meta(description="The endpoint's API key, if it needs one.")] = ""
    max_calls: Annotated[int, Meta(ge=0, description="Most questions that one cycle may ask.")] = 20


class UserConfig(Section, frozen=True):
    drop_folders: Annotated[
        dict[str, str], Meta(description="For each vault's path, a drop folder, which may be outside the vault.")
    ] = field(default_factory=dict)
    judge: Judge = Judge()


S = TypeVar("S", bound=Section)


def load_config(root: Path) -> Config:
    return _load(root / CONFIG_FILE, Config)


def user_config_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("VAULTTOOLS_CONFIG_DIR") or platformdirs.user_config_dir("vaulttools"))


def load_user_config() -> UserConfig:
    return _load(user_config_folder() / "config.toml", UserConfig)


def require_known(name: str, known: Names | list[str], what: str) -> None:
    """Refuse a name that the user typed, with the nearest valid one."""
    if name not in known:
        import difflib

        misplaced = [other for other in known if other.rpartition(".")[2] == name.rpartition(".")[2]]
        nearest = difflib.get_close_matches(name, misplaced or known, n=1, cutoff=0)[0]
        raise VaultError(f"Unknown {what} '{name}'; the nearest is '{nearest}'")


def _load(path: Path, schema: type[S]) -> S:
    if not path.is_file():
        return schema()
    import tomllib

    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        for key in _keys(table, schema()):
            require_known(key, _valid_keys(schema()), "setting")
        return msgspec.convert(table, schema)
    except UnicodeDecodeError:
        raise VaultError(f"{path}: not UTF-8; save it again with that encoding") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, VaultError) as error:
        raise VaultError(f"{path}: {str(error).replace('`$.', '`')}") from None


def _keys(table: dict[str, Any], defaults: object, prefix: str = "") -> list[str]:
    keys = []
    for key, value in table.items():
        keys.append(prefix + key)
        if isinstance(value, dict) and isinstance(section := getattr(defaults, key, None), Section):
            keys += _keys(value, section, f"{prefix}{key}.")
    return keys


def _valid_keys(defaults: Section) -> list[str]:
    return _keys(msgspec.to_builtins(defaults), defaults)
