"""`demo`."""

import shlex
import shutil
import sys
import time
from pathlib import Path

import click

from vaulttools.cli.common import Call, progress_bar


@click.command("demo", epilog="\b\nExample: memory demo")
@click.argument("folder", required=False, type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option(
    "--vault", type=click.Path(file_okay=False, resolve_path=True, path_type=Path), help="The same as FOLDER."
)
@click.option("--json", "as_json", is_flag=True, help="Reply in JSON.")
def demo_command(folder: Path | None, vault: Path | None, as_json: bool) -> None:
    """Dream on a small sample vault, in a scratch folder or in a new FOLDER."""
    import tempfile

    from vaulttools.demo import make_demo
    from vaulttools.dream import dream
    from vaulttools.reports.folder import DIGEST, FOOTER, read_report
    from vaulttools.reports.markup import for_terminal

    root = folder or vault or Path(tempfile.mkdtemp(prefix="vaulttools-")).resolve() / "Studio"
    call = Call(root, as_json, time.time())
    make_demo(root, call.now)
    with progress_bar(call) as progress:
        night = dream(root, call.now, embed=False, progress=progress)
    data = {"vault": str(root), "digest": night.digest, "proposals": [each.summary() for each in night.proposals]}
    place, memory = shlex.quote(str(root)), "memory" if shutil.which("memory") else shlex.quote(sys.argv[0])
    steps = [
        (f"{memory} review --vault {place}", "step through the proposals"),
        *[(f"git -C {place} diff HEAD...dream", "or read them as one diff")] * bool(night.branch.commits),
        (f"{memory} undo --vault {place}", "take back what you accepted"),
    ]
    call.reply(
        data,
        [
            for_terminal(read_report(root, DIGEST).removesuffix(FOOTER)),
            f"\nThe demo vault is {root}. No note in it has changed. To review:\n",
            *(f"  {step}   # {why}" for step, why in steps),
            "\nOr open the folder in Obsidian and tick the boxes in _meta/dream/Dream review.",
            f"On your own notes: {memory} dream --vault FOLDER",
        ],
    )
    raise SystemExit(2 if night.failures else 0)
