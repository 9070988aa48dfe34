import base64
import hashlib
import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newstrail_core.admission import Admission, Client
from newstrail_core.personal_data import clean_text
from newstrail_core.records import SENT_FIELDS, encode_records
from newstrail_core.settings import Settings
from tests.wire import event

HOME = "https://news.example"
ADMISSION = Admission(Settings(), ["news.example"])
ADDRESS = "jo.reader+news@mail.example"
SPELLINGS = [
    ADDRESS,
    ADDRESS.upper(),
    quote(ADDRESS),
    quote(quote(ADDRESS)),
    quote(quote(quote(ADDRESS))),
    "".join(f"%{byte:02x}" for byte in ADDRESS.encode()),
    *(ADDRESS.replace("@", at) for at in ("＠", "%EF%BC%A0", "(at)", "%26%2364%3B", "\\u0040")),
    *(base64.urlsafe_b64encode(f"{lead}{ADDRESS}".encode()).decode() for lead in ("", "1", "7:")),
    ADDRESS.encode().hex(),
]


def admit(client=None, **fields):
    return ADMISSION.admit(json.dumps(event(**fields)).encode(), client or Client(), 0)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_no_field_keeps_an_e_mail_address(spelling):
    link = f"{HOME}/u/{spelling}/saved?utm_source={spelling}&id={spelling}"
    texts = {field.wire_name: spelling for field in SENT_FIELDS if field.group}
    fields = dict.fromkeys(("reader_id", "widget", "variant", "name", "item"), spelling)
    fields |= {"type": "click", "article": texts, "campaign": texts, "items": [spelling, link]}
    fields |= {
        "url": link,
        "referrer": link,
        "properties": {spelling: f"for {spelling}.", "link": link[:200]},
    }
    fields["reader_id"] = spelling if len(spelling) <= 64 else None
    records = [
        admit(**fields | {"article": texts | {"published_at": "2024-01-01"}}),
        admit(Client("bot"), **fields),
        admit(**fields | {"time": -1}),
        admit(**fields | {"url": link.replace("news.example", "other.example")}),
    ]
    assert [record.reason for record in records] == [None, "bot", "invalid", "unknown_site"]
    stored = encode_records(records).decode()
    assert spelling[4:16] not in stored
    assert "reader+" not in stored.lower()
    assert records[0].page == "news.example/u/[email]/saved"


@pytest.mark.parametrize(
    ("path", "kept"),
    [
        ("/account/verify?id=Zk3q9TT", "/account/verify"),
        ("/reset-password/TOKEN", "/reset-password/[token]"),
        ("/de/passwort-vergessen/abc", "/de/passwort-vergessen/[token]"),
        ("/accounts/reset/MQ/5x1-abcdef0123/", "/accounts/reset/[token]/[token]/"),
        ("/newsletter/confirm/550e8400-e29b-41d4-a716-446655440000", "/newsletter/confirm/[token]"),
        ("/app/magic-link/482913", "/app/magic-link/[token]"),
        ("/verify/482913?utm_source=mail", "/verify/[token]?utm_source=mail"),
        ("/Account/ConfirmEmail?id=9", "/Account/ConfirmEmail"),
        ("/index.php?action=verify&id=abc", "/index.php"),
        ("/newsletter/manage?id=Zk3q9TT", "/newsletter/manage"),
        ("/r/https%3A%2F%2Fnews.example%2Freset-password%2FZk3q9", "/r/[token]"),
        ("/r/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abc", "/r/[token]"),
    ],
)
def test_tokens(path, kept):
    record = admit(url=HOME + path)
    assert (record.url, record.page_type) == (HOME + kept, "other")
    assert admit(referrer=HOME + path).referrer == HOME + kept.partition("?")[0]


@pytest.mark.parametrize(
    "path",
    [
        "/content/550e8400-e29b-41d4-a716-446655440000",
        "/article/budget-d41d8cd98f00b204e9800998ecf8427e",
        "/politics/budget-vote/ar-AA1oQx7Z",
        "/2024/05/12/local/SB10001424052702304Zk3q9TT.html",
        "/view.php?id=d41d8cd98f00b204e9800998ecf8427e",
        "/verify/vaccine-claim-is-false-1a2b3c",
        "/article/news/verify/government-verify/no-refund/536-0b1c2d3e-4f50",
        "/sports/magic/12345678",
        "/politics/confirmation/12345678",
        "/tech/password-reset/how-to-get-back-in-77123",
        "/tech/cloudflare-1.1.1.1-outage-explained",
        "/@jo.writer/my-first-post-1a2b3c",
    ],
)
def test_ids_and_hashes_of_articles_survive(path):
    record = admit(url=HOME + path)
    assert (record.url, record.page, record.page_type) == (HOME + path, f"news.example{path}", "article")


@pytest.mark.parametrize(
    "title", ["Why 1.1.1.1 went down", "Node.js/React? A 24/7 Q&A", "Live @ 5: AT&T's #1"]
)
def test_titles_survive(title):
    assert admit(article={"id": "a", "title": title}).article_title == title


@pytest.mark.parametrize(
    "host", ["203.0.113.9", "[2001:db8::1]:8080", "203-0-113-9.dsl.example", "3405803785"]
)
def test_ip_addresses_as_hosts(host):
    assert admit(referrer=f"http://{host}/wiki").referrer == "http://ip-address.invalid/"
    for admission in (ADMISSION, Admission(Settings(), None)):
        reject = admission.admit(json.dumps(event(url=f"http://{host}/a")).encode(), Client(), 0)
        assert (reject.site, reject.url, reject.detail) == (
            None,
            "http://ip-address.invalid/",
            "ip-address.invalid",
        )


def test_a_site_may_be_on_an_ip_address():
    sent = json.dumps(event(url="http://10.0.0.5/a", referrer="http://10.0.0.5/")).encode()
    record = Admission(Settings(), ["10.0.0.5"]).admit(sent, Client(), 0)
    assert (record.url, record.referrer) == ("http://10.0.0.5/a", "http://10.0.0.5/")


def test_ids_and_properties():
    assert admit(reader_id=ADDRESS).reader_id == hashlib.sha256(ADDRESS.encode()).hexdigest()
    assert [admit(reader_id=id_).reader_id for id_ in ("203.0.113.9", "GA1.2.111.222")] == [
        None,
        "GA1.2.111.222",
    ]
    given = {"access_token": "x1", "via": "203.0.113.9, 10.0.0.1", "app_version": "1.2.3.4", "n": 2}
    given |= {"next": "/pay?plan=year&token=x1", "mail": "jo&#64;mail.example"}
    assert json.loads(admit(type="custom", properties=given).properties) == given | {
        "access_token": "[token]",
        "via": "[ip], [ip]",
        "next": "/pay?plan=year",
        "mail": "[email]",
    }


PIECES = [
    "/",
    "login",
    "jo@mail.example",
    "%40",
    "?",
    "id=",
    "&",
    "#",
    "http://",
    "10.0.0.1",
    "Ab3",
    " ",
    "a.b",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_cleaning_twice_changes_nothing_more(text):
    once = clean_text(text)
    assert "jo@mail.example" not in once
    assert clean_text(once) == once
