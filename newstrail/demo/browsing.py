"""One day of simulated browsing: what each visit reads after its first article, and what the widget shows."""

from dataclasses import dataclass

import numpy as np

from newstrail.demo.audience import MAX_ARTICLES_PER_VISIT, Visits
from newstrail.demo.chance import Flags, Ints
from newstrail.demo.reader_types import amounts
from newstrail.demo.shelf import DAY_MS, HOUR_MS, LIST_LENGTH, Shelf

VARIANTS = ("editorial", "personalized")
FOLLOW_RATES = np.array([0.15, 0.3])
"""By variant: how often a reader who sees the widget and reads on does so through it."""
WIDGET_SCROLL_DEPTH = 50
_TRIES_FOR_AN_UNREAD_ARTICLE = 4
_LEAD_IN_MS = 10_000
_PAGE_TURN_MS = 5000


@dataclass(frozen=True)
class Views:
    """Article views, visit by visit, in the order of reading. Times are from the day's start."""

    visit_start: Ints
    """For each visit, not each view."""
    visit: Ints
    article: Ints
    time: Ints
    engaged_ms: Ints
    scroll_depth: Ints
    saw_widget: Flags
    recommended: Ints
    """A row of articles for each view."""
    clicked_rank: Ints
    """From 1; 0 without a click."""


def browse(visits: Visits, shelf: Shelf, habit_strength: float, rng: np.random.Generator) -> Views:
    """Follows each visit from its first article to its last."""
    visit = np.repeat(np.arange(len(visits)), visits.depth)
    seconds = amounts("seconds_per_article", habit_strength)[visits.kind[visit]]
    seconds *= rng.lognormal(-0.4, 0.9, len(visit))
    engaged_ms = (1000 * seconds.clip(2, 300)).astype(int)
    start, time = _schedule(visits, engaged_ms + _PAGE_TURN_MS, rng)

    hour, variant = visits.hour[visit], visits.variant[visit]
    lists = shelf.personalized_lists(rng)
    personalized = lists[visits.desk[visit], hour, rng.integers(lists.shape[2], size=len(visit))]
    recommended = np.where(variant[:, None], personalized, shelf.editorial_lists()[hour])
    scroll_depth = (25 * np.log(seconds / 5) + rng.normal(0, 20, len(visit))).clip(5, 100).astype(int)
    saw_widget = scroll_depth >= WIDGET_SCROLL_DEPTH
    reads_on = np.diff(visit, append=-1) == 0
    clicks = saw_widget & reads_on & (rng.random(len(visit)) < FOLLOW_RATES[variant])
    rank = clicks * np.minimum(rng.geometric(0.45, len(visit)), LIST_LENGTH)

    clicked = np.where(clicks, recommended[np.arange(len(visit)), rank - 1], -1)
    read = _read_on(visits, shelf, clicked, rng)
    rank[clicked != np.roll(read, -1)] = 0
    article, recommended = shelf.number[read], shelf.number[recommended]
    return Views(start, visit, article, time, engaged_ms, scroll_depth, saw_widget, recommended, rank)


def _read_on(visits: Visits, shelf: Shelf, clicked: Ints, rng: np.random.Generator) -> Ints:
    """Each view's place on the shelf. A reader passes over what the visit has already shown."""
    firsts = visits.depth.cumsum() - visits.depth
    read = np.repeat(visits.lead, visits.depth)
    for step in range(1, MAX_ARTICLES_PER_VISIT):
        choosing = np.flatnonzero(visits.depth > step)
        read[firsts[choosing] + step] = clicked[firsts[choosing] + step - 1]
        for _ in range(_TRIES_FOR_AN_UNREAD_ARTICLE):
            trail = read[firsts[choosing, None] + np.arange(step + 1)]
            choosing = choosing[(trail[:, -1] < 0) | (trail[:, :-1] == trail[:, -1:]).any(axis=1)]
            view = firsts[choosing] + step
            read[view] = shelf.next_articles(
                visits.hour[choosing], read[view - 1], visits.desk[choosing], visits.category[choosing], rng
            )
    return read


def _schedule(visits: Visits, stay_ms: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """When each visit and each view begins. Visits end by midnight, so that days stand alone."""
    elapsed = np.r_[0, stay_ms.cumsum()]
    ends = visits.depth.cumsum()
    before = elapsed[ends - visits.depth]
    start = visits.hour * HOUR_MS + rng.integers(HOUR_MS - _LEAD_IN_MS, size=len(visits))
    start = np.minimum(start, DAY_MS - _LEAD_IN_MS - (elapsed[ends] - before))
    return start, elapsed[:-1] + np.repeat(start + _LEAD_IN_MS - before, visits.depth)
