"""Runs a command in the project's own environment, which it sets up first. It needs only Python.

python scripts/run.py memory demo
python scripts/run.py pytest
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def set_up(with_tools: bool) -> None:
    """Installs the pinned versions, unless they are what was installed last time."""
    import tomllib

    project, pins = (ROOT / "pyproject.toml").read_bytes(), ROOT / "constraints.txt"
    wanted = hashlib.sha256(project + pins.read_bytes()).hexdigest()
    receipt = ENVIRONMENT / ("tools.installed" if with_tools else "vaulttools.installed")
    if receipt.is_file() and receipt.read_text() == wanted:
        return
    print(f"Setting up {ENVIRONMENT}. This happens once.", file=sys.stderr)
    requirements = ["--editable", f"{ROOT}[ingest,mcp]" if with_tools else str(ROOT)]
    if with_tools:
        requirements += tomllib.loads(project.decode())["dependency-groups"]["dev"]
    subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
    pip = [str(PROGRAMS / "python"), "-m", "pip", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--quiet", "--constraint", str(pins), *requirements], check=True)
    receipt.write_text(wanted)


def main(command: list[str]) -> int | str:
    if sys.version_info < (3, 11):  # noqa: UP036  # This script runs before anything has checked.
        return "vaulttools needs Python 3.11 or later."
    if not command:
        return __doc__
    with_tools = command[0] not in ("memory", "vaulttools")
    try:
        set_up(with_tools)
    except subprocess.CalledProcessError:
        return "Setting up failed; the cause is above."
    path = os.environ.get("PATH", "")
    environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{path}" if with_tools else path}
    return subprocess.run([str(PROGRAMS / command[0]), *command[1:]], env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
