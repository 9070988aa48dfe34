"""Stage: what each variant of a widget gains, beside what it splits."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from newstrail.job.analysis_run import Run, stage_sql
from newstrail.job.listings import READER
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.diversity.diversity_summary import (
    DiversitySummary,
    FragmentationSummary,
    Variant,
    Widget,
)
from newstrail_analytics.recommenders.experiment_summary import (
    Arm,
    Experiment,
    ExperimentsSummary,
    Figure,
    Outcome,
)
from newstrail_analytics.recommenders.reader_ratios import Ratio
from newstrail_analytics.recommenders.variant_contrasts import Evidence, contrast_variants
from newstrail_core.disclosure import FEWEST_PEOPLE
from newstrail_core.notes import Note, StoredNote

SIDE_BY_SIDE = 0.75
"""Variants ran together if their lists' spread over the days overlaps by this much, chance aside."""

Ratios = Mapping[tuple[str, str], Mapping[Outcome, Ratio]]


def analyze(run: Run) -> ExperimentsSummary:
    """Takes the widgets and variants that the Fragmentation stage found enough people to have seen."""
    split = run.summary("fragmentation", FragmentationSummary)
    if not (split and split.widgets):
        raise Skipped("no_widget_scored")
    names = [(widget.name, variant.name) for widget in split.widgets for variant in widget.variants]
    run.db.register("shown_variants", pd.DataFrame(names, columns=["widget", "variant"], dtype="str"))
    ratios: defaultdict[tuple[str, str], dict[Outcome, Ratio]] = defaultdict(dict)
    for widget, variant, outcome, *sums in run.db.sql(
        stage_sql("variant_outcomes", reader=READER)
    ).fetchall():
        if (ratio := Ratio(*sums)).readers >= FEWEST_PEOPLE:
            ratios[widget, variant][outcome] = ratio
    days = run.db.sql(stage_sql("variant_days")).df()
    experiments = [
        _experiment(run, each, ratios, days[days["widget"] == each.name]) for each in split.widgets
    ]
    return ExperimentsSummary(experiments=[each for each in experiments if each.arms])


def _experiment(run: Run, widget: Widget, ratios: Ratios, days: pd.DataFrame) -> Experiment:
    shown = [variant for variant in widget.variants if "click_rate" in ratios[widget.name, variant.name]]
    arms = [_arm(run, widget, variant, ratios[widget.name, variant.name]) for variant in shown]
    rivals = [
        Evidence(variant.name, ratios[widget.name, variant.name], variant.exposure.fragmentation)
        for variant in shown
        if variant.name
    ]
    contrasts = contrast_variants(rivals, days["day"].nunique())
    notes: list[StoredNote] = [
        Note("variants_ran_apart", {"first": each.leader, "second": each.rival})
        for each in contrasts
        if not _ran_together(days, each.leader, each.rival)
    ]
    return Experiment(widget=widget.name, arms=arms, contrasts=contrasts, notes=notes)


def _arm(run: Run, widget: Widget, variant: Variant, ratios: Mapping[Outcome, Ratio]) -> Arm:
    figures = {outcome: ratio.figure() for outcome, ratio in ratios.items()}
    arm = Arm(name=variant.name, lists=variant.impressions, figures=figures)
    if (split := variant.exposure.fragmentation).readers >= FEWEST_PEOPLE:
        figures["fragmentation"] = Figure(split.value, split.low, split.high, split.readers)
        arm.shared_of_ten = variant.exposure.shared_of_ten
    diversity = run.summary("diversity", DiversitySummary)
    for profile in diversity.profiles if diversity else []:
        if (profile.widget, profile.variant) == (widget.name, variant.name):
            topic = next(each.estimate for each in profile.measures if each.name == "calibration_topic")
            arm.calibration = topic.value if topic and topic.readers >= FEWEST_PEOPLE else None
    return arm


def _ran_together(days: pd.DataFrame, *names: str) -> bool:
    lists = days.pivot_table("lists", "day", "variant", fill_value=0)[list(names)]
    chance = (len(lists) / lists.sum().min()) ** 0.5
    return bool((lists / lists.sum()).min(axis=1).sum() >= SIDE_BY_SIDE - min(chance, 0.5))


STAGE = Stage("experiments", analyze, needs=("visits", "page_views", "actions", "article_aliases"))
