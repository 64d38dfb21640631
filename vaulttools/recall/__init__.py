"""Notes out: search by words and meaning, and context for an agent."""

from vaulttools.recall.answer import Answer, Result
from vaulttools.recall.searcher import Searcher

__all__ = ["Answer", "Result", "Searcher"]
