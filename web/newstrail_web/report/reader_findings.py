"""Findings on readers, and on what won them."""

from collections.abc import Iterator

from newstrail_analytics.readers.loyalty_rules import QUIET_DAYS, RETURN_DAYS
from newstrail_analytics.readers.readers_summary import BROAD, LoyaltySummary
from newstrail_core.disclosure import FEWEST_PEOPLE
from newstrail_web import wording
from newstrail_web.report.analysis import Analysis
from newstrail_web.report.finding import Finding
from newstrail_web.report.reader_tables import audience_name, shown_audiences
from newstrail_web.report.report_sentences import say

FEWEST_READERS = 100
"""Below this, the busiest 5% are a handful, and no share of readers is a headline."""


def leading(now: Analysis) -> list[Finding]:
    """Those that open the report, where enough readers have an id."""
    if not now.loyalty or now.loyalty.period_readers < FEWEST_READERS:
        return []
    return [*_habit(now.loyalty), *_lapsing(now, now.loyalty), *_newcomers(now.loyalty), *_audience(now)]


def _habit(loyalty: LoyaltySummary) -> Iterator[Finding]:
    habitual = [loyalty.tier(tier).reading for tier in ("regular", "loyal")]
    visits = sum(tier.reading.visits for tier in loyalty.tiers)
    code = "busiest_readers" if loyalty.identified_share > 0.995 else "busiest_identified"
    sentence = say(code, share=wording.percent(loyalty.top_share))
    if (readers := sum(each.readers for each in habitual)) >= FEWEST_PEOPLE:
        made = wording.percent(sum(each.visits for each in habitual) / visits)
        sentence += " " + say("habitual_readers", readers=wording.count(readers), share=made)
    yield Finding("loyalty", "loyalty", sentence, loyalty.identified_share)


def _lapsing(now: Analysis, loyalty: LoyaltySummary) -> Iterator[Finding]:
    lapsing = loyalty.tier("lapsing")
    if (readers := lapsing.reading.readers) < FEWEST_PEOPLE:
        return
    sentence = say("lapsing", readers=wording.count(readers), days=str(QUIET_DAYS))
    if lapsing.before and lapsing.before >= FEWEST_PEOPLE and not now.quality.coverage.partial:
        back = wording.percent((lapsing.came_back or 0) / lapsing.before)
        sentence += " " + say(f"lapsing_came_back_{now.period.kind}", share=back)
    yield Finding("lapsing", "loyalty", sentence, readers / loyalty.period_readers)


def _newcomers(loyalty: LoyaltySummary) -> Iterator[Finding]:
    followed = sum(source.readers for source in loyalty.first_sources)
    if followed >= FEWEST_READERS:
        back = sum(source.returned for source in loyalty.first_sources) / followed
        sentence = say("newcomers_return", share=wording.percent(back), days=str(RETURN_DAYS))
        yield Finding("newcomers", "loyalty", sentence, followed / loyalty.period_readers)


def _audience(now: Analysis) -> Iterator[Finding]:
    if not now.audiences or not now.audiences.is_firm:
        return
    placed = sum(each.reading.readers for each in now.audiences.placed)
    for top in shown_audiences(now.audiences)[:1]:
        if top.name != BROAD:
            share = top.reading.readers / placed
            sentence = say("largest_audience", name=audience_name(top.name), share=wording.percent(share))
            yield Finding("audience", "audiences", sentence, share)


def winning_article(now: Analysis) -> Iterator[Finding]:
    """The article that came last before the most conversions, if many people made them."""
    for goal in now.attribution.goals[:1] if now.attribution else []:
        for top in goal.articles[:1]:
            if top.title and top.by_many:
                counts = {"won": wording.count(top.last_article), "all": wording.count(goal.conversions)}
                sentence = say("winning_article", title=now.headline(top.title), **counts)
                yield Finding("attribution", "attribution", sentence, top.last_article / goal.conversions)


def supply(now: Analysis) -> Iterator[Finding]:
    """The category whose shares of output and of reading lie furthest apart."""
    cards = [c for c in now.scorecards.cards if c.level == "category" and c.supply] if now.scorecards else []
    if card := max(cards, key=lambda card: abs(card.reading_share - card.output_share), default=None):
        output, reading = wording.two_percents(card.output_share, card.reading_share)
        sentence = say(f"{card.supply}_supplied", name=card.title, output=output, reading=reading)
        yield Finding("supply", "scorecards", sentence, abs(card.reading_share - card.output_share))
