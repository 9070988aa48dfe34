"""Numbers, dates and stored names, as an editor would write them."""

import re
from datetime import date

from newstrail_core.display_names import name as name
from newstrail_core.display_names import sentence_case as sentence_case
from newstrail_core.periods import Period

LONGEST_TEXT = 200


def count(value: float) -> str:
    """A whole number, with separators."""
    return f"{value:,.0f}"


def counted(value: float, noun: str, plural: str | None = None) -> str:
    """A number with its noun."""
    return f"{count(value)} {noun if round(value) == 1 else plural or noun + 's'}"


def decimal(value: float) -> str:
    """A decimal only below ten."""
    return count(value) if value >= 10 else f"{value:.1f}"


def daily(total: int, days: float) -> str:
    """A total as so many a day."""
    return f"{decimal(total / max(days, 1))} a day" if total >= days else "under 1 a day"


def percent(share: float) -> str:
    """A share, never rounded to all or nothing."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.995 <= share < 0.9995 else f"{share:,.0%}"


def two_percents(first: float, second: float) -> tuple[str, str]:
    """Two shares that are compared, with a decimal if their difference would not show truly without."""
    if abs(first - second) < 0.05 and min(first, second) >= 0.001:
        return f"{first:.1%}", f"{second:.1%}"
    return percent(first), percent(second)


def growth(change: float) -> str:
    """The size of a relative change."""
    return f"{abs(change):.0%}" if change < 3 else f"{count(change + 1)}-fold"


def points(difference: float) -> str:
    """The size of a difference between shares."""
    size = abs(100 * difference)
    return f"{size:.2f} points" if size < 0.1 else f"{decimal(size)} points"


def score(value: float) -> str:
    """A score from 0 to 1."""
    return f"{value:.2f}"


def fine_score(value: float) -> str:
    """The same with a third decimal, for tables."""
    return f"{value:.3f}"


def interval(low: float | None, high: float | None) -> str:
    """A score's interval."""
    return "too few readers to say" if low is None or high is None else f"{low:.3f} to {high:.3f}"


def duration(seconds: float) -> str:
    """Minutes and seconds."""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def day(value: date) -> str:
    """A short date, for axes."""
    return f"{value.day} {value:%b}"


def weekday(value: date) -> str:
    """A date with its day of the week."""
    return f"{value:%A} {value.day} {value:%B}"


def day_span(first: date, last: date) -> str:
    """From one date to another, naming a month once."""
    if first == last:
        return f"{last.day} {last:%B}"
    return f"{first.day}{'' if first.month == last.month else f' {first:%B}'} to {last.day} {last:%B}"


def period(value: Period, beside: Period | None = None) -> str:
    """The year is left out if the period that it stands beside has the same."""
    name, year = ("%B", "%Y") if value.kind == "month" else ("week %V", "%G")
    same_year = beside and beside.first_day.strftime(year) == value.first_day.strftime(year)
    return value.first_day.strftime(name if same_year else f"{name} {year}")


def short_period(name: str) -> str:
    """A period's name, for axes."""
    parsed = Period.parse(name)
    return parsed.first_day.strftime("%b %Y" if parsed.kind == "month" else "W%V %G")


def clipped(text: str) -> str:
    """The text, cut where it would swamp a page."""
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"


def headline(title: str, site: str) -> str:
    """An address that stands in for a title is cut to its path, or to the id that is all it holds."""
    host = rf"^(https?://)?(www\.)?{re.escape(site)}"
    return re.sub(rf"{host}(/\?article_id=|(?=/.))", "", title)


def origin(value: str) -> str:
    """Where events came from."""
    return {"tracker": "the tracker", "log": "server logs"}.get(value, "imported files")


def scope(value: str) -> str:
    """The visits that an analysis covers."""
    if value == "all":
        return "All sources"
    channel, _, source = value.removeprefix("channel=").partition("source=")
    parts = (channel and f"{name('channel', channel.rstrip(','))} channel", source and name("source", source))
    return ", ".join(filter(None, parts))
