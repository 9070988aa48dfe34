"""Joins groups of articles bottom-up, for as long as any two are alike enough."""

from dataclasses import dataclass

import numpy as np

from newstrail_analytics.stories.article_groups import Groups, Pairs, best_per_row, renumber
from newstrail_analytics.stories.join_candidates import neighbours

FREE = -1
"""The pin of a group that belongs to no earlier chain."""
FOLLOWER_RATIO = 8
SETTLING_ROUNDS = 4


@dataclass(frozen=True)
class Rule:
    """When two groups are one chain: average linkage, above the background and fading with time."""

    threshold: float
    fading: float
    """Likeness fades with this power of the time between the groups."""
    pace: float
    """Days in which it hardly fades."""
    caution: float = 0
    """How much more is asked of small groups, whose likeness may be one word shared by chance."""

    def strength(self, groups: Groups, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Above 1 for the pairs that belong together."""
        swap = groups.sizes[first] > groups.sizes[second]
        small, large = np.where(swap, second, first), np.where(swap, first, second)
        pairs = groups.sizes[small] * groups.sizes[large]
        likeness = groups.dots(small, groups, large) / pairs
        needed = self.threshold * (1 + self.caution / pairs)
        background = (groups.background[small] + groups.background[large]) / 2
        gap = abs(groups.day[small] - groups.day[large]) - groups.spread[small] - groups.spread[large]
        return (likeness - background) / (1 - background) * self.nearness(gap) / needed

    def nearness(self, gap: np.ndarray) -> np.ndarray:
        """1 at a gap of one day, and where a date is missing."""
        return np.nan_to_num(((self.pace + gap.clip(0)) / (self.pace + 1)) ** -self.fading, nan=1)


def news_pace(days: np.ndarray) -> float:
    """The days that the next 50 articles take: hours tell stories apart only where news comes fast."""
    moments = np.unique(days[~np.isnan(days)])
    return float(np.clip(np.median(moments[50:] - moments[:-50]), 0.1, 2)) if len(moments) > 50 else 2.0


def link_stories(articles: Groups, pins: np.ndarray, rule: Rule) -> np.ndarray:
    """A label for each article. Those with the same pin share one; those with different pins never do."""
    labels = renumber(np.where(pins == FREE, pins.max() + 1 + np.arange(len(pins)), pins))
    first, second = neighbours(articles, np.flatnonzero(pins == FREE))
    labels = _link(articles, labels, pins, (labels[first], labels[second]), rule)
    return _settle(articles, labels, (first, second), rule)


def link_storylines(articles: Groups, stories: np.ndarray, pins: np.ndarray, rule: Rule) -> np.ndarray:
    """Like `link_stories`, but whole stories are joined."""
    pins = _pins_of(stories, pins)[stories]
    labels = renumber(np.where(pins == FREE, pins.max() + 1 + stories, pins))
    pairs = neighbours(articles.joined(labels), np.unique(labels[pins == FREE]))
    return _link(articles, labels, pins, pairs, rule)


def _link(articles: Groups, labels: np.ndarray, pins: np.ndarray, pairs: Pairs, rule: Rule) -> np.ndarray:
    """A group that has used up its neighbours by growing looks for new ones."""
    groups, pins = articles.joined(labels), _pins_of(labels, pins)
    while len(pairs[0]):
        joined = _join_neighbours(groups, pins, pairs, rule)
        groups, pins, labels = groups.joined(joined), _pins_of(joined, pins), joined[labels]
        pairs = neighbours(groups, np.flatnonzero(np.bincount(joined) > 1))
    return labels


def _join_neighbours(groups: Groups, pins: np.ndarray, pairs: Pairs, rule: Rule) -> np.ndarray:
    """Each round joins all groups that are each other's best match, and weighs their pairs anew."""
    labels = np.arange(len(groups))
    first, second = _distinct(*pairs)
    strength = rule.strength(groups, first, second)
    while True:
        allowed = (pins[first] == FREE) | (pins[second] == FREE)
        strong = allowed & (strength > 1)
        if not strong.any():
            return labels
        joined = _best_matches(groups.sizes, pins, first[strong], second[strong], strength[strong])
        groups, pins, labels = groups.joined(joined), _pins_of(joined, pins), joined[labels]
        hopeful = allowed & (strength > 0.5)
        first, second, strength = joined[first[hopeful]], joined[second[hopeful]], strength[hopeful]
        grown = np.bincount(joined) > 1
        stale = grown[first] | grown[second]
        anew = _distinct(first[stale], second[stale])
        first, second = np.append(first[~stale], anew[0]), np.append(second[~stale], anew[1])
        strength = np.append(strength[~stale], rule.strength(groups, *anew))


def _best_matches(
    sizes: np.ndarray, pins: np.ndarray, first: np.ndarray, second: np.ndarray, strength: np.ndarray
) -> np.ndarray:
    """New labels. A large group takes in all its small followers at once, or it would need a round each."""
    own = np.arange(len(sizes))
    rows, partners = np.column_stack([first, second]).ravel(), np.column_stack([second, first]).ravel()
    chosen = best_per_row(rows, np.repeat(strength, 2))
    best = own.copy()
    best[rows[chosen]] = partners[chosen]
    mutual = best[best] == own
    labels = np.where(mutual, np.minimum(own, best), own)
    follows = ~mutual & mutual[best] & (pins == FREE) & (sizes[best] >= FOLLOWER_RATIO * sizes)
    return renumber(np.where(follows, labels[best], labels))


def _settle(articles: Groups, labels: np.ndarray, pairs: Pairs, rule: Rule) -> np.ndarray:
    """Moves each pair's first article to the neighbouring chain that suits it best, if any does.

    A larger chain draws harder and asks less, because an article is likelier to belong to one. This
    mends early joins, and brings in headlines that are too short to resemble any single other one.
    """
    movable = np.unique(pairs[0])
    rows, near = np.append(pairs[0], movable), np.append(pairs[1], movable)
    for _ in range(SETTLING_ROUNDS):
        chains = articles.joined(labels)
        candidates = np.unique((rows * len(chains) + labels[near])[chains.sizes[labels[near]] > 2])
        article, chain = np.divmod(candidates, len(chains))
        inside = labels[article] == chain
        others = chains.sizes[chain] - inside
        likeness = (articles.dots(article, chains, chain) - inside * articles.self_dots[article]) / others
        gap = abs(articles.day[article] - chains.day[chain]) - chains.spread[chain]
        fit = (likeness - articles.background[article]) * rule.nearness(gap)
        suits = fit > rule.threshold * np.maximum(others**-0.22, 0.45)
        best = best_per_row(article, fit * np.sqrt(others))
        moves = best[suits[best] & ~inside[best]]
        if not len(moves):
            break
        labels = labels.copy()
        labels[article[moves]] = chain[moves]
        labels = renumber(labels)
    return labels


def _distinct(first: np.ndarray, second: np.ndarray) -> Pairs:
    low, high = np.minimum(first, second), np.maximum(first, second)
    return np.divmod(np.unique((low << 32 | high)[low != high]), 1 << 32)


def _pins_of(labels: np.ndarray, pins: np.ndarray) -> np.ndarray:
    result = np.full(labels.max() + 1, FREE)
    np.maximum.at(result, labels, pins)
    return result
