"""The last cycle's reports as one HTML page that runs no script and loads nothing.

The reports lie in the vault, where anyone may have edited them, so no HTML in them is passed on.
"""

import re
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt

from vaulttools.errors import VaultError
from vaulttools.journal import read_journal
from vaulttools.reports import dashboard
from vaulttools.reports.canvas import LEGEND, read_canvas
from vaulttools.reports.canvas_svg import canvas_svg
from vaulttools.reports.folder import DASHBOARD, DIGEST, FOOTER, MARK, REVIEW_MAP, TOPIC_MAP, read_report, report_path
from vaulttools.reports.markup import obsidian_url

NAME = "Dream report.html"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_REPORTS = {"Digest": DIGEST, "Dashboard": DASHBOARD, "Topic map": TOPIC_MAP, "Review map": REVIEW_MAP}
_DIFF_LINES = {"+": ' class="added"', "-": ' class="removed"'}


def digest_text(root: Path) -> str:
    if words := read_report(root, DIGEST).removesuffix(FOOTER):
        return words
    raise VaultError(f"No cycle has run on {root} yet; run `memory dream` first")


def html_page(root: Path) -> str:
    render = _Renderer(root)
    summary, charts, tables = dashboard.make_dashboard(read_journal(root))
    canvas = read_canvas(read_report(root, TOPIC_MAP))
    legend = "".join(card.text.partition(MARK)[0] for card in canvas.cards if card.id == LEGEND)
    cards = [card for card in canvas.cards if card.id != LEGEND]
    sections = {
        "Digest": _text(render(digest_text(root))),
        "Dashboard": _text(render(summary)) + f"<div>{charts}</div>" + _text(render(tables)),
        "Topic map": _text(render(legend)) + canvas_svg(cards, canvas.lines, render),
        "Review map": _text(_as_cards(render(read_report(root, REVIEW_MAP).removesuffix(FOOTER)))),
    }
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    links = "".join(f'<a href="#{_anchor(name)}">{name}</a>' for name in sections)
    body = "".join(
        f'<section id="{_anchor(name)}"><h2>{name}</h2>{html}</section>\n' for name, html in sections.items()
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(root.name)}: dream report</title><style>\n{style}</style></head>\n"
        f"<body><header><h1>{escape(root.name)}</h1><nav>{links}</nav></header>\n<main>{body}</main>"
        f"<footer>{MARK}. Links to notes open in Obsidian.</footer></body></html>\n"
    )


class _Renderer:
    def __init__(self, root: Path) -> None:
        self._markdown = MarkdownIt("commonmark", {"html": False, "highlight": _highlight})
        self._markdown.enable("table").disable("image")
        self._anchors = {obsidian_url(root, report_path(root, _REPORTS[name])): _anchor(name) for name in _REPORTS}

    def __call__(self, markdown: str) -> str:
        """Headings go one level down, and a link to a report that is on the page leads to its section."""
        for url, anchor in self._anchors.items():
            markdown = markdown.replace(f"]({url})", f"](#{anchor})")
        html = re.sub(r"<(/?)h([1-5])>", lambda tag: f"<{tag[1]}h{int(tag[2]) + 1}>", self._markdown.render(markdown))
        return html.replace("<blockquote>\n<p>[!failure] ", '<blockquote class="failure">\n<p>')


def _highlight(code: str, language: str, _: str) -> str:
    return "".join(f"<span{_DIFF_LINES.get(line[:1], '')}>{escape(line)}</span>" for line in code.splitlines())


def _as_cards(html: str) -> str:
    """A box on a page cannot be ticked, so each proposal shows the commands that answer it."""

    def answer(box: re.Match[str]) -> str:
        verb = "apply" if box[2] == "Accept" else "reject"
        return f"<li>{box[2]}{' (ticked)' * (box[1] != ' ')}: <code>memory {verb} {box[3]}</code>"

    html = re.sub(r"<li>\[([ xX])\] (Accept|Never) <code>(\w+)</code>", answer, html)
    html = html.replace("Tick <strong>", "In Obsidian, tick <strong>", 1)
    return re.sub(r"(?s)<h4>.*?(?=<h[34]>|\Z)", r"<article>\g<0></article>", html)


def _text(html: str) -> str:
    return f'<div class="text">{html}</div>'


def _anchor(name: str) -> str:
    return name.lower().replace(" ", "-")
