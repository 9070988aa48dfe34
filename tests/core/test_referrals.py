import csv
import json

import pytest

from newstrail_core.admission import Admission, Client
from newstrail_core.records import Record
from newstrail_core.referrals import Referrals
from newstrail_core.settings import Settings, parse_settings
from newstrail_core.split import split
from newstrail_core.wire import Campaign
from tests.wire import event

REFERRALS = Referrals(Settings().referrals)


@pytest.mark.parametrize(
    ("referrer", "channel", "source"),
    [
        (None, "direct", None),
        ("https://www.news.example/", "internal", "news.example"),
        ("https://search.news.example/", "internal", "news.example"),
        ("https://t.co/abc", "social", "twitter"),
        ("https://x.com/", "social", "twitter"),
        ("android-app://com.twitter.android/", "social", "twitter"),
        ("android-app://com.google.android.gm/", "email", "gmail"),
        ("android-app://com.google.android.googlequicksearchbox/https/www.google.com", "search", "google"),
        ("android-app://com.Slack/", "social", "slack"),
        ("android-app://org.example.reader", "referral", "org.example.reader"),
        ("https://lm.facebook.com/", "social", "facebook"),
        ("https://www.google.com.tr/", "search", "google"),
        ("https://www.google.co.jp/aclk?sa=l", "paid", "google ads"),
        ("https://mail.google.com/", "email", "gmail"),
        ("https://news.google.de/", "referral", "google news"),
        ("https://gemini.google.com/", "ai", "gemini"),
        ("https://uk.search.yahoo.com/", "search", "yahoo"),
        ("https://suche.web.de/", "search", "web.de"),
        ("https://email.seznam.cz/", "email", "seznam"),
        ("https://go.mail.ru/", "search", "mail.ru"),
        ("https://webmail2.provider.example/", "email", "webmail2.provider.example"),
        ("https://host.example/roundcube/", "email", "host.example"),
        ("https://search.engine.example/", "search", "search.engine.example"),
        ("https://research.university.example/", "referral", "research.university.example"),
        ("https://www.dailymail.co.uk/", "referral", "dailymail.co.uk"),
        ("https://google.blog.example/", "referral", "google.blog.example"),
        ("https://accounts.google.com/", "direct", None),
        ("https://pay.google.com/", "direct", None),
        ("https://www.paypal.com/", "direct", None),
        ("https://checkout.stripe.com/", "direct", None),
        ("https://login.university.example/", "direct", None),
        ("https://login.news.example/", "internal", "news.example"),
        ("https://www-news-example.cdn.ampproject.org/", "internal", "news.example"),
        ("https://town--blog-example.cdn.ampproject.org/", "referral", "town-blog.example"),
        ("android-app://com.google.android.googlequicksearchbox/", "referral", "google discover"),
        ("https://discover.google.com/", "referral", "google discover"),
        ("https://www.googleapis.com/auth/chrome-content-suggestions", "referral", "google discover"),
        ("http://203.0.113.9/wiki", "referral", "ip-address.invalid"),
        ("https://not-t.co/", "referral", "not-t.co"),
    ],
)
def test_referrers(referrer, channel, source):
    assert REFERRALS.classify("news.example", referrer, None) == (channel, source)


@pytest.mark.parametrize(
    ("referrer", "campaign", "expected"),
    [
        ("https://www.google.com/", Campaign(click_id="gclid"), ("paid", "google ads")),
        (None, Campaign(click_id="fbclid"), ("social", "facebook")),
        ("https://l.instagram.com/", Campaign(click_id="fbclid"), ("social", "instagram")),
        ("https://t.co/", Campaign("X", "Paid_Social"), ("paid", "twitter")),
        ("https://mail.google.com/", Campaign("Morning", "E-Mail"), ("email", "morning")),
        (None, Campaign("weekly_newsletter"), ("email", "weekly_newsletter")),
        (None, Campaign("chatgpt.com"), ("ai", "chatgpt")),
        (None, Campaign("feedburner", "feed"), ("referral", "feedburner")),
        ("https://t.co/", Campaign("share-button"), ("social", "twitter")),
    ],
)
def test_campaigns(referrer, campaign, expected):
    assert REFERRALS.classify("news.example", referrer, campaign) == expected


@pytest.mark.parametrize(
    ("query", "referrer", "app", "expected"),
    [
        ("mtm_campaign=weekly&mtm_medium=email", None, None, ("email", None, "weekly")),
        ("pk_campaign=may&pk_source=fb", None, None, ("social", "facebook", "may")),
        ("at_campaign=weekly&at_medium=email", None, None, ("email", None, "weekly")),
        ("a=b#at_medium=sl&at_campaign=12", None, None, ("paid", None, "12")),
        ("xtor=EPR-12-%5Bweekly%5D", None, None, ("email", None, None)),
        (
            "utm_source=homepage&utm_medium=banner",
            "https://news.example/",
            None,
            ("internal", "news.example", None),
        ),
        ("fbclid=abc", None, "instagram", ("social", "instagram", None)),
        ("", None, "smartnews", ("referral", "smartnews", None)),
        ("", "https://t.co/", "facebook", ("social", "twitter", None)),
    ],
)
def test_other_tags_and_apps(query, referrer, app, expected):
    sent = json.dumps(event(url=f"https://news.example/?{query}", referrer=referrer)).encode()
    record = Admission(Settings(), None).admit(sent, Client(app=app), 0)
    split([record], REFERRALS)
    assert (record.channel, record.source, record.campaign_name) == expected


def test_settings_extend_and_override_the_table():
    sources = {
        "Town Forum": {
            "channel": "social",
            "hosts": ["https://www.Forum.example/", "townforum.*", "org.forum"],
        },
        "aggregator": {"channel": "search", "hosts": ["news.google.com"]},
    }
    settings = parse_settings({"referrals": {"sources": sources, "mediums": {"Push": "direct"}}})
    classify = Referrals(settings.referrals).classify
    for referrer in ("https://m.forum.example/", "https://townforum.co.uk/", "android-app://org.forum.app"):
        assert classify("news.example", referrer, None) == ("social", "town forum")
    assert classify("news.example", None, Campaign("town_forum")) == ("social", "town forum")
    assert classify("news.example", "https://news.google.com/", None) == ("search", "aggregator")
    assert classify("news.example", None, Campaign("app", "push")) == ("direct", "app")


def test_public_referrers(public_data):
    with public_data("referrers.csv").open() as file:
        rows = list(csv.DictReader(file))
    right = [REFERRALS.classify("news.example", row["referrer"], None)[0] == row["channel"] for row in rows]
    assert sum(right) >= 0.9 * len(right)


def test_split_groups_by_channel_and_keeps_rejects_apart():
    tweet, mailed, bot = records = [
        Record(key=0, origin="tracker", received_at=0, site="news.example", **fields)
        for fields in ({"referrer": "https://t.co/"}, {"campaign_medium": "email"}, {"reason": "bot"})
    ]
    assert split(records, REFERRALS) == {"social": [tweet], "email": [mailed], "rejects": [bot]}
    assert [(r.channel, r.source) for r in records] == [("social", "twitter"), ("email", None), (None, None)]
