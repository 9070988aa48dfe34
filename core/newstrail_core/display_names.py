"""Stored values, such as `DE` or `chatgpt`, as people spell them."""

from importlib.resources import files

_ISO_3166 = (files("tzdata") / "zoneinfo" / "iso3166.tab").read_text(encoding="utf-8").splitlines()
NAMES = {
    "country": dict(line.split("\t") for line in _ISO_3166 if not line.startswith("#")),
    "channel": {
        "ai": "AI assistants",
        "paid": "Paid links",
        "referral": "Referring sites",
        "internal": "This site",
    },
    "source": {
        "chatgpt": "ChatGPT",
        "duckduckgo": "DuckDuckGo",
        "googleads": "Google Ads",
        "googlenews": "Google News",
        "applenews": "Apple News",
        "hackernews": "Hacker News",
        "linkedin": "LinkedIn",
        "tiktok": "TikTok",
        "whatsapp": "WhatsApp",
        "youtube": "YouTube",
    },
    "reader_status": {"subscriber": "Subscribers"},
    "device": {},
    "field": {"published_at": "Publication date"},
    "reason": {
        "bot": "Bots and crawlers",
        "invalid": "Unreadable or incomplete",
        "unknown_site": "From a site that is not set up",
        "too_old": "Arrived too late",
        "future": "Dated in the future",
    },
}


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def name(column: str, value: str | None) -> str:
    """Newstrail's own lower-case names get a capital. Domains and the publisher's words stay as they are."""
    if value is None:
        return "Other"
    if value == "UNK":
        return {"source": "Direct or unknown", "lead_category": "No article, or unknown"}.get(
            column, "Unknown"
        )
    if column not in NAMES or "." in value:
        return value
    return NAMES[column].get(value) or sentence_case(value)
