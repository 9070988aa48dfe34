"""The handful of sentences that open the report."""

from dataclasses import dataclass

from markupsafe import Markup

from newstrail_analytics.segments.segments_summary import FEWEST_VISITS
from newstrail_analytics.traffic.traffic_summary import MOST_GROUPS, Group
from newstrail_web import wording
from newstrail_web.report import changes
from newstrail_web.report.analysis import Analysis
from newstrail_web.report.changes import Change

FEWEST_CONVERSIONS = 10
"""Below this, no channel is said to convert best."""


@dataclass(frozen=True)
class Finding:
    topic: str
    evidence: str
    """The id of the section that bears it out."""
    sentence: Markup
    change: Change | None = None
    against: str = "on {}"
    """What follows the change, with a place for the previous period."""


def findings(now: Analysis) -> list[Finding]:
    finders = (_traffic, _source, _segment, _top_read, _conversions, _fragmentation)
    return [finding for find in finders if (finding := find(now))]


def _say(sentence: str, *values: object) -> Markup:
    """Escapes the values. `{}` marks a plain one, and `[]` one to stress, which may run right to left."""
    return Markup(sentence.replace("[]", "<b><bdi>{}</bdi></b>")).format(*values)


def _traffic(now: Analysis) -> Finding:
    coverage = now.quality.coverage
    subject = "The site had" if now.scope == "all" else "This source sent"
    sentence = _say("{} []", subject, wording.counted(now.visits, "visit"))
    if coverage.partial:
        span = wording.day_span(coverage.first_day, coverage.last_day)
        sentence += f" {'on' if coverage.first_day == coverage.last_day else 'from'} {span}"
    if now.visits >= now.days >= 2:
        sentence += f", or {wording.daily(now.visits, now.days)}"
    return Finding("Traffic", "traffic", sentence + ".", changes.per_day(now, "visits"), "on {}, per day")


def _source(now: Analysis) -> Finding | None:
    """The outside source whose daily visits moved most, or else the largest."""
    sources = _outside_sources(now)
    if not sources or sources[0].visits == now.visits:
        return None
    moves = _source_moves(now, now.previous) if now.previous else {}
    name = max(moves, key=lambda name: abs(moves[name])) if moves else sources[0].name
    if (group := now.group("source", name)) is None:
        sentence = _say("[] dropped out of the main sources.", wording.name("source", name))
        return Finding("Sources", "sources", sentence)
    trend = "grew" if moves.get(name, 0) > 0 else "fell"
    claim = f"{trend} more than any other source, to" if moves else "was the largest outside source, with"
    share = wording.percent(group.visits / now.visits)
    sentence = _say("[] {} {} of visits.", wording.name("source", name), claim, share)
    return Finding("Sources", "sources", sentence, changes.in_group(now, "source", group), "on {}, per day")


def _outside_sources(analysis: Analysis) -> list[Group]:
    return [group for group in analysis.named("source") if group.name not in ("direct", analysis.site)]


def _source_moves(now: Analysis, before: Analysis) -> dict[str | None, float]:
    """Clear changes in visits per day. An unlisted source is taken at the most that it can have sent."""

    def at_most(analysis: Analysis, name: str | None) -> int:
        group, listed = analysis.group("source", name), analysis.named("source")
        return (
            group.visits if group else listed[-1].visits if len(listed) >= MOST_GROUPS - 1 else FEWEST_VISITS
        )

    moves = {}
    for name in dict.fromkeys(group.name for group in _outside_sources(now) + _outside_sources(before)):
        this, last = at_most(now, name), at_most(before, name)
        change = changes.of_rate(this, now.days, last, before.days)
        if change and change.clear and (now if change.value > 0 else before).group("source", name):
            moves[name] = this / now.days - last / before.days
    return moves


def _segment(now: Analysis) -> Finding | None:
    """A newcomer, or else the segment whose share moved most, or else the largest."""
    if not now.split:
        return None
    compared = now.previous and now.previous.split and now.history
    new = [segment for segment in now.split if compared and now.before(segment) is None]
    moves = {s.label: c.value for s in now.split if (c := changes.in_segment(now, s)) and c.clear}
    segment = max(new or now.split, key=lambda s: (abs(moves.get(s.label, 0)), s.visits))
    if new:
        claim = "A segment not seen last time, “[]”, made {} of visits."
    elif moves:
        trend = "grew" if moves[segment.label] > 0 else "shrank"
        claim = f"“[]” {trend} more than any other segment, to {{}} of visits."
    else:
        claim = "The largest segment was “[]”, with {} of visits."
    sentence = _say(claim, now.identities[segment.label].name, wording.percent(segment.share))
    return Finding("Readers", "segments", sentence, changes.in_segment(now, segment))


def _top_read(now: Analysis) -> Finding | None:
    if (top := _most_read(now)) is None:
        return None
    kind, title, visits = top
    share = wording.percent(visits / now.visits)
    sentence = _say("The most read {} was “[]”, opened in {} of visits.", kind, wording.clipped(title), share)
    change = None
    if now.previous and (before := _most_read(now.previous)) and before[0] == kind:
        change = changes.of_share(visits, now.visits, before[2], now.previous.visits)
    return Finding(f"Top {kind}", "stories", sentence, change, f"on {{}}’s top {kind}")


def _most_read(now: Analysis) -> tuple[str, str, int] | None:
    if now.readership is None:
        return None
    kind = "story" if now.readership.stories else "article"
    top = now.readership.stories[0] if now.readership.stories else now.readership.articles[0]
    return kind, now.headline(top.title), top.readers.visits


def _conversions(now: Analysis) -> Finding | None:
    if not (converting := now.traffic.total.converting_visits):
        return None
    rates = {}
    for group in now.named("channel"):
        if (part := group.converting_visits or 0) >= FEWEST_CONVERSIONS and group.visits < now.visits:
            lead = changes.of_share(part, group.visits, converting - part, now.visits - group.visits)
            if lead.clear and lead.value > 0:
                rates[wording.name("channel", group.name)] = part / group.visits
    sentence = _say("[] of visits converted.", wording.percent(converting / now.visits))
    if rates:
        best = max(rates, key=rates.__getitem__)
        sentence += _say(" [] did clearly better than average, at {}.", best, wording.percent(rates[best]))
    return Finding("Conversions", "sources", sentence, changes.per_visit(now, "converting_visits"))


def _fragmentation(now: Analysis) -> Finding | None:
    if not (found := now.fragmentation) or not now.widgets:
        return None
    widget = now.widgets[0]
    estimate = widget.overall.fragmentation
    change = changes.in_widget(now, widget)
    scale = "where 1 means nothing in common"
    if lead := next((c for c in widget.comparisons if c.low and c.high and c.low * c.high > 0), None):
        scores = {variant.name: variant.exposure.fragmentation.value for variant in widget.variants}
        less, more = (lead.first, lead.second) if lead.difference > 0 else (lead.second, lead.first)
        claim = "The “[]” lists split readers more than the “[]” ones: {} against {}, {}."
        sentence = _say(claim, more, less, wording.score(scores[more]), wording.score(scores[less]), scale)
        return Finding("Recommendations", "recommendations", sentence, change, "overall on {}")
    overlap = ("mostly the same", "partly different", "mostly different")[min(2, int(3 * estimate.value))]
    unit = "articles" if found.level == "article" else "stories"
    sentence = _say("Readers were shown [] {}: {}, {}.", overlap, unit, wording.score(estimate.value), scale)
    return Finding("Recommendations", "recommendations", sentence, change)
