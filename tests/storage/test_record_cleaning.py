import json

import pyarrow as pa

from newstrail_storage.record_cleaning import from_format_1, without_personal_data
from newstrail_storage.schemas import EVENT_SCHEMA, REJECT_SCHEMA

SITE = "news.example"
PLAIN = {"key": 1, "origin": "file", "site": SITE, "type": "pageview", "time": 0, "event_id": "e"}


def cleaned(*rows, schema=EVENT_SCHEMA):
    once = from_format_1(pa.Table.from_pylist([PLAIN | row for row in rows], schema))
    assert once.schema == schema
    assert from_format_1(once).equals(once)
    return once.to_pylist()


def article(path):
    page = f"{SITE}{path}"
    return {"url": f"https://{page}", "page": page, "page_type": "article", "article_id": page}


def test_what_format_1_stored_of_a_reader_is_removed():
    rows = cleaned(
        article("/reset-password/Zk3SECRETq9") | {"section": "reset-password"},
        article("/verify?id=SECRET77"),
        article("/newsletter/SECRET%40mail.example/may-edition-2024"),
        {"url": f"https://{SITE}/?utm_source=SECRET%252540mail.example", "source": "SECRET%2540mail.example"},
        {"referrer": "http://203.0.113.9:8080/wiki/SECRET", "source": "203.0.113.9"},
        {"referrer": "http://[2001:db8::1]/SECRET", "source": "2001:db8::1"},
        {"reader_id": "SECRET@mail.example", "campaign_name": "SECRET@mail.example"},
        {"properties": '{"to":"SECRET@mail.example","n":1.0}', "items": f'["{SITE}/login/SECRET1"]'},
    )
    assert [part for part in ("SECRET", "203.0", "db8") if part in str(rows)] == []
    assert [(row["page"], row["page_type"], row["article_id"]) for row in rows[:2]] == [
        (f"{SITE}/reset-password/[token]", "other", None),
        (f"{SITE}/verify", "other", None),
    ]
    assert {row["source"] for row in rows[4:6]} == {"ip-address.invalid"}
    assert json.loads(rows[7]["properties"]) == {"to": "[email]", "n": 1}


def test_articles_and_a_site_on_an_ip_address_stay_as_they_are():
    own = {"site": "10.0.0.5", "url": "http://10.0.0.5/a", "page": "10.0.0.5/a", "source": "10.0.0.5"}
    rows = [
        article("/politik/haushalt-a-0b1c2d3e-4f50-6172-8394-a5b6c7d8e9f0") | {"article_title": "24/7: Q&A"},
        article("/?p=4711") | {"article_author": "Jo Writer; Sam Other"},
        own,
    ]
    assert cleaned(*rows) == pa.Table.from_pylist([PLAIN | row for row in rows], EVENT_SCHEMA).to_pylist()


def test_rejects_are_cleaned_too():
    reject = {"reason": "unknown_site", "site": None, "detail": "203.0.113.9", "url": "http://203.0.113.9/x"}
    assert "203" not in str(cleaned(reject, schema=REJECT_SCHEMA))


def test_any_columns_can_be_cleaned():
    table = pa.table({"article_title": ["Ask jo@mail.example", None], "own": ["x", "y"]})
    assert without_personal_data(table).to_pydict() == {
        "article_title": ["Ask [email]", None],
        "own": ["x", "y"],
    }
