"""A re-ranker that keeps the day's main stories in everyone's list."""

from math import ceil

import numpy as np

from newstrail_analytics.recommenders.plain_recommenders import RecentViews
from newstrail_analytics.recommenders.recommender import DAY, MINUTE, Articles, Moment, Recommender, Views
from newstrail_core.errors import UserError

EDITION = 15 * MINUTE
"""The main stories stay the same for this long, so that readers who come together get the same ones."""
SPARE = 3
"""The recommender is asked for this many times the list's length, to make up for repeated stories."""


class CommonGround(Recommender):
    """Gives the share `dial` of a list to the most read stories of the last 24 hours, and repeats no story.

    At 0 the list is the recommender's own. A main story of which the reader has read every current
    article is common ground already, and leaves its place to the recommender.
    """

    def __init__(self, recommender: Recommender, dial: float) -> None:
        if not 0 <= dial <= 1:
            raise UserError(f"The dial is at {dial}: set it between 0 and 1.")
        self._recommender, self._dial = recommender, dial
        self._day = RecentViews(DAY)
        self._edition: tuple[int, int] | None = None
        self._main: dict[int, list[int]] = {}

    def learn(self, views: Views, articles: Articles) -> None:
        self._recommender.learn(views, articles)
        self._day.add(views, articles)

    def recommend(self, moment: Moment, count: int) -> list[int]:
        if not self._dial:
            return list(self._recommender.recommend(moment, count))
        own: dict[int, int] = {}
        for article in self._recommender.recommend(moment, SPARE * count):
            if article != moment.article:
                own.setdefault(int(moment.articles.story[article]), article)
        read = set(moment.read.tolist())
        main: dict[int, int] = {}
        for story, articles in self._main_stories(moment, ceil(round(self._dial * count, 6))).items():
            if choices := [own[story]] if story in own else [each for each in articles if each not in read]:
                main[story] = choices[0]
        kept = list((main | own).items())[:count]
        own_place, main_place = ({story: place for place, story in enumerate(each)} for each in (own, main))

        def place(story: int) -> float:
            mine, everyones = min(own_place.get(story, count), count), main_place.get(story, count)
            return (1 - self._dial) * mine + self._dial * everyones

        return [article for _, article in sorted(kept, key=lambda pair: place(pair[0]))]

    def _main_stories(self, moment: Moment, count: int) -> dict[int, list[int]]:
        """Each with its articles, all in order of views."""
        if self._edition != (edition := (moment.time // EDITION, count)):
            read = self._day.most_read()
            stories = moment.articles.story[read]
            views = np.bincount(stories, self._day.counts[read])
            told = np.unique(stories)[::-1]
            top = told[np.argsort(-views[told], kind="stable")[:count]].tolist()
            self._edition, self._main = edition, {story: read[stories == story].tolist() for story in top}
        return self._main
