"""An experiment in words and as a table: what each variant gains, and what it trades for that."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import floor, log10

from markupsafe import Markup

from newstrail_analytics.recommenders.experiment_summary import Arm, Contrast, Experiment, Outcome
from newstrail_web import wording
from newstrail_web.report.report_sentences import say
from newstrail_web.report.report_tables import Column, Table, table

_TITLES: dict[Outcome, str] = {
    "click_rate": "Clicks per list",
    "engaged_seconds": "Engaged time after a click",
    "conversion_rate": "Readers who then converted",
    "return_rate": "Readers who came back",
    "fragmentation": "Fragmentation",
}
_NOUNS: dict[Outcome, str] = {
    "engaged_seconds": "engaged time",
    "conversion_rate": "conversions",
    "return_rate": "return",
    "fragmentation": "Fragmentation",
}
_FORMATS: dict[Outcome, Callable[[float], str]] = {
    "engaged_seconds": wording.duration,
    "fragmentation": wording.score,
}
LONGEST_WAIT = 365
"""In days. A longer forecast is no plan."""


@dataclass(frozen=True)
class Pair:
    """A contrast with its two variants."""

    contrast: Contrast
    leader: Arm
    rival: Arm

    def slots(self, outcome: Outcome) -> dict[str, str]:
        """The names, and both figures for one outcome."""
        first, second = (arm.figures[outcome].value for arm in (self.leader, self.rival))
        if outcome in _FORMATS:
            ours, theirs = map(_FORMATS[outcome], (first, second))
        else:
            ours, theirs = _rate(first), _rate(second)
        return {"leader": self.leader.name, "rival": self.rival.name, "ours": ours, "theirs": theirs}

    def sign(self, outcome: Outcome) -> int | None:
        """None where it could not be tested."""
        difference = self.contrast.differences.get(outcome)
        return difference.sign if difference else None


def pairs(experiment: Experiment) -> list[Pair]:
    """The leader with each rival, the closest first."""
    arms = {arm.name: arm for arm in experiment.arms}
    return [Pair(each, arms[each.leader], arms[each.rival]) for each in experiment.contrasts]


def verdicts(experiment: Experiment) -> list[Markup]:
    """A paragraph for each pair."""
    return [Markup(" ").join(_sentences(pair)) for pair in pairs(experiment)]


def headline(experiment: Experiment) -> Markup | None:
    """The winner on clicks and what it splits, if it beat every rival side by side."""
    found = pairs(experiment)
    if not found or experiment.notes or any(pair.contrast.clicks != "more" for pair in found):
        return None
    return Markup(" ").join([say("clicks_more", **found[0].slots("click_rate")), *_on_splitting(found[0])])


def figures(experiment: Experiment) -> Table:
    """A row for each figure and a column for each variant, with 95% intervals in brackets."""
    arms = experiment.arms
    rows: dict[str, Sequence[str | None]] = {
        "Lists shown": [wording.count(arm.lists) for arm in arms],
        "Readers or visits": [wording.count(arm.figures["click_rate"].readers) for arm in arms],
        **{title: [_cell(arm, outcome) for arm in arms] for outcome, title in _TITLES.items()},
        "Stories in ten that two readers share": [_shown(arm.shared_of_ten, _in_ten) for arm in arms],
        "Distance from readers’ own topics": [_shown(arm.calibration, wording.score) for arm in arms],
    }
    rows = {title: cells for title, cells in rows.items() if any(cells)}
    unnamed = "All lists" if len(arms) == 1 else "Other lists"
    columns = [Column(arm.name or unnamed, [row[n] for row in rows.values()]) for n, arm in enumerate(arms)]
    return table("What each variant gains and splits", [Column("Figure", list(rows)), *columns])


def _sentences(pair: Pair) -> Iterator[Markup]:
    contrast = pair.contrast
    yield say(f"clicks_{contrast.clicks}", **pair.slots("click_rate"))
    if contrast.more_lists and contrast.more_days:
        code = "needs_traffic" if contrast.more_days <= LONGEST_WAIT else "needs_too_much_traffic"
        lists = wording.count(round(contrast.more_lists, 1 - floor(log10(contrast.more_lists))))
        yield say(code, lists=lists, days=wording.counted(contrast.more_days, "day"))
    yield from _on_splitting(pair)
    for outcome in _NOUNS:
        if outcome != "fragmentation" and (sign := pair.sign(outcome)):
            yield say(f"{outcome}_{'higher' if sign > 0 else 'lower'}", **pair.slots(outcome))
    if unclear := [noun for outcome, noun in _NOUNS.items() if pair.sign(outcome) == 0]:
        yield say(
            "outcomes_unclear", outcomes=" or ".join(filter(None, [", ".join(unclear[:-1]), unclear[-1]]))
        )


def _on_splitting(pair: Pair) -> Iterator[Markup]:
    if sign := pair.sign("fragmentation"):
        slots = pair.slots("fragmentation")
        shared, against = (_in_ten(arm.shared_of_ten or 0) for arm in (pair.leader, pair.rival))
        yield say("splits_more" if sign > 0 else "splits_less", **slots, shared=shared, against=against)


def _cell(arm: Arm, outcome: Outcome) -> str | None:
    if (figure := arm.figures.get(outcome)) is None:
        return None
    shown = _FORMATS.get(outcome, _rate)
    if figure.low is None or figure.high is None:
        return shown(figure.value)
    high = min(figure.high, 1) if outcome in ("conversion_rate", "return_rate") else figure.high
    return f"{shown(figure.value)} ({shown(figure.low)} to {shown(high)})"


def _shown(value: float | None, format: Callable[[float], str]) -> str | None:
    return None if value is None else format(value)


def _rate(share: float) -> str:
    """With a decimal more than elsewhere, since variants often differ by little."""
    return f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}"


def _in_ten(stories: float) -> str:
    return f"{stories:.1f}"
