"""The HTML report in a real browser."""

import os
import re
import runpy
import sys
from pathlib import Path

import pytest

CHROMIUM = runpy.run_path(str(Path(__file__).parents[2] / "scripts/browser.py"))
MARKUP = "<img src=x onerror=alert(1)> <script>document.title='run'</script> ![x](x.png) [x](javascript:alert(1))"


@pytest.fixture(scope="module")
def chromium():
    program = CHROMIUM["find_browser"]()
    if not program:
        is_required = os.environ.get("CI") == "true" and sys.platform == "linux"
        (pytest.fail if is_required else pytest.skip)("There is no Chromium or Chrome on PATH")
    with CHROMIUM["browser"](program) as browser:
        yield browser


@pytest.fixture
def studio(make_vault, starred):
    notes = starred("glaze", 8) | starred("bread", 6) | {"Left.md": "[[Right]]", "Right.md": "x"}
    vault = make_vault(notes | {"&lt;b&gt; _it_.md": "[[About bread]] [[bread 1]] [[glaze 1]]"}, git=True, days_ago=30)
    vault.write({"Kiln.md": f"[[about glaze]] {MARKUP}\n"})
    vault.run("meters", "--backfill")
    vault.run("dream", "--no-embed")
    return vault


def show(chromium, vault, **options):
    page = chromium.new_page(**options)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    address = (vault.root / vault.ask("report", "--html")["path"]).as_uri()
    page.goto(address)
    assert requests == [address]
    return page


def contrast(page, selector, paint):
    def luminance(colour):
        channels = [int(number) / 255 for number in re.findall(r"\d+", colour)[:3]]
        return 0.05 + sum(w * c**2.2 for w, c in zip((0.2126, 0.7152, 0.0722), channels, strict=True))

    ink = luminance(page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{paint}"))
    paper = luminance(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    return ink / paper


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 380)])
def test_the_page_reads_in_both_themes_and_on_a_phone(chromium, studio, scheme, width):
    page = show(chromium, studio, color_scheme=scheme, viewport={"width": width, "height": 700})

    assert page.locator("h2").all_text_contents() == ["Digest", "Dashboard", "Topic map", "Review map"]
    assert page.get_by_role("img", name=re.compile(r"Notes in view: 20, \+1 since")).bounding_box()["width"] > 200
    assert sorted(page.locator(".card h4").all_text_contents()) == ["About bread", "About glaze", "Islands"]
    assert page.locator(".map text").all_text_contents() == ["1"]
    for selector, paint in (("#dashboard text", "fill"), ("#dashboard g", "stroke"), (".card a", "color")):
        ratio = contrast(page, selector, paint)
        assert (ratio if scheme == "dark" else 1 / ratio) > 4.5
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate("[...document.querySelectorAll('.card')].every(c => c.scrollHeight <= c.clientHeight)")

    page.locator("#digest").get_by_role("link", name="Review map").click()

    proposal = page.locator("article", has_text="Kiln").first
    assert page.url.endswith("#review-map") and proposal.locator(".added").inner_text().startswith("+ [[About glaze")
    assert re.search("memory apply [0-9a-f]{8}", proposal.inner_text())
    assert proposal.get_by_role("link", name="Kiln").get_attribute("href").endswith("&file=Kiln")


def test_markup_in_notes_titles_and_edited_reports_stays_text(chromium, studio):
    digest = "_meta/dream/Dream digest.md"
    studio.write({digest: f"{MARKUP}\n\n{studio.read(digest)}"})

    page = show(chromium, studio)

    assert page.locator("img, script, b, em, [onerror], [href^=javascript]").count() == 0
    assert "<script>document.title='run'</script>" in page.locator("#digest").inner_text()
    assert "<img src=x onerror=alert(1)>" in page.locator("#review-map").inner_text()
    assert "&lt;b&gt; _it_" in page.locator(".card a").all_text_contents()
