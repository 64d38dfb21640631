"""The judge, against a loopback server that follows the chat completions API."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from vaulttools import judge
from vaulttools.config import Judge
from vaulttools.judge import client
from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import Attention
from vaulttools.stages import StageResult, dedup


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        reply = self.server.reply(body["messages"][-1]["content"])
        if reply is None:
            return
        if isinstance(reply, str):
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
            reply = 200, json.dumps({"object": "chat.completion", "choices": [choice]})
        self.send_response(reply[0])
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(reply[1].encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as found:
        found.requests, found.reply = [], lambda question: "yes"
        found.url = f"http://127.0.0.1:{found.server_port}/v1"
        thread = threading.Thread(target=found.serve_forever, args=(0.01,))
        thread.start()
        yield found
        found.shutdown()
        thread.join()


def configure(url, more=""):
    folder = Path(os.environ["VAULTTOOLS_CONFIG_DIR"])
    folder.mkdir(exist_ok=True)
    (folder / "config.toml").write_text(f'[judge]\nurl = "{url}"\nmodel = "small"\nkey = "hush"\n{more}')


@pytest.fixture
def vault(make_vault):
    """Three possible contradictions."""
    files = {}
    for thing in ("kiln", "oven", "stove"):
        files[f"{thing}.md"] = f"The {thing} is heated to 240 degrees.\n"
        files[f"{thing[::-1]}.md"] = f"The {thing} is heated to 260 degrees.\n"
    return make_vault(files)


def weighed(vault):
    snapshot = vault.snapshot()
    results = {"dedup": dedup.run(snapshot)}
    return judge.weigh(snapshot, results), results["dedup"].attention


def test_it_is_off_by_default_and_a_vault_cannot_turn_it_on(vault, server):
    assert weighed(vault) == ([], dedup.run(vault.snapshot()).attention)
    vault.write({".vaulttools/config.toml": f'[judge]\nurl = "{server.url}"\n'})
    assert "Unknown setting 'judge'" in vault.run("dream", "--no-embed", status=2).stderr
    assert server.requests == []


def test_yes_goes_first_no_goes_away_and_unsure_stays(vault, server):
    configure(server.url)
    server.reply = lambda question: "Yes." if "stove" in question else "No" if "oven" in question else "unsure"
    notices, attention = weighed(vault)
    assert [(sorted(item.paths), item.text.endswith("The judge agrees.")) for item in attention] == [
        (["evots.md", "stove.md"], True),
        (["kiln.md", "nlik.md"], False),
    ]
    assert notices == ["The judge agreed with 1 item, ruled out 1 and was unsure of 1 (3 new questions)."]
    assert {(r["path"], r["key"], r["model"]) for r in server.requests} == {
        ("/v1/chat/completions", "Bearer hush", "small")
    }


def test_the_budget_holds_and_verdicts_last_until_a_note_changes(vault, server):
    configure(server.url, "max_calls = 2\n")
    assert weighed(vault)[0][1] == "The judge left 1 item as unsure, since its budget of 2 calls is spent."
    asked = [len(server.requests)]
    for edit in ({}, {}, {"kiln.md": "The kiln is heated to 250 degrees.\n"}):
        vault.write(edit)
        weighed(vault)
        asked.append(len(server.requests))
    assert asked == [2, 3, 3, 4]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((500, "oops"), "it answered with HTTP status 500"),
        ((307, ""), "it answered with HTTP status 307"),
        ((200, "<html>"), "its reply is not a chat completion"),
        ((200, '{"choices": []}'), "its reply is not a chat completion"),
        (None, "it could not be reached: Remote end closed connection without response"),
    ],
)
def test_failure_means_unsure_and_is_not_remembered(vault, server, reply, cause):
    configure(server.url)
    server.reply = lambda question: reply
    assert weighed(vault) == (
        [f"The judge left 3 items as unsure, since {cause}."],
        dedup.run(vault.snapshot()).attention,
    )
    assert len(server.requests) == 1
    server.reply = lambda question: "no"
    assert weighed(vault)[1] == []


def test_a_silent_server_is_given_up_on(server, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 0.05)
    given_up = threading.Event()
    server.reply = lambda question: given_up.wait(30) and None
    with pytest.raises(client.JudgeError, match="timed out"):
        client.ask(Judge(url=server.url), "Is it?")
    given_up.set()


@pytest.mark.parametrize("url", ["localhost/v1", "file:///v1", "http://[", "http://127.0.0.1:port"])
def test_a_malformed_url_is_named_as_the_cause(url):
    with pytest.raises(client.JudgeError, match="its URL"):
        client.ask(Judge(url=url), "Is it?")


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("**Yes**, they are.", "yes"),
        ("<think>Yes? Hmm.</think>\n\nNo.", "no"),
        ("Answer: no", "no"),
        ("No idea.", "unsure"),
        ("Not sure", "unsure"),
        ("Yes, no or unsure.", "unsure"),
        ("<think>No, wait", "unsure"),
        ("", "unsure"),
    ],
)
def test_only_a_clear_answer_counts(server, reply, verdict):
    server.reply = lambda question: reply
    assert client.ask(Judge(url=server.url.removesuffix("/v1")), "Is it?") == verdict


def test_only_doubtful_proposals_on_public_notes_are_sent(make_vault, server):
    configure(server.url)
    server.reply = lambda question: "no"
    files = {"A.md": "Apples.", "B.md": "Beans.", "C.md": "Corn.", "Diary.md": "Secret.", ".gitignore": "Diary.md\n"}

    def link(target, confidence):
        common = {"stage": "linker", "kind": "related", "title": "", "reason": "", "operations": []}
        return Proposal(confidence=confidence, paths=["A.md", target], **common)

    proposals = [link("B.md", 0.95), link("C.md", 0.5), link("Diary.md", 0.5)]
    result = StageResult(
        proposals=proposals, attention=[Attention(dedup.TWINS, ["A.md", "B.md", "Diary.md"], "Secret")]
    )
    judge.weigh(make_vault(files, git=True).snapshot(), {"linker": result})
    assert [proposal.paths[1] for proposal in result.proposals] == ["B.md", "Diary.md"]
    assert len(server.requests) == 1
    assert "Corn." in str(server.requests)
    assert "Secret" not in str(server.requests)


def test_the_cycle_takes_the_endpoint_from_the_environment(vault, server, monkeypatch):
    configure(f"{server.url}/other")
    monkeypatch.setenv("VAULTTOOLS_JUDGE_URL", server.url)
    vault.run("dream", "--no-embed", "--only", "dedup", status=0)
    assert "The judge agreed with 3 items" in vault.read("_meta/dream/Dream digest.md")
    assert {(request["path"], request["key"]) for request in server.requests} == {("/v1/chat/completions", None)}
