"""Installs the project outside the checkout, and runs its main commands there.

python scripts/check_wheel.py          from a wheel that it builds
python scripts/check_wheel.py --git    from the repository's HEAD, by a git URL
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def check(scratch: Path, from_git: bool) -> None:
    def run(*command: object) -> str:
        environment = os.environ | {"VAULTTOOLS_CACHE_DIR": str(scratch / "cache")}
        words = list(map(str, command))
        return subprocess.run(words, cwd=scratch, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout

    source = f"git+{ROOT.as_uri()}"
    if not from_git:
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT)  # By way of the sdist.
        source = str(next(scratch.glob("dist/*.whl")))
    run(sys.executable, "-m", "venv", "env")
    programs = scratch / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "python", "-m", "pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt", source)

    vault = scratch / "a vault"
    shown = json.loads(run(programs / "memory", "demo", vault, "--json"))["proposals"]
    again = json.loads(run(programs / "vaulttools", "dream", "--no-embed", "--vault", vault, "--json"))["proposals"]
    if not shown or again != shown:
        sys.exit("The demo and a second cycle should give the same proposals.")
    run(programs / "memory", "jobs", "run", "inbox", "--vault", vault)
    run(programs / "memory", "jobs", "status", "--vault", vault)
    print(f"Installed from {source}: demo, dream and jobs work.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check(Path(folder).resolve(), "--git" in sys.argv)
