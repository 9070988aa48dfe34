"""The report's findings and caveats, as whole sentences with named slots, so that each can be translated."""

from markupsafe import Markup

from newstrail_web import wording

FINDINGS = {
    "visits": "The site had <b>{visits}</b>.",
    "visits_daily": "The site had <b>{visits}</b>, or {daily} a day.",
    "visits_on": "The site had <b>{visits}</b> on {span}.",
    "visits_from": "The site had <b>{visits}</b> from {span}, or {daily} a day.",
    "scope_visits": "This source sent <b>{visits}</b>.",
    "scope_visits_daily": "This source sent <b>{visits}</b>, or {daily} a day.",
    "scope_visits_on": "This source sent <b>{visits}</b> on {span}.",
    "scope_visits_from": "This source sent <b>{visits}</b> from {span}, or {daily} a day.",
    "busiest_day": "The busiest day was <b>{day}</b>, with {visits}, {times} times the usual.",
    "busiest_days_story": "Of those, {share} opened the story “{title}”.",
    "largest_source": "<b>{name}</b> was the largest outside source, with {share} of visits.",
    "new_source": "<b>{name}</b> became a main source, with {share} of visits.",
    "lost_source": "<b>{name}</b> is no longer a main source. It had sent {share} of visits.",
    "source_rose": "The share of visits from <b>{name}</b> rose from {before} to {share}.",
    "source_fell": "The share of visits from <b>{name}</b> fell from {before} to {share}.",
    "group_rose": "<b>{name}</b> rose from {before} to {share} of visits.",
    "group_fell": "<b>{name}</b> fell from {before} to {share} of visits.",
    "category_rose": "The share of visits that began with <b>{name}</b> rose from {before} to {share}.",
    "category_fell": "The share of visits that began with <b>{name}</b> fell from {before} to {share}.",
    "segment_rose": "The segment “<b>{name}</b>” rose from {before} to {share} of visits.",
    "segment_fell": "The segment “<b>{name}</b>” fell from {before} to {share} of visits.",
    "yet_fewer": "In visits per day, that is still a fall of {amount}.",
    "yet_more": "In visits per day, that is still a rise of {amount}.",
    "segment_converts": "The segment “<b>{name}</b>” made {share} of visits, but {won} of converting ones.",
    "top_story": "The most read story was “<b>{title}</b>”, opened in {share} of visits.",
    "top_article": "The most read article was “<b>{title}</b>”, opened in {share} of visits.",
    "conversions": "<b>{share}</b> of visits converted.",
    "best_channel": "<b>{name}</b> did clearly better than the rest, at {share}.",
    "variants": (
        "The “<b>{most}</b>” lists split readers more than the “<b>{least}</b>” ones: {high} against {low}, "
        "where 1 means nothing in common."
    ),
    "extreme_variants": (
        "Of {count} variants, “<b>{most}</b>” split readers most and “<b>{least}</b>” least: {high} against "
        "{low}, where 1 means nothing in common."
    ),
    "clicks_more": (
        "“<b>{leader}</b>” gets more clicks than “<b>{rival}</b>”: {ours} of lists against {theirs}."
    ),
    "clicks_alike": (
        "“<b>{leader}</b>” and “<b>{rival}</b>” get about as many clicks, {ours} of lists and {theirs}: "
        "any gap is under a tenth."
    ),
    "clicks_open": (
        "It is too early to say whether “<b>{leader}</b>” gets more clicks than “<b>{rival}</b>”: "
        "so far {ours} of lists against {theirs}."
    ),
    "clicks_too_few": (
        "There are too few readers or clicks to compare “<b>{leader}</b>” with “<b>{rival}</b>”."
    ),
    "needs_traffic": "Settling it takes about {lists} more lists, or {days} at this rate.",
    "needs_too_much_traffic": (
        "Settling it takes about {lists} more lists, which is over a year at this rate."
    ),
    "splits_more": (
        "“{leader}” splits the audience more: Fragmentation is {ours} against {theirs}, and two readers "
        "share {shared} of ten stories against {against}."
    ),
    "splits_less": (
        "“{leader}” splits the audience less: Fragmentation is {ours} against {theirs}, and two readers "
        "share {shared} of ten stories against {against}."
    ),
    "engaged_seconds_higher": "After a click on “{leader}”, readers stay longer: {ours} against {theirs}.",
    "engaged_seconds_lower": "After a click on “{leader}”, readers leave sooner: {ours} against {theirs}.",
    "conversion_rate_higher": "With “{leader}”, more readers convert: {ours} against {theirs}.",
    "conversion_rate_lower": "With “{leader}”, fewer readers convert: {ours} against {theirs}.",
    "return_rate_higher": "With “{leader}”, more readers come back: {ours} against {theirs}.",
    "return_rate_lower": "With “{leader}”, fewer readers come back: {ours} against {theirs}.",
    "outcomes_unclear": "No difference is clear in {outcomes}.",
    "fragmentation_rose": "Readers’ lists had <b>less in common</b>: Fragmentation rose to {score}.",
    "fragmentation_fell": "Readers’ lists had <b>more in common</b>: Fragmentation fell to {score}.",
    "busiest_readers": "The busiest 5% of readers made <b>{share} of visits</b>.",
    "busiest_identified": "Among readers with an id, the busiest 5% made <b>{share} of visits</b>.",
    "habitual_readers": "Regular and loyal readers, {readers} in all, made {share}.",
    "lapsing": "<b>{readers} readers are lapsing</b>: they had a habit, and have not come for {days} days.",
    "lapsing_came_back_month": "Of those who were lapsing a month before, {share} came back.",
    "lapsing_came_back_week": "Of those who were lapsing a week before, {share} came back.",
    "newcomers_return": "Of the last three months’ new readers, <b>{share} came back</b> within {days} days.",
    "largest_audience": (
        "The most common interest is <b>{name}</b>, for {share} of the readers who read enough to tell."
    ),
    "winning_article": "“<b>{title}</b>” was the last article before {won} of {all} conversions.",
    "under_supplied": "<b>{name}</b> was only {output} of new articles, but {reading} of reading.",
    "over_supplied": "<b>{name}</b> was {output} of new articles, but only {reading} of reading.",
    "against": "on {last}",
    "against_per_day": "on {last}, per day",
    "against_overall": "on {last}, over all visits",
}

TOPICS = {
    "traffic": "Traffic",
    "peak": "Peak",
    "source": "Sources",
    "reader_status": "Reader status",
    "device": "Devices",
    "country": "Countries",
    "lead_category": "Categories",
    "segment": "Segments",
    "loyalty": "Loyalty",
    "lapsing": "Lapsing readers",
    "newcomers": "New readers",
    "audience": "Audiences",
    "attribution": "Before converting",
    "supply": "Supply",
    "story": "Top story",
    "article": "Top article",
    "conversions": "Conversions",
    "recommendations": "Recommendations",
}

CAVEATS = {
    "few_visits": ("Little data", "With only {visits}, a few readers can swing any share here."),
    "partial_week": ("Part of a week", "There is data for {span} only, or {days} full days."),
    "partial_month": ("Part of a month", "There is data for {span} only, or {days} full days."),
    "gaps": (
        "Gaps in collection",
        "Next to nothing arrived for {hours} in all. Daily figures leave that out.",
    ),
    "log_only": (
        "Counted from server logs",
        "A log cannot tell how long anyone read, who subscribed, who came back or what was recommended. It "
        "misses pages served from a cache, and counts robots that pass for browsers.",
    ),
    "no_referrers": (
        "Sources are not known",
        "The data does not say where {share} of visits came from. They are not counted as direct.",
    ),
    "origin_changed": (
        "The data changed",
        "{last} was counted from {before}, and this period from {origins}. That alone can move every figure.",
    ),
    "mixed_origins": ("Mixed data", "Days were counted from {origins}, which may count visits differently."),
    "few_visits_before": ("{last} had little data", "Changes rest on its {visits}."),
    "partial_before": ("{last} was partial", "It has data for {span} only. Counts are compared per day."),
    "untested": (
        "Changes are not tested",
        "An earlier release analysed one of the two periods. Analyse both again to get arrows.",
    ),
    "known_changed": (
        "What is known changed",
        "The {column} is unknown for {share} of visits, against {before} in {last}. That moves its shares.",
    ),
    "segments_redrawn": (
        "Segments were drawn anew",
        "They are not those in the report of {last}. Their changes count both periods the new way.",
    ),
    "zone_changed": ("The time zone changed", "{last} was counted in {zone} time."),
    "segments_method": ("The method changed", "The segments of {last} were found another way."),
    "stories_method": ("The method changed", "The stories of {last} were grouped another way."),
}


def say(code: str, **slots: str) -> Markup:
    """One of `FINDINGS`. The slots stay text, and each may run right to left by itself."""
    isolated = {name: Markup("<bdi>{}</bdi>").format(wording.clipped(text)) for name, text in slots.items()}
    return Markup(FINDINGS[code]).format(**isolated)


def warn(code: str, **slots: str) -> tuple[str, str]:
    """The heading and the sentence of one of `CAVEATS`."""
    heading, sentence = (wording.sentence_case(part.format(**slots)) for part in CAVEATS[code])
    return heading, sentence
