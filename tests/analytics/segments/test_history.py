import msgspec

from newstrail_analytics.segments.segment_history import follow
from newstrail_analytics.segments.segments_summary import Engagement, Segment, SegmentsSummary, Structure


def period(*segments, person=None):
    """Each segment is a string of habits, in equal parts. Every period has the same two others too."""
    segments = [*segments, "y", "z"]
    distributions = [
        {column: dict.fromkeys(habits, 1 / len(habits)) for column in ("lead_category", "source")}
        | {"person": {f"{person} {habits}" if person else "UNK": 1.0}}
        for habits in segments
    ]
    plain = dict(reliability=None, profile=[], engagement=Engagement(), top_articles=[])
    return SegmentsSummary(
        method="default",
        visits=1000,
        fitted_visits=1000,
        columns=[],
        structure=Structure(verdict="distinct", sentence=""),
        segments=[
            Segment(label=label, name=habits, visits=100 * len(habits), share=0.1, **plain)
            for label, habits in enumerate(segments)
        ],
        engagement=Engagement(),
        map=[],
        distributions=distributions,
    )


def history(*periods):
    segments, changes = follow({f"2026-{month:02}": summary for month, summary in enumerate(periods, 1)})
    names = {segment.segment_id: segment.name for segment in segments}
    told = [
        (c.period[-1], c.kind, sorted(map(names.get, c.before)), sorted(map(names.get, c.after)))
        for c in changes
    ]
    return {segment.name: segment for segment in segments}, told


def test_a_segment_keeps_its_id_name_and_colour_under_another_label():
    second = period("b", "a")
    second.segments[1] = msgspec.structs.replace(second.segments[1], name="renamed")
    segments, changes = history(period("a", "b"), second)
    assert changes == []
    assert [(seen.label, seen.recurrences) for seen in segments["a"].appearances] == [(0, 1), (1, 1)]
    assert [(segment.segment_id, segment.colour) for segment in segments.values()] == [
        (1, 0),
        (2, 1),
        (3, 2),
        (4, 3),
    ]
    assert (segments["a"].stability, segments["a"].stability_with_entities) == (1, None)


def test_new_vanished_and_returned_segments_are_reported():
    segments, changes = history(period("a"), period("b"), period("a", "b"))
    assert changes == [("2", "vanished", ["a"], []), ("2", "new", [], ["b"]), ("3", "returned", [], ["a"])]
    assert [seen.period for seen in segments["a"].appearances] == ["2026-01", "2026-03"]


def test_splits_and_mergers_are_reported_with_their_parts():
    assert history(period("ab"), period("a", "b"))[1] == [("2", "split", ["ab"], ["a", "b"])]
    assert history(period("a", "b"), period("ab"))[1] == [("2", "merged", ["a", "b"], ["ab"])]


def test_the_larger_part_of_a_split_keeps_the_id():
    assert history(period("abcde"), period("e", "abcd"))[1] == [("2", "split", ["abcde"], ["abcde", "e"])]


def test_entities_that_change_with_the_news_lower_stability_but_keep_the_id():
    segments, changes = history(period("a", person="May's"), period("a", person="June's"))
    assert changes == []
    assert segments["a"].stability_with_entities < 0.7 < segments["a"].stability == 1
    seen = segments["a"].appearances[0]
    assert (seen.recurrences, seen.recurrences_with_entities) == (1, 0)


def test_a_long_history_never_shows_a_colour_twice_in_a_period():
    segments, _ = history(*(period(habit) for habit in "abcdefghijkl"))
    assert max(segment.colour for segment in segments.values()) == 9
    shown = [(seen.period, segment.colour) for segment in segments.values() for seen in segment.appearances]
    assert len(shown) == len(set(shown))
