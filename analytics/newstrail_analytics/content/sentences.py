"""Sentence embeddings: an article's meaning as a unit vector."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from newstrail_analytics.content.inference import Model

MAX_TOKENS = 128
"""News says what happened first. Reading twice as far doubles the cost and finds the same chains."""
MAX_CHARACTERS = 1000
"""Enough for that many tokens. An edit further down then costs no new run."""


class SentenceModel(Model):
    """Runs a Sentence-BERT model."""

    task = "sentences"
    recipe = f"embedding of {MAX_TOKENS} tokens"

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A unit row for each text."""
        packed = b"".join(self._results([text[:MAX_CHARACTERS] for text in texts]))
        return np.frombuffer(packed, np.float16).reshape(len(texts), -1).astype(np.float32)

    def _compute(self, text: str) -> bytes:
        *ids, closing = self._tokenizer.encode(text).ids
        states = self._run([*ids[: MAX_TOKENS - 1], closing])
        vector = states[0] if self._pools_first_token else states.mean(axis=0)
        return (vector / np.linalg.norm(vector)).astype(np.float16).tobytes()

    @cached_property
    def _pools_first_token(self) -> bool:
        pooling = self._config("1_Pooling/config.json")
        return bool(pooling.get("pooling_mode_cls_token")) or pooling.get("pooling_mode") == "cls"
