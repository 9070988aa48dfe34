"""The report's tables of journeys, credit and scorecards."""

from newstrail_analytics.readers.content_summaries import CategoryPath, GoalCredit, Level, Scorecard
from newstrail_analytics.readers.readers_summary import TIERS
from newstrail_web import wording
from newstrail_web.report.analysis import Analysis
from newstrail_web.report.reader_tables import audience_name, shown_audiences
from newstrail_web.report.report_tables import Column, Table, table

PLURALS = {"article": "articles", "story": "stories", "category": "categories", "author": "authors"}
FEWEST_STOPS = 20
"""A rate over fewer paywall stops is mostly luck."""
_SUPPLY = {"under": "Under-supplied", "over": "Over-supplied"}
_RETURN = {"more": "More often", "less": "Less often", None: "No clear difference"}


def journeys(now: Analysis, level: Level) -> Table:
    """What followed the most read articles, stories or categories."""
    rows = [row for row in now.journeys.journeys if row.level == level] if now.journeys else []
    stayed = [next((step.views / r.views for step in r.onward if step.title == r.title), None) for r in rows]
    tops = [next((step for step in row.onward if step.title != row.title), None) for row in rows]
    shares = [top.views / row.views if top else None for row, top in zip(rows, tops, strict=True)]
    columns = [
        Column(level.capitalize(), [now.headline(row.title) for row in rows]),
        Column("Page views", [row.views for row in rows], wording.count),
        Column("Read on", [row.read_on / row.views for row in rows], wording.percent),
        Column("To an article", [row.to_articles / row.views for row in rows], wording.percent),
        Column(f"Stayed in the {level}", stayed, wording.percent),
        Column("Most often left for", [now.headline(top.title) if top else None for top in tops]),
        Column("Went there", shares, wording.percent),
    ]
    return table(f"After the most read {PLURALS[level]}", columns, [row.views for row in rows])


def paths(found: list[CategoryPath], title: str, whole: str) -> Table:
    """Paths through categories, each with its share of the `whole`."""
    steps = [[*path.categories, *([goal_name(path.goal)] if path.goal else [])] for path in found]
    shares = [path.share for path in found]
    names = Column("Path", [" → ".join(each) for each in steps])
    return table(title, [names, Column(f"Share of {whole}", shares, wording.percent)], shares)


def goal_name(goal: str) -> str:
    """As the publisher named it."""
    return "unnamed goal" if goal == "UNK" else goal


def credit(now: Analysis, goal: GoalCredit, level: Level) -> Table:
    """Each column of conversions adds up to all of them. Stops are shown for all goals together."""
    rows = goal.articles if level == "article" else goal.categories
    names = [now.headline(row.title) if row.title else f"Other {PLURALS[level]}" for row in rows]
    rest = [goal.without_article] if goal.without_article else []
    blank = [None] * len(rest)
    columns = [Column(level.capitalize(), names + ["No article before it"] * len(rest))]
    if goal.conversions:
        columns += [
            Column("Last article", [row.last_article for row in rows] + rest, wording.count),
            Column("First touch", [row.first_touch for row in rows] + rest, wording.count),
            Column("Equal shares", [row.equal_shares for row in rows] + rest, wording.decimal),
        ]
    if any(row.paywall_stops for row in rows):
        rates = [
            r.stops_converted / r.paywall_stops if r.paywall_stops >= FEWEST_STOPS else None for r in rows
        ]
        columns += [
            Column("Paywall stops", [*(row.paywall_stops for row in rows), *blank], wording.count),
            Column("Conversions per stop", [*rates, *blank], wording.percent),
        ]
    bars = [row.last_article if row.title else 0 for row in rows]
    what = f"“{goal_name(goal.goal)}”" if goal.goal else "Conversions"
    return table(f"{what} by {level}", columns, bars + [0] * len(rest))


def cards_of(now: Analysis, level: Level) -> list[Scorecard]:
    """The most read first."""
    return [card for card in now.scorecards.cards if card.level == level] if now.scorecards else []


def scorecards(now: Analysis, level: Level) -> Table:
    """Output against reading, and what came of it."""
    cards, has_output = cards_of(now, level), bool(now.scorecards and now.scorecards.articles)
    columns = [Column(level.capitalize(), [now.headline(card.title) for card in cards])]
    if has_output:
        columns.append(Column("New articles", [card.articles for card in cards], wording.count))
        columns.append(Column("Share of output", [card.output_share for card in cards], wording.percent))
    columns += [
        Column("Share of reading", [card.reading_share for card in cards], wording.percent),
        Column("Demand", [card.demand for card in cards], _times),
        Column("Verdict", [_SUPPLY.get(card.supply or "") for card in cards]),
        Column("Engaged time a view", [card.engaged_seconds for card in cards], wording.duration),
    ]
    if now.traffic.total.conversions:
        columns.append(Column("Conversions", [card.conversions for card in cards], wording.count))
    return table(PLURALS[level].capitalize(), columns, [card.views for card in cards])


def reading_shares(now: Analysis, level: Level) -> Table:
    """The share of each tier's and each audience's reading."""
    cards = [card for card in cards_of(now, level) if card.by_tier]
    columns = [
        Column(level.capitalize(), [now.headline(card.title) for card in cards]),
        Column("Output", [card.output_share or None for card in cards], wording.percent),
    ]
    for tier in TIERS:
        shares = [card.by_tier.get(tier) for card in cards]
        columns.append(Column(wording.name("loyalty", tier), shares, wording.percent))
    for audience in shown_audiences(now.audiences) if now.audiences else []:
        shares = [card.by_audience.get(audience.name) for card in cards]
        columns.append(Column(f"Audience: {audience_name(audience.name)}", shares, wording.percent))
    return table(f"Share of each group’s reading, by {level}", columns)


def new_readers(now: Analysis, level: Level) -> Table:
    """How often those who first came for it returned."""
    cards = [card for card in cards_of(now, level) if card.new_readers]
    rows = [card.new_readers for card in cards if card.new_readers]
    columns = [
        Column(level.capitalize(), [now.headline(card.title) for card in cards]),
        Column("New readers", [row.readers for row in rows], wording.count),
        Column("Returned", [row.returned / row.readers for row in rows], wording.percent),
        Column("Others from the same sources", [row.expected / row.readers for row in rows], wording.percent),
        Column("Verdict", [_RETURN[row.verdict] for row in rows]),
    ]
    return table(f"New readers who returned, by first {level}", columns, [row.readers for row in rows])


def evergreens(now: Analysis) -> Table:
    """Old articles that are still read."""
    rows = now.scorecards.evergreens if now.scorecards else []
    columns = [
        Column("Article", [now.headline(row.title) for row in rows]),
        Column("Days old", [row.age_days for row in rows], wording.count),
        Column("Page views", [row.views for row in rows], wording.count),
        Column("Days read", [row.days_read for row in rows], wording.count),
    ]
    return table("Evergreen articles", columns, [row.views for row in rows])


def _times(value: float) -> str:
    return f"{value:.1f}×"
