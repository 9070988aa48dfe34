import pytest
from crawleruseragents import CRAWLER_USER_AGENTS_DATA

from newstrail_core.agents import app_of, classify_agent

BLINK = "AppleWebKit/537.36 (KHTML, like Gecko)"
WEBKIT = "AppleWebKit/605.1.15 (KHTML, like Gecko)"
WINDOWS = f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {BLINK} Chrome/140.0.0.0 Safari/537.36"
IPHONE = f"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) {WEBKIT} Mobile/15E148"
ANDROID = f"Mozilla/5.0 (Linux; Android 10; K) {BLINK} Chrome/140.0.0.0 Mobile Safari/537.36"
WEB_VIEW = ANDROID.replace("10; K", "15; Pixel 9 Build/AP3A.240617.008; wv")
APPS = (
    "[FBAN/FBIOS;FBAV/500.0.0.1;FBDV/iPhone16,2]",
    "[FB_IAB/FB4A;FBAV/500.0.0.1;]",
    "MetaIAB Facebook",
    "Instagram 406.0.0.58.159",
    "Twitter for iPhone/10.60",
    "[LinkedInApp]/9.30",
    "[Pinterest/iOS]",
    "Snapchat/13.1.0 (like Safari/8618.3, panda)",
    "musical_ly_38.0.0 JsSdk/2.0 BytedanceWebview/d8a21c6",
    "MicroMessenger/8.0.50 NetType/WIFI Language/zh_CN",
    "Safari Line/15.1.0",
    "WhatsApp/2.25.1",
    "Telegram-Android/11.7.0",
    "GSA/380.0.1",
    "DuckDuckGo/7",
    "Flipboard/4.3.30",
    "NAVER(inapp; search; 2000; 12.10.3)",
    "YaApp_iOS/2501.1 YaApp_iOS_Browser/2501.1",
    "baiduboxapp/13.80.0.10",
)


@pytest.mark.parametrize(
    ("agent", "device"),
    [
        (WINDOWS, "desktop"),
        (f"{WINDOWS} Edg/140.0.0.0", "desktop"),
        (f"{WINDOWS} YaBrowser/25.8.0.0 Yowser/2.5", "desktop"),
        (
            f"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) {WEBKIT} Version/18.5 Safari/605.1.15 Ddg/18.5",
            "desktop",
        ),
        ("Mozilla/5.0 (X11; Ubuntu; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0", "desktop"),
        ("Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0; Tablet PC 2.0)", "desktop"),
        (IPHONE, "mobile"),
        (ANDROID, "mobile"),
        (ANDROID.replace("K)", "CUBOT KING KONG 9)"), "mobile"),
        ("Opera/9.80 (Android; Opera Mini/83.0/191.3; U; en) Presto/2.12.423 Version/12.16", "mobile"),
        ("Dalvik/2.1.0 (Linux; U; Android 14; SM-A546B Build/UP1A.231005.007)", "mobile"),
        (ANDROID.replace("Mobile ", ""), "tablet"),
        (IPHONE.replace("iPhone;", "iPad;"), "tablet"),
        ("Mozilla/5.0 (Android 14; Tablet; rv:140.0) Gecko/140.0 Firefox/140.0", "tablet"),
        (f"{ANDROID} (compatible; Googlebot/2.1; +http://www.google.com/bot.html)", "bot"),
        (f"{IPHONE} (compatible; YandexMobileBot/3.0; +http://yandex.com/bots)", "bot"),
        (WINDOWS.replace("Chrome", "HeadlessChrome"), "bot"),
        ("WhatsApp/2.25.1 A", "bot"),
        ("facebookexternalhit/1.1", "bot"),
        ("Unlisted/1.0 (https://unlisted.example)", "bot"),
        (ANDROID.replace("K)", "OPPO A33m)"), "mobile"),
        ("Android - Native Mobile App", "mobile"),
        ("iOS - Native Mobile App", "mobile"),
        ("DailyNews/7.2 CFNetwork/1494.0.7 Darwin/23.4.0", "mobile"),
        ("okhttp/4.12.0", "mobile"),
        ("curl/8.5.0", "bot"),
        ("", None),
        (None, None),
    ],
)
def test_devices(agent, device):
    assert classify_agent(agent) == device


@pytest.mark.parametrize("app", APPS)
def test_in_app_browsers_are_readers(app):
    assert {classify_agent(f"{browser} {app}") for browser in (IPHONE, WEB_VIEW)} == {"mobile"}


def test_an_in_app_browser_names_its_app():
    signs = ("Instagram 329.0.3", "[FBAN/FBIOS;FBAV/460.0]", "[FBAN/MessengerForiOS]", "SmartNews/24.5", "")
    apps = [app_of(f"{IPHONE} {sign}") for sign in signs]
    assert apps == ["instagram", "facebook", "messenger", "smartnews", None]


def test_the_public_list_of_crawlers():
    agents = [agent for crawler in CRAWLER_USER_AGENTS_DATA for agent in crawler["instances"]]
    assert sum(classify_agent(agent) == "bot" for agent in agents) >= 0.99 * len(agents)
