from itertools import combinations, product
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newstrail_analytics.diversity import overlap
from newstrail_analytics.diversity.fragmentation import measure_fragmentation
from newstrail_core.errors import UserError
from tests.analytics.diversity.reference import frame_of, pairwise_fragmentation, rbo

ARTICLES = "abcdefghijkl"
audiences = st.lists(st.text(ARTICLES, min_size=1, max_size=12), min_size=2, max_size=12)


def exactly(value):
    return pytest.approx(value, abs=1e-9)


def stories_of(**chains):
    return pd.DataFrame({"article_id": list(chains), "story_id": list(chains.values())})


@pytest.mark.parametrize(
    ("first", "second", "overlap"),
    [
        ("ABC", "BAC", 0.9),
        ("ABC", "CBA", 0.855),
        ("AAB", "ABB", 0.97),
        ("AAA", "ABC", 0.565),
        ("AB", "CD", 0),
    ],
)
def test_known_overlaps(first, second, overlap):
    assert measure_fragmentation(frame_of([first, second])).fragmentation == exactly(1 - overlap)


@given(audiences, st.dictionaries(st.sampled_from(ARTICLES), st.sampled_from("abXY")), st.integers(0, 99))
def test_equals_the_pairwise_mean(lists, chains, seed):
    """Stories repeat, lengths differ, some articles are unknown, ranks have gaps, and rows are shuffled."""
    rows = frame_of(lists)
    rows["rank"] = np.random.default_rng(seed).integers(1, 9, len(rows)).cumsum()
    result = measure_fragmentation(rows.sample(frac=1, random_state=seed), stories_of(**chains))
    as_stories = [[("story", chains[a]) if a in chains else a for a in articles] for articles in lists]
    assert result.fragmentation == exactly(pairwise_fragmentation(as_stories))
    assert result.overall.by_level["article"] == exactly(pairwise_fragmentation(lists))
    assert result.readers == len(lists)


def test_long_lists_among_short_ones_in_many_blocks(monkeypatch):
    monkeypatch.setattr(overlap, "_BLOCK_ENTRIES", 80)
    rng = np.random.default_rng(0)
    lists = [rng.integers(300, size=length).tolist() for length in (400, 260, 250, 199, 30, 9, 9, 2, 1)]
    assert measure_fragmentation(frame_of(lists)).fragmentation == exactly(pairwise_fragmentation(lists))


def test_one_list_for_everybody_scores_zero():
    estimate = measure_fragmentation(frame_of(["abcde"] * 50)).overall.fragmentation
    assert (estimate.value, estimate.low, estimate.high) == (0, 0, 0)


def test_within_and_between_segments():
    lists, segments = ["abc", "abd", "bad", "xyz", "xya", "q"], list("PPPSSC")
    overall = measure_fragmentation(frame_of(lists, segment=segments, channel=segments)).overall
    pairs = list(combinations(zip(lists, segments, strict=True), 2))
    assert overall.within_segments.value == exactly(
        fmean(1 - rbo(a, b) for (a, s), (b, t) in pairs if s == t)
    )
    assert overall.between_segments.value == exactly(
        fmean(1 - rbo(a, b) for (a, s), (b, t) in pairs if s != t)
    )
    assert overall.by_segment["P"].value == exactly(pairwise_fragmentation(lists[:3]))
    assert overall.by_channel == overall.by_segment
    assert set(overall.by_segment) == {"P", "S"}


def test_levels_and_unknown_articles():
    stories = stories_of(a="s1", b="s1", c="s2").assign(storyline_id="l1")
    overall = measure_fragmentation(frame_of(["a", "b", "c", "d"]), stories).overall
    assert overall.by_level == {"article": 1, "story": exactly(5 / 6), "storyline": exactly(3 / 6)}
    assert overall.unknown_story_share == 0.25


def test_random_lists_match_all_orderings_of_the_same_articles():
    orderings = [p for p in product("abcd", repeat=3) if len(set(p)) == 3]
    expected = fmean(1 - rbo(a, b) for a, b in product(orderings, repeat=2))
    result = measure_fragmentation(frame_of(["abc"] * 999 + ["abd"]))
    assert result.overall.random_lists == pytest.approx(expected, abs=0.003)


def test_variants_are_compared_at_equal_depth():
    lists = ["ab" + tail for tail in ("cd", "ef", "gh") * 10] + ["ab"] * 30
    result = measure_fragmentation(frame_of(lists, variant=["long"] * 30 + ["short"] * 30))
    assert result.fragmentation == exactly(pairwise_fragmentation(lists))
    assert (result.depth, result.comparisons[0].difference) == (2, 0)
    assert "no clear difference" in str(result.comparisons[0].verdict)
    assert result.comparisons[0].warnings == []


def test_uneven_splits_and_readers_in_both_variants_are_warned_of():
    same = frame_of(["abc"] * 100, variant=["control"] * 100)
    apart = frame_of([ARTICLES[n % 12] * 3 for n in range(20)], variant=["test"] * 20)
    result = measure_fragmentation(pd.concat([same, apart]))
    assert result.readers == 100
    assert str(result.comparisons[0].verdict) == "“test” splits the audience more than “control”."
    uneven, shared = map(str, result.comparisons[0].warnings)
    assert "100 readers to 20" in uneven
    assert "20 of the 100 readers" in shared


def test_leading_zeros_tell_ids_apart():
    rows = pd.DataFrame({"reader_id": ["1", "01"], "article_id": ["7", "007"], "rank": 1})
    result = measure_fragmentation(rows, pd.DataFrame({"article_id": ["7", "007"], "story_id": ["1", "01"]}))
    assert (result.fragmentation, result.readers) == (1, 2)


def test_numbers_match_the_same_ids_as_text():
    stories = pd.DataFrame({"article_id": ["1", "2"], "story_id": 5})
    assert measure_fragmentation(frame_of([[1], [2]]), stories).fragmentation == 0


def test_a_repeated_row_counts_once():
    rows = frame_of(["abc", "cba"])
    assert measure_fragmentation(pd.concat([rows, rows])).fragmentation == exactly(1 - 0.855)


@pytest.mark.parametrize(
    ("lists", "stories", "message"),
    [
        (frame_of(["abc"]), None, "at least two: found 1"),
        (frame_of(["abc"]).head(0), None, "at least two: found 0"),
        (frame_of(["ab", "ab"]).assign(rank=1), None, "two articles at rank 1"),
        (frame_of(["ab", "ab"]).assign(rank=[1, None, 1, 2]), None, "rank is not a number in 1"),
        (frame_of([["a", None], "ab"]), None, "article_id is empty in 1"),
        (frame_of(["a", "b"]).drop(columns="rank"), None, "lack rank"),
        (frame_of(["a", "b"]), pd.concat([stories_of(a="1"), stories_of(a="2")]), "rows that differ"),
        (frame_of([["007"], ["008"]]), stories_of(**{"7": "s", "8": "s"}), "leading zeros"),
    ],
)
def test_unclear_input_is_refused(lists, stories, message):
    with pytest.raises(UserError, match=message):
        measure_fragmentation(lists, stories)


def test_without_order_only_the_stories_count():
    rng = np.random.default_rng(0)
    shuffled = frame_of([rng.permutation(9) for _ in range(50)])
    assert measure_fragmentation(shuffled).fragmentation > 0.25
    assert measure_fragmentation(shuffled).overall.shared_of_ten == 10
    assert measure_fragmentation(shuffled, ordered=False).fragmentation == 0

    lists = [rng.choice(20, rng.integers(1, 9), replace=False) for _ in range(40)]
    stories = pd.DataFrame({"article_id": range(20), "story_id": np.arange(20) // 2})
    sets = [set(each // 2) for each in lists]
    shared = fmean(2 * len(one & other) / (len(one) + len(other)) for one, other in combinations(sets, 2))
    result = measure_fragmentation(frame_of(lists), stories, ordered=False)
    assert (result.fragmentation, result.overall.shared_of_ten) == pytest.approx((1 - shared, 10 * shared))
