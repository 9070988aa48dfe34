"""Turns a question into SQL: on totals where they give the exact answer, and otherwise on rows."""

from dataclasses import dataclass

from newstrail_storage.duck import literal
from newstrail_storage.stats.stats_question import Filter, Question
from newstrail_storage.stats.stats_terms import JOINS, LISTS, METRICS

TIMELINES = ("day", "week", "month", "hour")
"""Rows come in the order of these, and then largest first."""


@dataclass(frozen=True)
class Table:
    """Something to sum, with the columns that metrics and dimensions name."""

    sql: str
    count_visits: str = ""
    has_ids: bool = False


VISIT_TOTALS = Table("FROM counted_visit_totals AS v", "coalesce(sum(visits), 0)::BIGINT")
PAGE_TOTALS = Table("FROM counted_page_totals AS v")
VISIT_ROWS = Table("FROM counted_visits AS v", "count(*)", has_ids=True)
PAGE_ROWS = Table(
    "SELECT *, 1 AS page_views FROM counted_page_views AS v", "count(DISTINCT visit_number)", has_ids=True
)


def choose_table(question: Question) -> Table:
    dimensions = question.used
    metrics = [METRICS[name] for name in question.metrics]
    of_pages = any(dimension.of_pages for dimension in dimensions)
    totals = "pages" if of_pages else "visits"
    exact = all(totals in dimension.in_totals for dimension in dimensions) and not any(
        metric.needs_rows or (metric.needs_visits and of_pages) for metric in metrics
    )
    if of_pages:
        return PAGE_TOTALS if exact else PAGE_ROWS
    return VISIT_TOTALS if exact else VISIT_ROWS


def question_sql(question: Question, table: Table) -> str:
    """For tables that are limited to the question's site."""
    wanted = {join for dimension in question.used for join in dimension.joins}
    joins = [sql for join, sql in JOINS.items() if join in wanted]
    joins += [dimension.own_join for dimension in question.used]
    joins += [
        f"JOIN unnest({_values(name, question)}) AS {name}s ({name}_one) ON true"
        for name in question.by
        if name in LISTS
    ]
    groups = [f'{_value(name, question)} AS "{name}"' for name in question.by]
    sums = [f'{METRICS[name].sql.format(visits=table.count_visits)} AS "{name}"' for name in question.metrics]
    conditions = [
        f"t.day BETWEEN {literal(question.first)} AND {literal(question.last)}",
        *(_condition(wanted, question) for wanted in question.filters),
    ]
    return f"""
        SELECT {", ".join([*groups, *sums])}
        FROM ({table.sql}) AS t {" ".join(joins)}
        WHERE {" AND ".join(conditions)}
        GROUP BY ALL
        ORDER BY {_order(question)}
        {"" if question.limit is None else f"LIMIT {question.limit:d}"}
    """


def _values(name: str, question: Question) -> str:
    return f"list_distinct(split({question.dimensions[name].sql}, {literal(LISTS[name])}))"


def _value(name: str, question: Question) -> str:
    return f"{name}_one" if name in LISTS and name in question.by else question.dimensions[name].sql


def _condition(wanted: Filter, question: Question) -> str:
    name = wanted.dimension
    fold = "lower" if question.dimensions[name].any_case else ""
    values = ", ".join(f"{fold}({literal(value)})" for value in wanted.values)
    if name in LISTS and name not in question.by:
        test = f"list_has_any({_values(name, question)}, [{values}])"
    else:
        test = f"{fold}({_value(name, question)}::TEXT) IN ({values})"
    return f"NOT {test}" if wanted.negated else test


def _order(question: Question) -> str:
    """By position, since a metric's name is also a column's."""
    places = {name: str(place) for place, name in enumerate(question.by, 1)}
    in_time = [place for name, place in places.items() if name in TIMELINES]
    others = [place for name, place in places.items() if name not in TIMELINES]
    return ", ".join([*in_time, f"{len(places) + 1} DESC", *others])
