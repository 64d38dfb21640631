"""Makes docs/images/report.png from the demo vault: the top of the HTML report, beside its map and a proposal.

python scripts/report_picture.py
"""

import base64
import os
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from browser import browser, find_browser
from PIL import Image
from playwright.sync_api import Browser

PICTURE = Path(__file__).parent.parent / "docs/images/report.png"
WIDTH, HEIGHT = 900, 1100


def demo_report(scratch: Path) -> Path:
    vault, page = scratch / "Studio", scratch / "report.html"
    environment = os.environ | {"VAULTTOOLS_CACHE_DIR": str(scratch / "cache")}
    for step in (["demo"], ["meters", "--backfill"], ["report", "--html", "--output", str(page)]):
        command = [sys.executable, "-m", "vaulttools", *step, "--vault", str(vault)]
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    return page


def view(chromium: Browser, report: Path, scheme: Literal["light", "dark"], anchor: str = "") -> str:
    page = chromium.new_page(viewport={"width": WIDTH, "height": HEIGHT}, color_scheme=scheme)
    page.goto(report.as_uri() + anchor)
    page.evaluate("scrollBy(0, -28)")
    return f'<img src="data:image/png;base64,{base64.b64encode(page.screenshot()).decode()}">'


def main() -> None:
    program = find_browser() or sys.exit("This needs Chromium or Chrome on PATH")
    with TemporaryDirectory() as scratch, browser(program) as chromium:
        report = demo_report(Path(scratch).resolve())
        views = view(chromium, report, "light") + view(chromium, report, "dark", "#topic-map")
        page = chromium.new_page(viewport={"width": 2 * WIDTH, "height": HEIGHT})
        page.set_content(f'<body style="margin:0;display:flex">{views}</body>')
        picture = Image.open(BytesIO(page.screenshot()))
    picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3).save(PICTURE, optimize=True)
    print(f"Wrote {PICTURE}, {PICTURE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
