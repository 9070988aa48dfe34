"""Names each segment after the few traits that set it apart most."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from newstrail_analytics.segments.behaviour_columns import plain_name, weekend_positions
from newstrail_analytics.segments.encoding import HOUR_EDGES, Column, Indicators
from newstrail_analytics.segments.latent_classes import one_hot
from newstrail_core.display_names import name as spelled

EVERYBODY = "All readers"
_TRAITS_IN_A_NAME = range(3, 7)
"""As few as tell the segment from the others. Day and time count as one."""
_LEAST_SHARE = 0.6
_LEAST_EXCESS = 0.15
_REPEATS = 0.75
_RANGE_COST = 0.1
"""A range, a second value or a negation must add this much, since it lengthens the name."""

# A name is built from these parts, in this order.
_DAY, _TIME, _KIND, _OF, _FROM, _IN, _WITH = range(7)
_PHRASES = {
    **dict.fromkeys(["device", "reader_status"], (_KIND, "{}")),
    **dict.fromkeys(["lead_category", "category", "section"], (_OF, "of {}")),
    **dict.fromkeys(["source", "channel", "referrer"], (_FROM, "from {}")),
    **dict.fromkeys(["city", "country", "region"], (_IN, "in {}")),
}
_UNITS = {"depth": "with {} articles a visit", "posting_duration": "with articles {} days old"}
_HOUR_BINS = {
    "night": [7, 0, 1],
    "morning": [2, 3],
    "daytime": [3, 4, 5],
    "afternoon": [4, 5],
    "evening": [6, 7],
}


@dataclass(frozen=True)
class _Trait:
    part: int
    words: str
    codes: list[int]
    cost: float = 0


def name_segments(visits: Indicators, labels: np.ndarray) -> list[str]:
    """A different name for each label, such as `Weekday-morning mobile readers of Sports`."""
    membership = one_hot(labels)
    if len(membership) == 1:
        return [EVERYBODY]
    overall = visits.matrix.mean(0)
    traits = [
        _traits(visits, counts / max(size, 1), overall)
        for counts, size in zip(membership @ visits.matrix, membership.sum(1), strict=True)
    ]
    names = [""] * len(traits)
    for most in _TRAITS_IN_A_NAME:
        uses = Counter(names)
        names = [
            _compose(own, most) if uses[name] > 1 else name for name, own in zip(names, traits, strict=True)
        ]
    return numbered(names)


def numbered(names: list[str]) -> list[str]:
    """The second use of a name gets `(2)`, and so on."""
    unique: list[str] = []
    for name in names:
        spellings = (name, *(f"{name} ({number})" for number in range(2, len(names) + 1)))
        unique.append(next(spelling for spelling in spellings if spelling not in unique))
    return unique


def _traits(visits: Indicators, shares: np.ndarray, overall: np.ndarray) -> list[_Trait]:
    """Each column's best trait that most of the segment has, the most unusual first."""
    found = []
    for position, (column, start) in enumerate(zip(visits.columns, visits.starts, strict=True)):
        own, usual = shares[start : start + column.size], overall[start : start + column.size]
        scored = [
            ((own - usual)[trait.codes].sum() - trait.cost, position, trait)
            for trait in _possible_traits(column, own - usual)
            if own[trait.codes].sum() >= _LEAST_SHARE
        ]
        found += sorted(scored, key=lambda entry: -entry[0])[:1]
    traits = []
    holders: list[np.ndarray] = []
    for excess, position, trait in sorted(found, key=lambda entry: -entry[0]):
        has_it = np.isin(visits.codes[:, position], trait.codes)
        # Long phrases that pick the same visits, as many pages and much time do, say one thing twice.
        repeats = trait.part == _WITH and any(has_it[earlier].mean() > _REPEATS for earlier in holders)
        if excess >= _LEAST_EXCESS and not repeats:
            traits.append(trait)
            holders += [has_it] if trait.part == _WITH else []
    return traits


def _possible_traits(column: Column, excess: np.ndarray) -> Iterator[_Trait]:
    name = plain_name(column.name)
    title = name.replace("_", " ")
    yield _Trait(_WITH, f"with no known {title}", [column.size - 1])
    weekend = weekend_positions(column.values)
    if column.edges == HOUR_EDGES:
        yield from (_Trait(_TIME, words, codes) for words, codes in _HOUR_BINS.items())
    elif column.edges:
        for first, last in combinations_with_replacement(range(len(column.edges) + 1), 2):
            if last - first < len(column.edges):
                words = _UNITS.get(name, f"with {title} {{}}").format(_range(column.edges, first, last))
                yield _Trait(
                    _WITH, words.replace(" 1 articles", " 1 article"), [*range(first, last + 1)], _RANGE_COST
                )
    elif weekend:
        yield _Trait(_DAY, "weekend", weekend)
        yield _Trait(_DAY, "weekday", [code for code in range(len(column.values)) if code not in weekend])
    elif column.values:
        yield from _value_traits(column, name, title, np.argsort(-excess[: len(column.values)]).tolist())


def _value_traits(column: Column, name: str, title: str, by_excess: list[int]) -> Iterator[_Trait]:
    part, phrase = _PHRASES.get(name, (_WITH, f"with {title} {{}}"))
    values = [
        # `browser_1` in the column `browser` needs no second "browser".
        value.removeprefix(f"{column.name}_") if part in (_KIND, _WITH) else spelled(name, value)
        for value in column.values
    ]
    if name == "reader_status":  # most readers are anonymous, so that makes no name
        yield from (_Trait(part, value, [code]) for code, value in enumerate(values) if value != "anonymous")
        return
    for count in (1, 2):
        words = phrase.format(" or ".join(values[code] for code in by_excess[:count]))
        yield _Trait(
            part,
            "coming directly" if words == "from Direct" else words,
            by_excess[:count],
            (count - 1) * _RANGE_COST,
        )
    lacking = by_excess[-1]
    words = f"non-{values[lacking]}" if part == _KIND else f"with {title} other than {values[lacking]}"
    others = [code for code in range(column.size - 1) if code != lacking]
    yield _Trait(_KIND if part == _KIND else _WITH, words, others, _RANGE_COST + 0.02 * len(values) ** 0.5)


def _range(edges: list[float], first: int, last: int) -> str:
    def number(value: float) -> str:
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"

    if last == len(edges):
        return f"over {number(edges[first - 1])}"
    high = number(edges[last])
    if first == 0:
        return high if edges[last] == 0 else f"up to {high}"
    low = number(edges[first - 1] + all(edge.is_integer() for edge in edges))
    return high if low == high else f"{low} to {high}"


def _compose(traits: list[_Trait], most: int) -> str:
    if not traits:
        return "Typical readers"
    when = [trait for trait in traits if trait.part <= _TIME]
    others = [trait for trait in traits if trait.part > _TIME]
    kept = when + others[: most - bool(when)]

    def words(*parts: int) -> list[str]:
        return [trait.words for part in parts for trait in kept if trait.part == part]

    kinds, topics = words(_KIND), words(_OF)
    noun = "readers"
    if "subscriber" in kinds:
        kinds.remove("subscriber")
        noun, topics = "subscribers", [topic.replace("of", "reading", 1) for topic in topics]
    extras = " and ".join(phrase.removeprefix("with ") for phrase in words(_WITH))
    pieces = [
        "-".join(words(_DAY, _TIME)),
        *kinds,
        noun,
        *topics,
        *words(_FROM, _IN),
        extras and f"with {extras}",
    ]
    name = " ".join(filter(None, pieces))
    return name[0].upper() + name[1:]
