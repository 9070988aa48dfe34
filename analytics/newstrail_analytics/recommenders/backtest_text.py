"""A backtest as plain text, for a terminal."""

from collections.abc import Sequence

from newstrail_analytics.recommenders.backtest_summary import Backtest, Scores

_FIGURES = {"hit_rate": "Hit rate", "mrr": "MRR", "coverage": "Coverage", "fragmentation": "Fragmentation"}


def describe_backtest(result: Backtest) -> str:
    """The verdict, and tables of the scores, the diversity measures and the dial."""
    curve = result.curve
    heading = [*_FIGURES.values(), "Stories shared"]
    parts = [
        _verdict(result.scores),
        _table([["Recommender", *heading], *([each.recommender, *_cells(each)] for each in result.scores)]),
        _diversity(result.scores),
        f"As the dial gives more of the lists of {curve[0].recommender} to the day's main stories:",
        _table([["Dial", *heading], *([f"{each.dial:.1f}", *_cells(each)] for each in curve)]),
        "Brackets hold 95% intervals.",
    ]
    return "\n\n".join(filter(None, parts))


def _verdict(scores: Sequence[Scores]) -> str:
    popular, best = scores[0], max(scores, key=lambda each: each.mrr)
    gain = best.intervals["mrr_gain"]
    if gain is None or gain[0] <= 0:
        return "No recommender foretold the next article clearly better than popular."
    verdict = (
        f"{best.recommender} foretold the next article best: it was in {best.hit_rate:.0%} of its lists, "
        f"against {popular.hit_rate:.0%} for popular."
    )
    if best.shared_of_ten is None or popular.shared_of_ten is None:
        return verdict
    shared = f"{best.shared_of_ten:.1f} of ten stories, against {popular.shared_of_ten:.1f}"
    return f"{verdict}\nTwo readers' lists share {shared}."


def _cells(scores: Scores) -> list[str]:
    figures = [_figure(getattr(scores, name), *(scores.intervals[name] or ())) for name in _FIGURES]
    return [*figures, "-" if scores.shared_of_ten is None else f"{scores.shared_of_ten:.1f} of 10"]


def _diversity(scores: Sequence[Scores]) -> str:
    rows: dict[str, list[str]] = {}
    for column, each in enumerate(scores):
        for measure in each.diversity:
            if found := measure.estimate:
                row = rows.setdefault(measure.title, ["-"] * len(scores))
                row[column] = _figure(found.value, found.low, found.high)
    heading = ["Diversity", *(each.recommender for each in scores)]
    return _table([heading, *([title, *row] for title, row in rows.items())]) if rows else ""


def _figure(value: float | None, low: float | None = None, high: float | None = None) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if low is None else f"{value:.3f} ({low:.3f}-{high:.3f})"


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
