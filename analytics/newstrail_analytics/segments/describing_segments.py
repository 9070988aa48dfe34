"""Finds the rule that tells a segment from the others, and measures how true it is."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np

from newstrail_analytics.segments.column_names import UNKNOWN, weekend_positions
from newstrail_analytics.segments.encoding import HOUR_EDGES, Indicators
from newstrail_analytics.segments.segment_rules import Column, Description, Trait

Codes = dict[int, np.ndarray]
"""A rule as the search sees it: for each column that it tests, which codes pass."""

_MOST_TRAITS = 3
_WORTH_A_TRAIT = 0.02
"""The overlap with the segment that a further trait, or a second value, must add to earn its words."""
_NEARLY_ALL = 0.98


def describe(visits: Indicators, members: np.ndarray, rule: Codes | None = None) -> Description:
    """By `rule` or else by the best one found, if most members meet it and most who meet it are members."""
    if members.all():
        return Description()
    rule = rule or _best_rule(visits, members)
    meets = np.ones(len(visits), bool)
    for position, codes in rule.items():
        meets &= codes[visits.codes[:, position]]
    if not rule or (meets & members).sum() <= max(members.sum(), meets.sum()) / 2:
        return Description(members=1, others=1)
    tested = [(visits.columns[at], codes, visits.codes[members, at]) for at, codes in rule.items()]
    return Description(
        rule=tuple(_trait(column, codes) for column, codes, _ in tested),
        traits=tuple(_plain_trait(*each) for each in tested),
        members=float(meets[members].mean()),
        others=float(meets[~members].mean()),
    )


def _best_rule(visits: Indicators, members: np.ndarray) -> Codes:
    """Adds traits while they raise the Jaccard overlap between the members and those who meet the rule."""
    rule: Codes = {}
    meets, reached = np.ones(len(visits), bool), members.mean()
    while len(rule) < _MOST_TRAITS:
        offers = []
        for position, column in enumerate(visits.columns):
            own, other = (
                np.bincount(visits.codes[meets & side, position], minlength=column.size)
                for side in (members, ~members)
            )
            for codes, cost in [] if position in rule else _possible_traits(column, own):
                overlap = own[codes].sum() / (members.sum() + other[codes].sum())
                offers.append((overlap - cost, overlap, position, codes))
        worth, overlap, position, codes = max(offers, key=lambda offer: offer[0], default=(0, 0, 0, meets))
        if worth < reached + _WORTH_A_TRAIT:
            break
        rule[position], reached = codes, overlap
        meets = meets & codes[visits.codes[:, position]]
    return rule


def _possible_traits(column: Column, counts: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    codes = np.arange(column.size)
    yield codes == codes[-1], 0
    if column.edges is not None:
        for first, last in combinations_with_replacement(codes[:-1], 2):
            inside = (codes >= first) & (codes <= last)
            yield inside, 0
            if column.edges == HOUR_EDGES and first > 0 and last < codes[-2]:
                yield ~inside, _WORTH_A_TRAIT
    elif weekend := weekend_positions(column.values):
        yield from ((np.isin(codes, weekend, invert=invert), 0) for invert in (False, True))
    elif column.values:
        commonest = np.argsort(-counts[: len(column.values)], kind="stable")
        yield from ((codes == code, 0) for code in commonest[:3])
        yield np.isin(codes, commonest[:2]), _WORTH_A_TRAIT


def _trait(column: Column, codes: np.ndarray) -> Trait:
    """Exactly what the codes say, for values never seen as well."""
    if not codes[:-1].any() or codes[:-1].all():
        return Trait(column.name, (UNKNOWN,), negated=not codes[-1])
    if column.edges is None:
        negated = bool(codes[-2])
        names = [*column.values, "", UNKNOWN]
        return Trait(
            column.name, tuple(names[at] for at in np.flatnonzero(codes != negated)), negated=negated
        )
    negated = bool(codes[-1])
    bins, ends = np.flatnonzero(codes != negated), [None, *column.edges, None]
    return Trait(column.name, above=ends[bins[0]], up_to=ends[bins[-1] + 1], negated=negated)


def _plain_trait(column: Column, codes: np.ndarray, held: np.ndarray) -> Trait:
    """`mobile or tablet` for `not desktop`, and `over 12` for `not up to 12`, if nearly all members are."""
    exact = _trait(column, codes)
    if not exact.negated or exact.values == (UNKNOWN,) or weekend_positions(column.values):
        return exact
    shares = np.bincount(held, minlength=column.size) * codes
    shares = shares / shares.sum()
    if column.edges is not None:
        one_sided = exact.above is None or exact.up_to is None
        if one_sided and 1 - shares[-1] >= _NEARLY_ALL:
            return Trait(column.name, above=exact.up_to, up_to=exact.above)
        return exact
    commonest = np.argsort(-shares[: len(column.values)], kind="stable")
    for count in 1, 2:
        if shares[commonest[:count]].sum() >= _NEARLY_ALL:
            return Trait(column.name, tuple(column.values[code] for code in commonest[:count]))
    return exact
