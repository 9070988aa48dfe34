"""What common ground costs: a backtest's hit rate against Fragmentation, as the dial turns."""

import vl_convert

from newstrail_analytics.recommenders.backtest_summary import Backtest, Scores
from newstrail_web.charts.chart import Spec, layer, layered, number, only, step

_CURVE, _OTHERS = "#1f5fa8", "#666666"
"""The file stands alone, so it cannot take the report's colours."""


def draw_dial(result: Backtest) -> str:
    """An SVG drawing of the re-ranked recommender's curve, with the others as points."""
    name = result.curve[0].recommender
    curve = [_point(each, f"{each.dial:.1f}" if each.dial else name) for each in result.curve]
    others = [_point(each, each.recommender) for each in result.scores if each.recommender != name]
    label = {"align": "left", "dx": 8, "dy": 11, "fontSize": 12}
    hit_rate = number("hit_rate", title="Lists that held the next article", axis={"format": ".0%"})
    spec = layered(
        curve,
        340,
        layer("line", {"color": _CURVE}, y=hit_rate, order=number("dial")),
        *(
            only(rows, drawn)
            for rows, colour in ((curve, _CURVE), (others, _OTHERS))
            for drawn in (
                layer("rule", {"color": colour}, y=hit_rate | {"field": "low"}, y2={"field": "high"}),
                layer("circle", {"color": colour, "size": 70, "opacity": 1}, y=hit_rate),
                layer("text", {"color": colour, **label}, y=hit_rate, text=step("label")),
            )
        ),
        x=number("fragmentation", title="Fragmentation (0: the same stories for all; 1: none shared)"),
    )
    title = {
        "text": "What common ground costs",
        "subtitle": [
            "Numbers are the dial: the share of a list that is kept for the day's main stories.",
            "Bars are 95% intervals.",
        ],
        "anchor": "start",
    }
    return vl_convert.vegalite_to_svg(
        spec | {"width": 560, "title": title, "background": "white", "padding": 16}
    )


def _point(scores: Scores, label: str) -> Spec:
    low, high = scores.intervals["hit_rate"] or (None, None)
    figures = {"hit_rate": scores.hit_rate, "fragmentation": scores.fragmentation, "dial": scores.dial}
    return figures | {"label": label, "low": low, "high": high}
