"""Times whole commands on a copy of a vault, beside whichever peers are on PATH. The vault itself is not touched.

python scripts/benchmark.py VAULT [--runs 5] [--every-command] [--mcp]

The peers: pip install graphmark amagi-vaultgraph headless-vault-kit, and lychee.
"""

import argparse
import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

QUERY = "daily notes"
Step = Callable[[], object]


class Bench:
    def __init__(self, source: Path, scratch: Path, runs: int) -> None:
        self.scratch, self.runs = scratch, runs
        self.vault, self.theirs = (Path(shutil.copytree(source, scratch / name, symlinks=True)) for name in "ab")
        home = str(scratch / "home")
        self.environment = os.environ | {"VAULTTOOLS_CACHE_DIR": str(scratch / "cache")}
        self.peer_environment = os.environ | {"HOME": home, "XDG_DATA_HOME": home}
        notes = sorted(path for path in self.vault.rglob("*.md") if "/." not in path.relative_to(scratch).as_posix())
        self.edited = notes[:: max(len(notes) // 10, 1)][:10]

    def seconds(self, run: Step, before: Step) -> float:
        times = []
        for _ in range(self.runs):
            before()
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
        return median(times)

    def memory(self, *args: str) -> bytes:
        command = [sys.executable, "-m", "vaulttools", *args, "--json", "--vault", str(self.vault)]
        done = subprocess.run(command, capture_output=True, env=self.environment, check=False)
        if done.returncode > 1:
            sys.exit(f"memory {args[0]} failed: {done.stderr.decode()}")
        return done.stdout

    def ours(self, *args: str, before: Step = lambda: None) -> float:
        return self.seconds(lambda: self.memory(*args), before)

    def peer(self, *command: object, before: Step = lambda: None) -> float | None:
        words = list(map(str, command))
        if not shutil.which(words[0]):
            return None
        place, environment = self.theirs, self.peer_environment
        return self.seconds(
            lambda: subprocess.run(words, cwd=place, env=environment, capture_output=True, check=False), before
        )

    def forget(self) -> None:
        for folder in (self.scratch / "cache", self.vault / ".vaulttools/local", self.vault / "_meta/dream"):
            shutil.rmtree(folder, ignore_errors=True)

    def edit(self) -> None:
        for path in self.edited:
            with path.open("a") as note:
                note.write(f"\nEdited at {time.time()}.\n")


def against_peers(bench: Bench) -> None:
    def row(name: str, ours: float, peer: str, theirs: float | None) -> None:
        comparison = f"{theirs:.2f} s | {theirs / ours:.1f}×" if theirs else "not installed | "
        print(f"| {name} | {ours:.2f} s | {peer} | {comparison} |", flush=True)

    theirs = bench.theirs
    print("| Command | Time | Peer | Its time | Ratio |\n| --- | --- | --- | --- | --- |")
    graphmark = bench.peer("graphmark", "links", "--root", theirs)
    row("`lint`, empty cache", bench.ours("lint", before=bench.forget), "graphmark links", graphmark)
    options = ("--offline", "--no-progress", "--include-wikilinks", "--fallback-extensions", "md")
    lychee = bench.peer("lychee", *options, "--base-url", theirs, ".")
    row("`lint` after ten edits", bench.ours("lint", before=bench.edit), "lychee", lychee)
    scan = bench.peer("hvk", "--vault", theirs, "scan", before=lambda: shutil.rmtree(bench.scratch / "home", True))
    row("`dream --no-embed`, empty cache", bench.ours("dream", "--no-embed", before=bench.forget), "hvk scan", scan)
    graph = bench.peer("vaultgraph", theirs, "--no-html", "--json", bench.scratch / "graph.json")
    row("`dream --no-embed` after ten edits", bench.ours("dream", "--no-embed", before=bench.edit), "vaultgraph", graph)
    search = bench.peer("hvk", "--vault", theirs, "search", QUERY)
    row("`recall --no-embed`", bench.ours("recall", QUERY, "--no-embed"), "hvk search", search)


def every_command(bench: Bench) -> None:
    def row(*args: str, before: Step = lambda: None) -> None:
        print(f"| `{args[0]}` | {bench.ours(*args, before=before):.2f} s |", flush=True)

    def undo_last() -> None:
        if any(not entry["undone"] for entry in json.loads(bench.memory("log"))["applies"]):
            bench.memory("undo")

    print("\n| Command, warm cache | Time |\n| --- | --- |")
    note = json.loads(bench.memory("lint", "--scores"))["scores"][-1]["path"]
    for name in ("links", "backlinks", "suggest", "mentions"):
        row(name, note)
    for name in ("status", "brief", "diff", "log", "meters", "twins", "inbox", "index", "graph"):
        row(name)
    row("context", QUERY, "--no-embed")
    row("apply", "--all", before=undo_last)
    row("undo", before=lambda: bench.memory("apply", "--all"))
    row("move", note, "Moved by the benchmark.md", before=undo_last)
    row("capture", "A thought")
    row("watch", "--once")


async def through_mcp(bench: Bench) -> None:
    """One server, with every passage embedded, driven by the SDK's client. The queries are notes' titles."""
    from mcp import Client, StdioServerParameters

    bench.memory("index", "--embed")
    note = bench.edited[0].relative_to(bench.vault).as_posix()
    titles = [path.stem for path in sorted(bench.vault.rglob("*.md"))]
    calls: dict[str, list[dict[str, object]]] = {
        "recall": [{"query": f"what about {title}"} for title in titles[:: max(len(titles) // 50, 1)]],
        "read": [{"path": note}] * 10,
        "status": [{}] * 10,
        "feedback": [{"path": note, "helped": True}] * 10,
        "capture": [{"text": f"Thought number {number}"} for number in range(10)],
    }
    print("\n| MCP tool, warm server | Median |\n| --- | --- |")
    arguments = ["-m", "vaulttools", "mcp", "--vault", str(bench.vault)]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=bench.environment)) as client:
        for tool, inputs in calls.items():
            times = []
            for given in inputs:
                start = time.perf_counter()
                if (await client.call_tool(tool, given)).is_error:
                    sys.exit(f"The tool {tool} failed on {given}")
                times.append(time.perf_counter() - start)
            print(f"| `{tool}` | {median(times) * 1000:.0f} ms |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--runs", type=int, default=5, help="The median of this many is shown.")
    parser.add_argument("--every-command", action="store_true", help="Time the other commands too.")
    parser.add_argument("--mcp", action="store_true", help="Embed the vault, and time the MCP tools too.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        setup = Bench(arguments.vault, Path(temporary).resolve(), arguments.runs)
        against_peers(setup)
        if arguments.mcp:
            asyncio.run(through_mcp(setup))
        if arguments.every_command:
            every_command(setup)
