"""Tells bots from readers, and readers' devices apart, by the User-Agent header."""

import re
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Literal

import msgspec
import ua_parser
from crawlerdetect import CrawlerDetect

Device = Literal["mobile", "tablet", "desktop", "bot"]

MAX_AGENT = 512

_crawlers = CrawlerDetect()
# The crawler lists name some apps for their link previews, and so catch those apps' readers too.
_APP_BROWSER = re.compile(
    r"^Mozilla/5\.0 \((iPhone|iPad|Linux; (\w+; )?Android).*AppleWebKit.*"
    r"(; wv\)|FBAN|FB_IAB|MetaIAB|Instagram|Barcelona|Twitter|LinkedInApp|Pinterest|Snapchat|musical_ly|Line/"
    r"|MicroMessenger|WhatsApp|Telegram|Viber|Flipboard|SmartNews|NewsBreak|GSA/|DuckDuckGo|Ddg/|YaApp|Yandex"
    r"|NAVER|KAKAOTALK|Daum|baiduboxapp|Sogou|Reddit|Slack|Discord|Bluesky|Feedly|Outlook)"
    r"|^Mozilla/5\.0 \(Linux;[^)]*; wv\)",
    re.IGNORECASE,
)
# What native apps send, by their own name or through their platform's HTTP library.
_NATIVE_APP = re.compile(
    r"^(?!Mozilla).*(\b(Android|iOS|iPadOS|iPhone|iPad)\b|CFNetwork/.*Darwin/)|^(okhttp|Dart)/", re.IGNORECASE
)
# The source, as the referral table names it, and how its browser shows in the agent.
_APPS = {
    "messenger": "MessengerForiOS|Orca-Android",
    "threads": r"\bBarcelona \d",
    "instagram": "Instagram",
    "facebook": "FBAN|FB_IAB|MetaIAB",
    "twitter": "Twitter",
    "linkedin": "LinkedInApp",
    "pinterest": "Pinterest",
    "snapchat": "Snapchat",
    "tiktok": "musical_ly|trill_|TikTok",
    "line": r"\bLine/",
    "wechat": "MicroMessenger",
    "weibo": "Weibo",
    "whatsapp": "WhatsApp|WA4A/|WAiOS/",
    "telegram": "Telegram",
    "viber": "Viber",
    "kakao": "KAKAOTALK",
    "reddit": "Reddit",
    "bluesky": "Bluesky",
    "flipboard": "Flipboard",
    "smartnews": "SmartNews",
    "newsbreak": "NewsBreak",
    "feedly": "Feedly",
    "google": r"\bGSA/",
    "naver": r"NAVER\(inapp",
}
_ANY_APP = re.compile("|".join(_APPS.values()))
_OWNS_UP = re.compile(
    r"(?<!cu)bot\b|spider|crawl|preview|headless|fetcher|favicon|compatible;|https?://", re.IGNORECASE
)
# Crawlers that no list knows yet still tend to give a contact, or call themselves "compatible".
_INTRODUCES_ITSELF = re.compile(r"https?://|\w@[a-z][\w-]*\.[a-z]|\(compatible; ?(?!MSIE|Konqueror)\w")
# The lists also hold words and build numbers that occur in real phones' names.
_PHONE_MODEL = re.compile(r"(?<=Android )[\d.]+; (\w\w-\w\w; )?[^;)]*")
_TABLET = re.compile(r"iPad|Tablet(?! PC)|Kindle|Silk/|PlayBook|\bSM-[TXP]\d")
_PHONE = re.compile(r"Mobi|iPhone|iPod|\biOS\b|^okhttp/|Opera Mini|MIDP|\bWAP\b")
_DESKTOP = re.compile(r"Windows NT|Macintosh|X11")
_DEVICE_OF_SYSTEM: dict[str, Device] = {
    **dict.fromkeys(("Windows", "Mac OS X", "Linux", "Chrome OS", "FreeBSD"), "desktop"),
    **dict.fromkeys(("Android", "iOS", "KaiOS", "Symbian OS", "BlackBerry OS", "Windows Phone"), "mobile"),
}


@lru_cache(maxsize=50_000)
def _classify(agent: str) -> Device | None:
    if _is_bot(agent):
        return "bot"
    if _TABLET.search(agent):
        return "tablet"
    if _PHONE.search(agent):
        return "mobile"
    if agent.startswith("Mozilla") and "Android" in agent:  # its browsers say "Mobile" on phones only
        return "tablet"
    return "desktop" if _DESKTOP.search(agent) else _by_system(agent)


def _by_system(agent: str) -> Device | None:
    """For apps and rare browsers, which do not state their form factor as the common ones do."""
    system = _system_parser().parse_os(agent)
    return _DEVICE_OF_SYSTEM.get(system.family) if system else None


@cache
def _system_parser() -> ua_parser.Parser:
    """The default parser would compile the patterns for browsers and devices too, which is most of them."""
    return ua_parser.Parser(ua_parser.BasicResolver(ua_parser.load_lazy_builtins()))


def classify_agent(user_agent: str | None) -> Device | None:
    """None if there is no agent, or it names no known device. Each distinct agent is classified once."""
    return _classify(user_agent[:MAX_AGENT]) if user_agent else None


def app_of(user_agent: str | None) -> str | None:
    """The app whose built-in browser this is. Such browsers often send no referrer."""
    return _app_of(user_agent[:MAX_AGENT]) if user_agent else None


@lru_cache(maxsize=50_000)
def _app_of(agent: str) -> str | None:
    if not _ANY_APP.search(agent):
        return None
    return next(name for name, sign in _APPS.items() if re.search(sign, agent))


def _is_bot(agent: str) -> bool:
    if (_APP_BROWSER.search(agent) or _NATIVE_APP.search(agent)) and not _OWNS_UP.search(agent):
        return False
    agent = _PHONE_MODEL.sub("", agent)
    return bool(_INTRODUCES_ITSELF.search(agent) or _crawlers.is_crawler(agent) or _is_listed_crawler(agent))


def _is_listed_crawler(agent: str) -> bool:
    words, pattern = _crawler_list()
    return any(map(agent.__contains__, words)) or bool(pattern.search(agent))


@cache
def _crawler_list() -> tuple[list[str], re.Pattern[str]]:
    """Its plain words, and its other patterns. Importing the package would fail under an ASCII locale."""
    package = Path(str(distribution("crawler-user-agents").locate_file("crawleruseragents")))
    patterns = [
        entry["pattern"] for entry in msgspec.json.decode((package / "crawler-user-agents.json").read_bytes())
    ]
    is_plain = re.compile(r"([\w /;:,@!=-]|\\[/.()+ -])+").fullmatch
    words = [pattern.replace("\\", "") for pattern in patterns if is_plain(pattern)]
    return words, re.compile("|".join(pattern for pattern in patterns if not is_plain(pattern)))
