"""Turns tables of raw events into records, by asking core's steps once about each distinct value."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import attrgetter
from typing import Any, get_args

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from newstrail_core.admission import Admission, Client
from newstrail_core.agents import Device, classify_agent
from newstrail_core.decoding import MAX_LABEL
from newstrail_core.records import Record
from newstrail_core.referral_table import CLICK_IDS
from newstrail_core.referrals import Referrals
from newstrail_core.settings import Settings
from newstrail_core.urls import clean_referrer
from newstrail_core.wire import MAX_ITEMS, Campaign
from newstrail_importers.events.arrays import column, first_label, map_distinct, per_distinct, row_keys
from newstrail_importers.events.verdicts import IDS, NUMBERS, Verdict, checked, first_verdict
from newstrail_importers.tables.cell_text import where
from newstrail_importers.tables.times import UnclearDateOrder, to_times
from newstrail_storage.schemas import TIME

CAMPAIGN = ("campaign_source", "campaign_medium", "campaign_name", "click_id")
ARTICLE = tuple(f"article_{name}" for name in ("id", "title", "category", "author", "published_at", "access"))
ACTION = ("widget", "variant", "name", "items", "item", "properties")
RAW_COLUMNS = (
    *(*IDS, "type", "time", "url", "referrer", "reader_status", *CAMPAIGN, *ARTICLE, *NUMBERS, *ACTION),
    *("user_agent", "ip", "device", "country", "city"),
)
"""`time` is a timestamp. A reader may add the `key`, if it knows better what tells its events apart."""

_PAGE = (*Verdict._fields, "site", "url", "page", "page_type", "section", *ARTICLE, *CAMPAIGN)
_PLAIN_IDS = rf'^\["[\w.-]+"(, ?"[\w.-]+"){{0,{MAX_ITEMS - 1}}}\]$'
_STATUSES = ("anonymous", "registered", "subscriber")
_CACHED = 1 << 16


class Admitter:
    def __init__(self, settings: Settings, hosts: Sequence[str] | None) -> None:
        self._settings = settings
        self._admission = Admission(settings, hosts)
        self._referrals = Referrals(settings.referrals)
        self._page = lru_cache(_CACHED)(self._describe_page)
        self._referral = lru_cache(_CACHED)(self._describe_referral)

    def records(self, raw: pa.Table, *, wire: bool) -> pa.Table:
        """Admitted and rejected alike, without the columns that are null throughout."""
        raw = _without_null_columns(raw)
        records, by_limits = checked(raw, wire=wire)
        article = {name: column(raw, name) for name in ARTICLE} | {"article_published_at": self._dates(raw)}
        records |= per_distinct(self._page, [column(raw, "url"), *article.values()], _PAGE)
        by_page = Verdict(*map(records.pop, Verdict._fields))
        records |= self._action_columns(raw, records)
        by_action = Verdict(*map(records.pop, Verdict._fields))
        records |= self._referral_columns(raw, records) | self._client_columns(raw)
        bots = first_label(len(raw), [("bot", pc.equal(records["device"], "bot"))])
        records |= first_verdict([by_limits, by_page, Verdict(bots, pa.nulls(len(raw))), by_action])._asdict()
        records["key"] = column(raw, "key", pa.int64()) if "key" in raw.column_names else _keys(raw, records)
        records["article_published_at"] = records["article_published_at"].cast(pa.int64()).cast(TIME)
        records["reader_status"] = _choice(column(raw, "reader_status"), *_STATUSES)
        return _without_null_columns(pa.table(records))

    def _admit(self, **fields: object) -> Record:
        event = {"id": "-", "type": "pageview", "time": 0, "visit_id": "-"} | fields
        return self._admission.admit(msgspec.json.encode(event), Client(), 0)

    def _describe_page(self, url: str | None, *article: str | None) -> tuple[str | None, ...]:
        fields = {name.removeprefix("article_"): value for name, value in zip(ARTICLE, article, strict=True)}
        record = self._admit(url=url, article=fields if any(article) else None)
        return tuple(value if value is None else str(value) for value in attrgetter(*_PAGE)(record))

    def _dates(self, raw: pa.Table) -> pa.Array:
        """As ISO text. What is that already stays as it is, for core to read in the site's zone."""
        name, imports = "article_published_at", self._settings.imports
        written = column(raw, name)
        typed = name in raw.column_names and raw[name].type != pa.string()
        if not typed and not pc.match_substring_regex(written, r"^\d{4}-\d\d-").false_count:
            return written
        try:
            times = to_times(raw[name].combine_chunks(), name, imports.time_zone or "UTC", imports.date_order)
        except UnclearDateOrder as unclear:
            raise unclear.with_option() from None
        return pc.binary_join_element_wise(times.cast(pa.string()), "Z", "")

    def _referral_columns(self, raw: pa.Table, records: dict[str, pa.Array]) -> dict[str, pa.Array]:
        """An event's own campaign wins over the one in its URL."""
        own = [column(raw, name) for name in CAMPAIGN]
        has_own = reduce(pc.or_, (values.is_valid() for values in own))
        campaign = (
            pc.if_else(has_own, values, records[name]) for name, values in zip(CAMPAIGN, own, strict=True)
        )
        # Most queries are unique, and none is kept.
        referrers = map_distinct(lambda referrer: referrer.partition("?")[0], column(raw, "referrer"))
        names = ("referrer", *CAMPAIGN, "channel", "source")
        return per_distinct(self._referral, [records["site"], referrers, *campaign], names)

    def _describe_referral(
        self, site: str | None, referrer: str | None, *tags: str | None
    ) -> tuple[str | None, ...]:
        source, medium, name, click_id = (tag and tag[:MAX_LABEL] for tag in tags)
        click_id = click_id if click_id in CLICK_IDS else None
        campaign = Campaign(source, medium, None, click_id) if source or medium or click_id else None
        referrer = clean_referrer(referrer)
        return (
            referrer,
            source,
            medium,
            name,
            click_id,
            *self._referrals.classify(site or "", referrer, campaign),
        )

    def _client_columns(self, raw: pa.Table) -> dict[str, pa.Array]:
        by_agent = map_distinct(classify_agent, column(raw, "user_agent"))
        given = _choice(column(raw, "device"), *get_args(Device))
        bots = where(pc.equal(by_agent, "bot"), by_agent)
        place = {
            name: pc.utf8_slice_codeunits(column(raw, name), 0, MAX_LABEL) for name in ("country", "city")
        }
        database = self._settings.collector.geo_database
        if database and "ip" in raw.column_names:
            from newstrail_core.geo import GeoDatabase

            addresses = where(place["country"].is_null(), column(raw, "ip")).fill_null("")
            found = per_distinct(GeoDatabase(database).locate, [addresses], list(place))
            place = {name: pc.coalesce(values, found[name]) for name, values in place.items()}
        return place | {"device": pc.coalesce(bots, given, by_agent)}

    def _action_columns(self, raw: pa.Table, records: dict[str, pa.Array]) -> dict[str, pa.Array]:
        """What events other than page views carry."""
        is_action = pc.not_equal(records["type"], "pageview")
        given = {name: where(is_action, column(raw, name)) for name in ACTION}
        # Nearly every list is unique, and core changes nothing in a list of plain ids.
        plain = pc.match_substring_regex(given["items"], _PLAIN_IDS)
        asked = given | {"items": pc.if_else(plain, '["-"]', given["items"])}
        names = (*Verdict._fields, *ACTION)
        actions = per_distinct(
            self._describe_action, [records["site"], records["type"], *asked.values()], names
        )
        actions["items"] = pc.if_else(plain, pc.replace_substring(given["items"], " ", ""), actions["items"])
        return actions

    def _describe_action(
        self, site: str | None, kind: str | None, *action: str | None
    ) -> tuple[str | None, ...]:
        fields: dict[str, object] = dict(zip(ACTION, action, strict=True))
        fields["items"], fields["properties"] = (_from_json(fields[name]) for name in ("items", "properties"))
        return attrgetter(*Verdict._fields, *ACTION)(self._admit(type=kind, url=f"https://{site}/", **fields))


def _from_json(text: Any) -> object:
    """Text that is no JSON stays as it is, for core to reject."""
    try:
        return text and msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return text


def _choice(values: pa.Array, *choices: str) -> pa.Array:
    return map_distinct(lambda value: value.lower() if value.lower() in choices else None, values)


def _keys(raw: pa.Table, records: dict[str, pa.Array]) -> pa.Array:
    """The same for an event in any file format. One id with other content is another event."""
    given = (
        column(raw, name) for name in (*IDS, "url", "referrer", "user_agent", "article_id", "name", "item")
    )
    return row_keys(records["type"], records["time"].cast(pa.int64()), records.get("engaged_ms", ""), *given)


def _without_null_columns(table: pa.Table) -> pa.Table:
    return table.select([name for name in table.column_names if table[name].null_count < len(table)])
