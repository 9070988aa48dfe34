"""Reads the measures against four models of democracy (Table 2.1 of Polimeno's thesis).

The table says high, medium or low, and gives no numbers. Here "medium" is within a tenth of the pool,
and lists are calibrated if they are a tenth closer to the reader's history than random lists are.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

from newstrail_analytics.diversity.diversity_summary import Measure, MeasureName, Model, Stance

MARGIN = 0.1
Grade = Literal["low", "medium", "high"]
_CLOSE: tuple[Grade, ...] = ("low",)
_OWN_LEVEL = "articles as easy or hard as the reader is used to"
_SHARED = "readers seeing mostly the same stories"
_FAIR_SHARE = "minority voices at least as present as in the pool"
_TABLE: Sequence[tuple[Model, MeasureName, tuple[Grade, ...], str]] = (
    ("Liberal", "calibration_topic", _CLOSE, "lists close to the reader's own topics"),
    ("Liberal", "calibration_complexity", _CLOSE, _OWN_LEVEL),
    ("Liberal", "fragmentation", ("high",), "readers seeing mostly different stories"),
    (
        "Participatory",
        "calibration_topic",
        ("medium", "high"),
        "lists that go beyond the reader's own topics",
    ),
    ("Participatory", "calibration_complexity", _CLOSE, _OWN_LEVEL),
    ("Participatory", "fragmentation", ("low",), _SHARED),
    ("Participatory", "activation", ("medium",), "about as much emotion as in the pool"),
    ("Participatory", "representation_reflective", _CLOSE, "viewpoints in the pool's own proportions"),
    ("Participatory", "alternative_voices", ("medium", "high"), _FAIR_SHARE),
    ("Deliberative", "fragmentation", ("low",), _SHARED),
    ("Deliberative", "activation", ("low",), "a calmer tone than the pool's"),
    ("Deliberative", "representation_equal", _CLOSE, "equal room for every viewpoint"),
    ("Deliberative", "alternative_voices", ("medium", "high"), _FAIR_SHARE),
    ("Critical", "activation", ("high",), "more emotion than in the pool"),
    ("Critical", "representation_inverse", _CLOSE, "most room for the rarest viewpoints"),
    ("Critical", "alternative_voices", ("high",), "more minority voices than in the pool"),
)


def stances(measures: Sequence[Measure]) -> list[Stance]:
    scores = {measure.name: measure.estimate.value for measure in measures if measure.estimate}
    grades = {measure.name: _grade(measure, scores) for measure in measures if measure.estimate}
    return [
        Stance(
            model=model,
            measure=name,
            wants=wants,
            met=grade in wanted if (grade := grades.get(name)) else None,
        )
        for model, name, wanted, wants in _TABLE
    ]


def _grade(measure: Measure, scores: Mapping[MeasureName, float]) -> Grade | None:
    score = scores[measure.name]
    if measure.name == "fragmentation":
        return "high" if score > 0.5 else "low"
    if measure.name.startswith("representation"):
        nearest = min(value for name, value in scores.items() if name.startswith("representation"))
        return "low" if score == nearest else "high"
    if measure.in_lists is not None:
        return _against(measure.in_lists, measure.in_pool)
    return _against(score, measure.random_lists)


def _against(value: float, reference: float | None) -> Grade | None:
    if not reference:
        return None
    return (
        "low"
        if value < (1 - MARGIN) * reference
        else "high"
        if value > (1 + MARGIN) * reference
        else "medium"
    )
