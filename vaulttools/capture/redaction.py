"""Takes well-known credential formats out of text, before a commit can make them permanent.

Each format is known by its issuer's prefix or its frame. Nothing is judged by how random it looks, since that
would eat hashes, ids and links.
"""

import re
from functools import partial
from typing import Any

_START = r"(?<![A-Za-z0-9])"
_KEY_LINE = r"-----{} [A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----"
_KEY_GAP = r"(?:[\s>]|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)*+"

# What it is, text that must be there for the pattern to be worth compiling, and the pattern.
# Where a pattern has a group, only that is replaced. Placeholders such as $TOKEN and <password> do not match.
_FORMATS = (
    (
        "private key",
        ("PRIVATE KEY",),
        _KEY_LINE.format("BEGIN")
        + rf"(?:{_KEY_GAP}[A-Za-z0-9+/=]{{16,}}+)++"
        + rf"(?:(?:{_KEY_GAP}[A-Za-z0-9+/=]++){{0,2}}{_KEY_GAP}{_KEY_LINE.format('END')})?",
    ),
    ("age secret key", ("AGE-SECRET-KEY-1",), r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    ("AWS access key", ("AKIA", "ASIA"), _START + r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    (
        "AWS secret key",
        ("ecret", "ECRET"),
        r"""(?i:secret[_ -]?access[_ -]?key|aws[_ -]?secret(?:[_ -]?key)?)["']?\s{0,9}[:= ]\s{0,9}["']?"""
        r"([A-Za-z0-9+/]{40})(?![A-Za-z0-9+/])",
    ),
    ("Azure storage key", ("AccountKey=",), r"AccountKey=([A-Za-z0-9+/]{86}==)"),
    (
        "GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        _START + r"(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{40,})",
    ),
    ("GitLab token", ("glpat-",), _START + r"glpat-[A-Za-z0-9_-]{20,}(?:\.[a-z0-9]{2}\.[a-z0-9]{9})?"),
    ("Anthropic key", ("sk-ant-",), _START + r"sk-ant-[A-Za-z0-9_-]{20,}"),
    (
        "API key",
        ("sk-",),
        _START + r"sk-(?:(?:proj|svcacct|admin|or-v1)-(?=[a-z_-]{0,99}[A-Z0-9])[A-Za-z0-9_-]{20,}|[A-Za-z0-9]{32,})",
    ),
    ("Google API key", ("AIza",), _START + r"AIza[A-Za-z0-9_-]{35}"),
    ("Google OAuth secret", ("GOCSPX-", "ya29."), _START + r"(?:GOCSPX-|ya29\.)[A-Za-z0-9_-]{28,}"),
    ("Slack token", ("xox", "xapp-"), _START + r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{20,})"),
    ("Discord webhook", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d+/([A-Za-z0-9_-]{40,})"),
    ("Telegram bot token", (":AA",), r"(?<!\d)\d{8,10}:AA[A-Za-z0-9_-]{33}"),
    ("Stripe key", ("k_live_", "k_test_", "whsec_"), _START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,}"),
    ("SendGrid key", ("SG.",), _START + r"SG\.[A-Za-z0-9_-]{22}\.[A-Za-z0-9_-]{43}"),
    ("npm token", ("npm_",), _START + r"npm_[A-Za-z0-9]{36,}"),
    ("PyPI token", ("pypi-AgE",), r"pypi-AgE[A-Za-z0-9_-]{50,}"),
    ("Hugging Face token", ("hf_",), _START + r"hf_[A-Za-z0-9]{34,}"),
    ("DigitalOcean token", ("_v1_",), _START + r"do[opr]_v1_[a-f0-9]{64}"),
    (
        "JSON web token",
        (".eyJ",),
        r"(?<![A-Za-z0-9_-])eyJ[A-Za-z0-9_-]{8,}+\.eyJ[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{16,}",
    ),
    ("bearer token", ("earer ",), r"[Bb]earer (?=[A-Za-z._~+/-]{0,99}\d)([A-Za-z0-9._~+/-]{23,}[A-Za-z0-9_-]=*)"),
    ("basic authorization", ("Basic ",), r"""(?i:authorization)["']?: ?["']?Basic ([A-Za-z0-9+/]{12,}=*)"""),
    (
        "password in a URL",
        ("@",),
        r"""://[^\s:/?#@"'\[\]]{0,99}:(?![$<{*\[]|(?i:pass(?:word)?)@)([^\s/?#"<>]{1,200})@(?=[\w\[])""",
    ),
)


class Redactor:
    def __init__(self, *, enabled: bool = True) -> None:
        self._formats = _FORMATS if enabled else ()
        self.found: list[str] = []

    def text(self, text: str) -> str:
        for kind, signs, pattern in self._formats:
            if any(sign in text for sign in signs):
                text = re.sub(pattern, partial(self._replace, kind), text)
        return text

    def value(self, value: Any) -> Any:
        """A property's value, at any depth."""
        if isinstance(value, dict):
            return {self.text(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def _replace(self, kind: str, match: re.Match[str]) -> str:
        group = match.re.groups
        if match[group].startswith("REDACTED-"):
            return match[0]
        self.found.append(kind)
        # Without brackets or spaces, so that it makes no link and breaks no URL or tag.
        mark = f"REDACTED-{kind.replace(' ', '-')}"
        return match.string[match.start() : match.start(group)] + mark + match.string[match.end(group) : match.end()]
