"""An optional second opinion from a language model, on what the stages are unsure of.

It is off unless the user names an endpoint, and can only thin out and reorder what the owner is shown.
"""

import os

from msgspec import structs

from vaulttools.config import Judge, load_user_config
from vaulttools.index.snapshot import Snapshot
from vaulttools.stages import StageResult


def judge_settings() -> Judge:
    """From the user's own settings and environment. A vault may be somebody else's, so it has no say."""
    given = {key: os.environ.get(f"VAULTTOOLS_JUDGE_{key.upper()}") for key in ("url", "model", "key")}
    settings = load_user_config().judge
    if given["url"] and given["url"] != settings.url:
        settings = structs.replace(settings, key="")  # That key is for another endpoint.
    return structs.replace(settings, **{key: value for key, value in given.items() if value})


def weigh(snapshot: Snapshot, results: dict[str, StageResult]) -> list[str]:
    """Amend the results by the judge's verdicts. Returns notices for the digest."""
    settings = judge_settings()
    if not settings.url:
        return []
    from vaulttools.judge.hearing import hear

    return hear(settings, snapshot, results)
