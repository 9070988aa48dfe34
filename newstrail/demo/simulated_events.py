"""The events that a day of simulated browsing sends, as an Arrow table with the records' columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from newstrail.demo.audience import Visits
from newstrail.demo.browsing import VARIANTS, Views
from newstrail.demo.chance import Ints
from newstrail.demo.newsroom import SITE
from newstrail.demo.reader_types import CITIES, DEVICES, SOURCES, STATUSES, USER_AGENTS
from newstrail.demo.shelf import LIST_LENGTH

WIDGET = "read-next"
GOALS = ("paywall", "subscribe", "newsletter")
TYPES = ("pageview", "engagement", "impression", "click", "goal")
INVALID_SHARE = 0.0005


def day_events(
    visits: Visits, views: Views, articles: pa.Table, midnight: int, rng: np.random.Generator
) -> pa.Table:
    """In order of time. `reason` holds the truth about bots, and about events that lack their visit id."""
    actions = _actions(visits, views, articles, rng)
    visit, view, time = (actions[name].to_numpy() for name in ("visit", "view", "time"))
    broken = rng.random(len(visit)) < INVALID_SHARE
    keys = rng.integers(2**63, size=len(visit))
    columns = {
        "key": keys,
        "reason": _labels(["bot", "invalid"], broken, where=broken | visits.is_bot[visit]),
        "site": _labels([SITE], np.zeros_like(visit)),
        "event_id": pa.array(keys).cast(pa.string()),
        "time": pa.array(midnight + time, pa.timestamp("ms")),
        "visit_id": _labels(visit_ids(midnight, len(visits.reader)), visit, where=~broken),
        "view_id": _labels(_numbered(f"p{midnight // 10**7}-", np.arange(len(views.visit))), view, view >= 0),
        **_visitor_columns(visits, visit),
        **_page_columns(articles, np.r_[views.article, -1][view]),
    }
    details = actions.drop_columns(["visit", "view", "time"])
    return pa.table(columns | dict(zip(details.column_names, details.columns, strict=True)))


def visit_ids(midnight: int, count: int) -> pa.Array:
    """The ids of a day's visits, in order."""
    return _numbered(f"v{midnight // 10**7}-", np.arange(count))


def _actions(visits: Visits, views: Views, articles: pa.Table, rng: np.random.Generator) -> pa.Table:
    """What happened, when, and in which visit and view. The home page is view -1."""
    ids = articles["article_id"].combine_chunks()

    def during(view: Ints, progress: float, kind: str, **details: Any) -> pa.Table:
        time = views.time[view] + (progress * views.engaged_ms[view]).astype(int)
        return _action(kind, views.visit[view], view, time, **details)

    def in_widget(view: Ints) -> dict[str, pa.Array]:
        variant = visits.variant[views.visit[view]]
        return {"widget": _labels([WIDGET], np.zeros_like(view)), "variant": _labels(VARIANTS, variant)}

    every, shown = np.arange(len(views.visit)), np.flatnonzero(views.saw_widget)
    clicked = np.flatnonzero(views.clicked_rank)
    ranks = views.clicked_rank[clicked]
    items = _json_lists(ids, views.recommended[shown])
    item = _labels(ids, views.recommended[clicked, ranks - 1])
    locked = pc.equal(articles["access"], "locked").to_numpy()[views.article]
    reached, goals = _goals(locked, visits.status[views.visit], rng)
    home = np.flatnonzero(visits.source == list(SOURCES).index("direct"))
    actions = [
        _action("pageview", home, np.full(len(home), -1), views.visit_start[home]),
        during(every, 0, "pageview"),
        during(shown, 0.5, "impression", items=items, **in_widget(shown)),
        during(reached, 0.8, "goal", name=_labels(GOALS, goals)),
        during(clicked, 0.9, "click", item=item, rank=ranks, **in_widget(clicked)),
        during(every, 1, "engagement", engaged_ms=views.engaged_ms, scroll_depth=views.scroll_depth),
    ]
    table = pa.concat_tables(actions, promote_options="default")
    return table.take(np.argsort(table["time"].to_numpy(), kind="stable"))


def _action(kind: str, visit: Ints, view: Ints, time: Ints, **details: Any) -> pa.Table:
    types = _labels(TYPES, np.full(len(view), TYPES.index(kind)))
    return pa.table({"type": types, "visit": visit, "view": view, "time": time, **details})


def _goals(locked: NDArray[np.bool_], status: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The views that reach a goal, and which one. Registered readers subscribe more readily."""
    stopped = locked & (status != STATUSES.index("subscriber"))
    subscribed = stopped & (rng.random(len(locked)) < 0.01 + 0.04 * status)
    signed_up = ~locked & (rng.random(len(locked)) < 0.005)
    goals, views = np.nonzero([stopped, subscribed, signed_up])
    return views, goals


def _visitor_columns(visits: Visits, visit: Ints) -> dict[str, pa.Array]:
    source, device, city = visits.source[visit], visits.device[visit], visits.city[visit]
    channels, referrers, _ = zip(*SOURCES.values(), strict=True)
    return {
        "reader_id": _labels(_numbered("r", visits.reader), visit, where=visits.consents[visit]),
        "reader_status": _labels(STATUSES, visits.status[visit]),
        "referrer": _labels(referrers, source),
        "channel": _labels(channels, source),
        "source": _labels(list(SOURCES), source),
        "user_agent": _labels(list(USER_AGENTS.values()), device),
        "device": _labels(DEVICES, device),
        "country": _labels([country for country, _ in CITIES.values()], city),
        "city": _labels(list(CITIES), city),
    }


def _page_columns(articles: pa.Table, article: Ints) -> dict[str, pa.Array]:
    """Article -1 is the home page."""
    urls = pa.concat_arrays([pa.array([f"https://{SITE}/"]), articles["url"].combine_chunks()])
    pages = pc.utf8_rtrim(pc.utf8_slice_codeunits(urls, len("https://")), "/")
    sections = pc.list_element(pc.split_pattern(pages[1:], "/"), 1)
    is_article = article >= 0
    return {
        "url": _labels(urls, article + 1),
        "page": _labels(pages, article + 1),
        "page_type": _labels(["home", "article"], is_article),
        "section": _labels(sections, article, where=is_article),
        "article_id": _labels(articles["article_id"].combine_chunks(), article, where=is_article),
    }


def _labels(
    values: Sequence[str | None] | pa.Array, codes: NDArray[Any], where: NDArray[np.bool_] | None = None
) -> pa.Array:
    """A text column in dictionary form, which costs four bytes a row; null outside `where`."""
    indices = pa.array(codes.astype(np.int32), mask=None if where is None else ~where)
    return pa.array(values, pa.string()).dictionary_encode().take(indices)


def _numbered(prefix: str, numbers: Ints) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def _json_lists(ids: pa.Array, rows: Ints) -> pa.Array:
    columns = (ids.take(rows[:, rank]) for rank in range(LIST_LENGTH))
    return pc.binary_join_element_wise('["', pc.binary_join_element_wise(*columns, '","'), '"]', "")
