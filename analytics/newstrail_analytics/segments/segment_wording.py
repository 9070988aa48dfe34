"""Puts a segment's name and rule into words."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from newstrail_analytics.segments.column_names import UNKNOWN, plain_name, weekend_positions
from newstrail_analytics.segments.segment_rules import Description, Trait
from newstrail_core.display_names import name as spelled

ALL_VISITS = "All visits"
# A name is built from these parts, in this order, with "visits" after the first three.
_DAY, _TIME, _DEVICE, _BY, _FROM, _TO, _WITH, _WHEN = range(8)
_PHRASES = {
    "reader_status": (_BY, "by {} readers", "not by {} readers"),
    **dict.fromkeys(["source", "channel", "referrer"], (_FROM, "from {}", "not from {}")),
    **dict.fromkeys(["city", "country", "region"], (_FROM, "in {}", "outside {}")),
    **dict.fromkeys(["lead_category", "category", "section"], (_TO, "starting in {}", "not starting in {}")),
}
_TITLES = {
    "article_age_hours": "first article’s age in hours",
    "depth": "number of articles",
    "lead_category": "first article’s category",
    "city": "place",
}
_ARTICLES = {"depth": "article", "article_age_hours": "dated article", "lead_category": "categorized article"}
"""What a visit has opened if the column is known."""


def name_in_words(description: Description) -> str:
    """Such as `Daytime mobile visits to articles up to 12 hours old`."""
    if not description.traits:
        return ALL_VISITS if description.is_exact else "Mixed visits"
    parts = defaultdict(list)
    for trait in description.traits:
        part, words = _phrase(trait)
        parts[part].append(words)
    if len(parts[_TO]) > 1:  # the other phrase says so too
        parts[_TO] = [words for words in parts[_TO] if words != "to articles"]
    if extras := _listed([words.removeprefix("with ") for words in parts[_WITH]]):
        parts[_WITH] = [f"with {extras}"]
    parts[_DEVICE].append("visits")
    name = " ".join(words for part in sorted(parts) for words in parts[part])
    return name[0].upper() + name[1:]


def segment_name(description: Description, segment_id: int | None) -> str:
    """Segments that are too mixed to name are told apart by their ids."""
    name = name_in_words(description)
    return name if description.traits or description.is_exact else f"{name} {segment_id}"


def rule_in_words(description: Description) -> str:
    """Such as `device is Mobile, and time is between 9:00 and 18:00`; empty without a rule."""
    return ", and ".join(map(_condition, description.rule))


def numbered(names: Iterable[str]) -> list[str]:
    """The second use of a name gets `(2)`, and so on."""
    unique: list[str] = []
    for name in names:
        spellings = (name, *(f"{name} ({number})" for number in range(2, len(unique) + 2)))
        unique.append(next(spelling for spelling in spellings if spelling not in unique))
    return unique


def _listed(phrases: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _condition(trait: Trait) -> str:
    column = plain_name(trait.column)
    title = _TITLES.get(column, column.replace("_", " "))
    if trait.values == (UNKNOWN,):
        if column == "depth":
            return f"{'an' if trait.negated else 'no'} article is opened"
        return f"{title} is {'known' if trait.negated else 'unknown'}"
    if trait.values:
        return f"{title} is {'not ' * trait.negated}{_values(trait)}"
    if column == "hour":
        return f"time is {_hours(trait)}"
    nothing = "none" if column == "depth" else "unknown"
    return f"{title} is {_amounts(trait, _number)}" + f" or {nothing}" * trait.negated


def _phrase(trait: Trait) -> tuple[int, str]:
    column = plain_name(trait.column)
    title = column.replace("_", " ")
    if trait.values == (UNKNOWN,):
        if article := _ARTICLES.get(column):
            return (
                _TO,
                f"to {article}s"
                if trait.negated
                else f"without {'an' if column == 'depth' else 'a'} {article}",
            )
        return _WITH, f"with {'a' if trait.negated else 'no'} known {title}"
    if trait.values:
        return _value_phrase(trait, column, title)
    if column == "hour":
        if (trait.above, trait.up_to) == (8, 17):
            return _TIME, "evening-to-morning" if trait.negated else "daytime"
        return _WHEN, _hours(trait)
    if column == "article_age_hours":
        return _TO, f"to articles {_amounts(trait, _age)} old" + " or to other pages" * trait.negated
    if column == "depth":
        amount = _amounts(trait, _number).replace("up to 1", "1", trait.up_to == 1)
        return _WITH, f"with {amount} article{'s' * (amount != '1')}" + " or none" * trait.negated
    return _WITH, f"with {title} {_amounts(trait, _number)}" + " or unknown" * trait.negated


def _value_phrase(trait: Trait, column: str, title: str) -> tuple[int, str]:
    values, days = _values(trait), list(trait.values)
    if len(weekend_positions(days)) == len(days) and (len(days) == 2 or days[0].lower() == "weekend"):
        return _DAY, "weekday" if trait.negated else "weekend"
    if column == "device" and UNKNOWN not in trait.values and not values[0].isdigit():
        joined = " ".join if trait.negated else " and ".join
        return _DEVICE, joined("non-" * trait.negated + value.lower() for value in trait.values)
    if column in _PHRASES and not values[0].isdigit():
        part, *phrases = _PHRASES[column]
        words = phrases[trait.negated].format(values.lower() if part == _BY else values)
        words = re.sub("from Direct$", "coming directly", words)
        return part, words.replace("subscriber readers", "subscribers")
    return _WITH, f"with {title} {'other than ' * trait.negated}{values}"


def _values(trait: Trait) -> str:
    column = plain_name(trait.column)
    if column == "reader_status":
        return " or ".join(trait.values)
    if column == "city" and all(re.fullmatch("[A-Z]{2}", value) for value in trait.values):
        column = "country"  # which stands in where the city is unknown
    # `browser_1` in the column `browser` needs no second "browser".
    return " or ".join(spelled(column, value.removeprefix(f"{trait.column}_")) for value in trait.values)


def _hours(trait: Trait) -> str:
    """The hour 17 lasts until 18:00."""
    start, end = (None if hour is None else f"{hour + 1:.0f}:00" for hour in (trait.above, trait.up_to))
    if trait.negated:
        start, end = end, start
    if start and end:
        return f"between {start} and {end}"
    return f"from {start} on" if start else f"before {end}"


def _amounts(trait: Trait, worded: Callable[[float], str]) -> str:
    """Negated, it gives the numbers outside the range."""
    above, up_to = (trait.up_to, trait.above) if trait.negated else (trait.above, trait.up_to)
    low = [] if above is None else [f"over {worded(above)}"]
    high = [] if up_to is None else [f"up to {worded(up_to)}"]
    return " or ".join(high + low) if trait.negated else " and ".join(low + high)


def _number(value: float) -> str:
    return f"{value:,.12g}"


def _age(hours: float) -> str:
    amount, unit = (hours / 24, "day") if hours > 24 and hours % 24 == 0 else (hours, "hour")
    return f"{_number(amount)} {unit}{'s' * (amount != 1)}"
