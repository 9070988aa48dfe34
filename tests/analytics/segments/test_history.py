from newstrail_analytics.segments.segment_history import follow, lasting_ids
from newstrail_analytics.segments.segment_rules import Description, Trait
from newstrail_analytics.segments.segments_summary import Engagement, Segment, SegmentsSummary
from newstrail_analytics.segments.structure_verdict import Structure


def period(*segments, person=None, members=0.8):
    """Each segment is a string of habits, in equal parts. Every period has the same two others too."""
    segments = [*segments, "y", "z"]
    distributions = [
        {column: dict.fromkeys(habits, 1 / len(habits)) for column in ("lead_category", "source")}
        | {"person": {f"{person} {habits}" if person else "UNK": 1.0}}
        for habits in segments
    ]
    plain = dict(
        visits=100, share=0.1, reliability=None, profile=[], engagement=Engagement(), top_articles=[]
    )
    rules = [(Trait("source", tuple(habits)),) for habits in segments]
    return SegmentsSummary(
        method="default",
        visits=1000,
        fitted_visits=1000,
        columns=[],
        structure=Structure(verdict="distinct"),
        segments=[
            Segment(label=label, description=Description(rule=rule, traits=rule, members=members), **plain)
            for label, rule in enumerate(rules)
        ],
        engagement=Engagement(),
        map=[],
        distributions=distributions,
    )


def numbered(*periods):
    last = 0
    for place, summary in enumerate(periods):
        ids = lasting_ids(summary, list(periods[:place])[::-1], last)
        for segment, segment_id in zip(summary.segments, ids, strict=True):
            segment.segment_id, last = segment_id, max(last, segment_id)
    return {f"2026-{month:02}": summary for month, summary in enumerate(periods, 1)}


def ids(*periods):
    return [[segment.segment_id for segment in summary.segments] for summary in numbered(*periods).values()]


def test_a_fitted_group_keeps_its_id_under_another_label_and_another_group_gets_a_new_one():
    assert ids(period("abcd", "e"), period("f", "abc")) == [[1, 2, 3, 4], [5, 1, 3, 4]]


def test_an_exact_rule_keeps_its_id_only_while_it_is_the_same_rule():
    first, second, third = (period(habits, members=1) for habits in ("abcd", "abc", "abcd"))
    assert ids(first, second, third) == [[1, 2, 3], [4, 2, 3], [1, 2, 3]]


def test_segments_shown_together_never_share_a_colour():
    summaries = numbered(*(period(habit, habit.upper()) for habit in "abcdefghijkl"))
    segments = follow(summaries)
    for name in summaries:
        colours = [s.colour for s in segments if any(seen.period == name for seen in s.appearances)]
        assert len(set(colours)) == len(colours) == 4
        assert max(colours) < 10


def test_changing_people_lower_only_the_stability_with_entities():
    segment = follow(numbered(period("a", person="mayor"), period("a", person="coach")))[0]
    assert (segment.stability, segment.appearances[0].recurrences) == (1, 1)
    assert segment.stability_with_entities < 0.8
