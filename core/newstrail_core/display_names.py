"""Stored values, such as `DE` or `chatgpt`, as people spell them."""

from importlib.resources import files

_ISO_3166 = (files("tzdata") / "zoneinfo" / "iso3166.tab").read_text(encoding="utf-8").splitlines()
_BRANDS = (
    "AdRoll, Amazon Ads, AOL, Apple News, Campaign Monitor, Character.AI, ChatGPT, Constant Contact, "
    "DeepSeek, Drudge Report, DuckDuckGo, GMX, Google Ads, Google Classroom, Google Code, Google Discover, "
    "Google Docs, Google Groups, Google News, Google Sites, Google Translate, Ground News, Hacker News, "
    "iCloud, LinkedIn, LiveJournal, Meta AI, MGID, Microsoft Ads, MSN, Naver Blog, Naver News, NewsBlur, "
    "NewsBreak, NewsNow, NotebookLM, OpenX, Proton Mail, PubMatic, Samsung Email, SendGrid, SmartNews, "
    "SocialFlow, StumbleUpon, The Trade Desk, TikTok, TinyURL, Truth Social, VK, WeChat, WhatsApp, "
    "Yahoo Mail, Yahoo News, Yandex Ads, Yandex Mail, YouTube"
)
"""The sources whose spelling takes more than a first capital."""
NAMES = {
    "country": dict(line.split("\t") for line in _ISO_3166 if not line.startswith("#"))
    | {"GB": "United Kingdom", "KP": "North Korea", "KR": "South Korea"},
    "channel": {
        "ai": "AI assistants",
        "paid": "Paid links",
        "referral": "Referring sites",
        "internal": "This site",
    },
    "source": {name.lower(): name for name in _BRANDS.split(", ")}
    | {"ip-address.invalid": "A bare IP address"},
    "reader_status": {"subscriber": "Subscribers"},
    "device": {},
    "loyalty": {},
    "loyalty_before": {},
    "audience": {"broad_interests": "Broad interests", "too_few_reads": "Too few reads to tell"},
    "measure": {
        "calibration_topic": "Calibration (topic)",
        "calibration_complexity": "Calibration (complexity)",
        "fragmentation": "Fragmentation (RADio)",
        "representation_reflective": "Representation (reflective)",
        "representation_equal": "Representation (equal)",
        "representation_inverse": "Representation (inverse)",
        "alternative_voices": "Alternative Voices",
    },
    "field": {"published_at": "Publication date", "reader_status": "Reader status"},
    "reason": {
        "bot": "Bots and crawlers",
        "invalid": "Unreadable or incomplete",
        "unknown_site": "From a site that is not set up",
        "too_old": "Arrived too late",
        "future": "Dated in the future",
        "flood": "Too many visits from one address",
        "too_many_pages": "More pages than anyone reads",
        "too_fast": "Pages opened faster than anyone reads",
        "reloading": "One page reloaded again and again",
    },
}
UNKNOWN = {
    "channel": "Not recorded",
    "source": "Direct or unknown",
    "lead_category": "No article, or unknown",
}


def sentence_case(text: str) -> str:
    """The text with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


def name(column: str, value: str | None) -> str:
    """Newstrail's own lower-case names get a capital. Domains and the publisher's words stay as they are."""
    if value is None:
        return "Other"
    if value == "UNK":
        return UNKNOWN.get(column, "Unknown")
    if column not in NAMES:
        return value
    return NAMES[column].get(value) or (value if "." in value else sentence_case(value))
