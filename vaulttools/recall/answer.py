"""What a recall returns."""

from msgspec import Struct


class Why(Struct, omit_defaults=True):
    """A result's score is the sum of its `evidence`, times each of its `factors`."""

    evidence: dict[str, float]
    factors: dict[str, float]
    words: list[str]  # Those of the query that the note has.
    replaces: str = ""  # The superseded note that matched, and gave way to this one.


class Result(Struct):
    path: str
    score: float
    snippet: str  # The note's best passage.
    heading: str
    line: int
    why: Why


class Answer(Struct):
    results: list[Result] = []  # Empty when nothing is relevant.
    notices: list[str] = []
