"""Learns how much each signal says about which article a reader picks."""

import numpy as np

from newstrail_analytics.diversity.lists import Floats

PRIOR_PRECISION = 10.0
"""Weights are expected within about a third of where they start, so the first few picks cannot throw them."""
MEMORY = 5000
"""In picks. Older ones fade, so that the weights follow a site that changes."""


class ChoiceModel:
    """A conditional logit, fitted by one Newton step for each pick. It has no learning rate to tune."""

    def __init__(self, weights: Floats) -> None:
        self.weights = weights
        self._prior = PRIOR_PRECISION * np.eye(len(weights))
        self._evidence = np.zeros_like(self._prior)

    def observe(self, signals: Floats, picked: int) -> None:
        """`signals` has a row for each signal, and a column for each article that was on offer."""
        scores = self.weights @ signals
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        centred = signals - (signals @ chances)[:, None]
        surprise = centred[:, picked]
        # Half of the curvature is the pick's own, which keeps the step short after a very unlikely one.
        curvature = ((centred * chances) @ centred.T + np.outer(surprise, surprise)) / 2
        self._evidence = self._evidence * (1 - 1 / MEMORY) + curvature
        self.weights = self.weights + np.linalg.solve(self._prior + self._evidence, surprise)
