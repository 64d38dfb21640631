"""Shortlists the vectors that are near a given one, from one bit for each dimension, held in memory."""

import numpy as np


class Sketches:
    def __init__(self, by_key: dict[int, bytes]) -> None:
        """There must be at least one."""
        self._keys = np.fromiter(by_key, np.int64, len(by_key))
        # A row for each byte of the sketch, since numpy is quickest along long rows.
        self._bits = np.frombuffer(b"".join(by_key.values()), np.uint8).reshape(len(by_key), -1).T.copy()

    def near(self, vector: bytes, count: int, among: list[int] | None = None) -> list[int]:
        """The keys whose signs agree most with this vector's. Ask for several times as many as are needed."""
        asked = np.packbits(np.frombuffer(vector, np.int8) > 0, bitorder="little")  # As sqlite-vec packs them.
        distances = np.zeros(len(self._keys), np.uint16)
        for row, byte in zip(self._bits, asked, strict=True):
            distances += np.bitwise_count(row ^ byte)
        order = distances.argsort(kind="stable")
        if among is not None:
            order = order[np.isin(self._keys, among)[order]]
        keys: list[int] = self._keys[order[:count]].tolist()
        return keys
