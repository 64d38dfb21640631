import pytest

from vaulttools.capture.redaction import Redactor

# Put together here, so that no scanner takes this file for a leak.
FILL = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7" * 4
KEY = "-----{} RSA PRIVATE " + "KEY-----"
SECRETS = [
    ("", "AKIA" + "ABCDEFGH23456789", ""),
    ("aws_secret_access_key = ", FILL[:40], ""),
    ('"SecretAccessKey": "', FILL[:40], '"'),
    ("AccountKey=", FILL[:86] + "==", ";"),
    ("", "ghp_" + FILL[:36], ""),
    ("トークンは", "github_pat_" + FILL[:22] + "_" + FILL[:59], "です"),
    ("", "glpat-" + FILL[:20], ""),
    ("KEY=", "sk-ant-" + "api03-" + FILL[:90], ""),
    ("`", "sk-proj-" + FILL[:60], "`"),
    ("", "sk-" + FILL[:48], "."),
    ("?key=", "AIza" + FILL[:35], "&q=1"),
    ("", "GOCSPX-" + FILL[:28], ""),
    ("", "xoxb-" + "1234567890-" + FILL[:24], ""),
    ("https://hooks.slack.com/services/", "T000/B000/" + FILL[:24], ""),
    ("https://discord.com/api/webhooks/123/", FILL[:68], ""),
    ("bot", "123456789:" + "AA" + FILL[:33], ""),
    ("", "sk_live_" + FILL[:24], ""),
    ("", "SG." + FILL[:22] + "." + FILL[:43], ""),
    ("", "npm_" + FILL[:36], ""),
    ("", "pypi-" + "AgE" + FILL[:80], ""),
    ("", "hf_" + FILL[:34], ""),
    ("", "dop_v1_" + "0a" * 32, ""),
    ("", "AGE-SECRET-KEY-1" + FILL[:58].upper(), ""),
    ("", "eyJ" + FILL[:17] + ".eyJ" + FILL[:30] + "." + FILL[:43], ""),
    ("Authorization: Bearer ", FILL[:32], "."),
    ("Authorization: Basic ", FILL[:16], ""),
    ("postgres://admin:", "p@ss:w0rd", "@db.example/shop"),
    ("", f"{KEY.format('BEGIN')}\n{FILL[:64]}\n{FILL[:64]}\nAb==\n{KEY.format('END')}", "\nAfter."),
    ("", f"{KEY.format('BEGIN')}\nProc-Type: 4,ENCRYPTED\n\n{FILL[:64]}\n{KEY.format('END')}", ""),
    ('"', f"{KEY.format('BEGIN')}\\n{FILL[:64]}\\n{KEY.format('END')}", '\\n"'),
    ("", f"{KEY.format('BEGIN')}\n{FILL[:64]}", "\n\nIt was cut short."),
]


@pytest.mark.parametrize(("before", "secret", "after"), SECRETS, ids=range(len(SECRETS)))
def test_only_the_credential_goes(before, secret, after):
    redactor = Redactor()

    clean = redactor.text(f"Use {before}{secret}{after} here")

    [kind] = redactor.found
    assert clean == f"Use {before}REDACTED-{kind.replace(' ', '-')}{after} here"
    assert redactor.text(clean) == clean and redactor.found == [kind]


@pytest.mark.parametrize(
    "text",
    [
        "commit 3a4937e0c1b2d3e4f5a6b7c8d9e0f1a2b3c4d5e6 and 123e4567-e89b-12d3-a456-426614174000",
        "https://a.example/risk-assessment-of-kilns-and-their-many-many-owners task-" + FILL[:40],
        "sk-admin-guide-for-people-who-run-servers, sk-learn, ghp_ tokens, xoxo-2024-festival-notes",
        "https://a.example:8080/@potter ssh://git@a.example:22/x",
        "postgres://user:${PASSWORD}@host postgres://user:password@host Bearer <token>",
        "The bearer responsibilities-of-the-office-holder apply.",
        f"A key starts with {KEY.format('BEGIN')} and ends with {KEY.format('END')}.",
    ],
)
def test_what_only_looks_like_one_stays(text):
    assert Redactor().text(text) == text


def test_no_credential_reaches_the_vault_and_the_user_is_told(make_vault):
    vault, token = make_vault(), "ghp_" + FILL[:36]

    said = vault.run("capture", f"{token} deploys", "--title", token, "--source-url", f"https://a.example/?t={token}")

    assert "Redacted: GitHub token (3)" in said.stdout and token not in said.stdout
    for path in filter(lambda path: path.is_file(), vault.root.rglob("*")):
        assert token not in str(path) and token.encode() not in path.read_bytes()


def test_keep_secrets_keeps_them(make_vault):
    vault, token = make_vault(), "ghp_" + FILL[:36]

    reply = vault.ask("capture", f"Deploy\n{token}", "--keep-secrets")

    assert reply["redacted"] == [] and token in vault.read(reply["path"])
