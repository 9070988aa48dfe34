"""Stories as they could be told on the day. An analysis's chains will not do: later articles shape them."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from math import hypot, log

import numpy as np

from newstrail_analytics.diversity.lists import Ints
from newstrail_analytics.recommenders.recommender import DAY

ALIKE = 0.5
"""The cosine from which two headlines tell one story: half of their weight is in words that they share."""
STORY_GAP = 3 * DAY
"""A story that has had no article for this long is over."""
_HEADLINES_A_WORD = 10
"""Only a word's latest headlines are looked at, so that common words take no longer than rare ones."""


def stories_so_far(headlines: Sequence[str], published: Ints) -> Ints:
    """For each article in turn, the story of the earlier headline most like it, or else its own number."""
    stories, times = list(range(len(headlines))), published.tolist()
    uses: Counter[str] = Counter()
    latest: defaultdict[str, deque[tuple[int, float]]] = defaultdict(lambda: deque(maxlen=_HEADLINES_A_WORD))
    for number, headline in enumerate(headlines):
        words = sorted(set(re.findall(r"\w+", headline.casefold())))
        uses.update(words)
        rarities = [log((number + 2) / uses[word]) for word in words]
        length = hypot(*rarities)
        cosines: defaultdict[int, float] = defaultdict(float)
        for word, rarity in zip(words, rarities, strict=True):
            for other, weight in latest[word]:
                cosines[other] += weight * rarity / length
            latest[word].append((number, rarity / length))
        alike = [(cosine, other) for other, cosine in cosines.items() if cosine >= ALIKE]
        if recent := [pair for pair in alike if abs(times[number] - times[pair[1]]) <= STORY_GAP]:
            stories[number] = stories[max(recent)[1]]
    return np.array(stories, dtype=np.int32)
