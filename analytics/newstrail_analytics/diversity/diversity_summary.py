"""What the Fragmentation and diversity analyses report. All scores run from 0 to 1."""

from typing import Literal

from msgspec import Struct

from newstrail_core.display_names import name as display_name
from newstrail_core.notes import StoredNote

Level = Literal["article", "story", "storyline"]
Model = Literal["Liberal", "Participatory", "Deliberative", "Critical"]
MeasureName = Literal[
    "calibration_topic",
    "calibration_complexity",
    "fragmentation",
    "activation",
    "representation_reflective",
    "representation_equal",
    "representation_inverse",
    "alternative_voices",
]


class Estimate(Struct, frozen=True):
    """A score, and how sure it is."""

    value: float
    low: float | None
    """The 95% interval; None where there are too few readers for one."""
    high: float | None
    readers: int
    """Readers compared; a visit stands in for a reader who has no id."""
    lists: int


class Exposure(Struct, kw_only=True):
    """The Fragmentation of one set of lists, with what makes it readable.

    One list for everybody scores 0, and lists that share no story score 1.
    """

    fragmentation: Estimate
    random_lists: float
    """The score if each list were drawn at random from the same articles."""
    by_level: dict[Level, float]
    """The score if articles, stories or storylines count as the same; only levels that are known."""
    unknown_story_share: float
    """Of the distinct articles in the lists. Each counts as a story of its own."""
    shared_of_ten: float | None = None
    """How many of ten stories two readers share, in whatever order; None in results of format 1."""
    within_segments: Estimate | None = None
    """Over pairs of readers in the same segment."""
    between_segments: Estimate | None = None
    by_segment: dict[str, Estimate] = {}
    """By the segment's name, over pairs inside it. Likewise by channel, and by local day (ISO date)."""
    by_channel: dict[str, Estimate] = {}
    by_day: dict[str, Estimate] = {}


class Variant(Struct, kw_only=True):
    """One variant of a widget's recommender."""

    name: str
    """Empty where the lists name no variant."""
    exposure: Exposure
    impressions: int
    click_through: float | None = None
    """Clicks per impression."""
    engaged_seconds: float | None = None
    """The mean over visits that saw this variant."""


class Comparison(Struct, kw_only=True):
    """The second variant's Fragmentation minus the first's, at equal depth."""

    first: str
    second: str
    difference: float
    low: float | None
    high: float | None
    verdict: StoredNote
    warnings: list[StoredNote]
    """On an uneven split, or on readers seen in both."""


class Widget(Struct, kw_only=True):
    """A place on the site where recommendations are shown."""

    name: str
    overall: Exposure
    """Over all of the widget's lists, whatever their variant."""
    variants: list[Variant]
    comparisons: list[Comparison]
    """The first variant against each of the others."""
    depth: int
    """The usual length of the lists. Two or more variants are scored with their lists cut to it."""
    ordered: bool = True
    """False where the settings say that the order of its lists means nothing."""
    window_minutes: int | None = None
    """Only lists shown within one such window are compared; None where lists have no time."""
    notes: list[StoredNote] = []


class FragmentationSummary(Struct, kw_only=True):
    """The Fragmentation stage's summary."""

    level: Level
    """The level of every score outside `by_level`: `article` where no stories are known."""
    widgets: list[Widget]
    """Most impressions first. Empty if no recommendations were tracked."""
    reading: Exposure | None
    """The same measure over the articles that readers opened, in the order that they read them."""
    reading_window_minutes: int | None
    notes: list[StoredNote]


class Fragmentation(Struct, kw_only=True):
    """The result for a file or data frame of lists. Fields are as in `Widget`."""

    fragmentation: float
    readers: int
    level: Level
    overall: Exposure
    variants: list[Variant]
    comparisons: list[Comparison]
    depth: int
    notes: list[StoredNote]


class Measure(Struct, kw_only=True):
    """One of RADio's divergences: 0 where lists match the reference, near 1 where they share nothing."""

    name: MeasureName
    estimate: Estimate | None = None
    missing: StoredNote | None = None
    """Why there is no estimate, and how to supply the input."""
    random_lists: float | None = None
    """The score of lists drawn at random from the pool: short lists diverge even by chance."""
    in_lists: float | None = None
    """A divergence has no direction. For Activation and Alternative Voices this gives it: the lists'
    mean activation or share of minority voices, beside `in_pool`, the same for the pool of articles."""
    in_pool: float | None = None

    @property
    def title(self) -> str:
        """The measure's name, as people spell it."""
        return display_name("measure", self.name)


class Stance(Struct, kw_only=True):
    """What one model of democracy asks of one measure, and what was found."""

    model: Model
    measure: MeasureName
    wants: StoredNote
    met: bool | None
    """None where the measure is missing."""


class Profile(Struct, kw_only=True):
    """All measures of one variant of one widget."""

    widget: str
    variant: str
    measures: list[Measure]
    stances: list[Stance]


class DiversitySummary(Struct, kw_only=True):
    """The result of `measure_diversity`, and the diversity stage's summary."""

    profiles: list[Profile]
    """One for each widget and variant."""
    notes: list[StoredNote]
