"""Request logs with named fields: CloudFront's, Cloudflare's Logpush, and nginx's as JSON."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from newstrail_core.errors import UserError
from newstrail_importers.events.arrays import column, first_label, joined, map_distinct, with_columns
from newstrail_importers.events.import_state import Reading
from newstrail_importers.events.page_requests import passed_on, raw_events, request_labels, target_labels
from newstrail_importers.sources import Naming
from newstrail_importers.tables import read_batches
from newstrail_importers.tables.cell_text import where
from newstrail_importers.tables.delimited import Layout, delimited_batches
from newstrail_importers.tables.input_files import read_head

FIELDS_LINE = re.compile(rb"^#Fields:([^\n]*)\n?", re.MULTILINE)
NAMING = Naming(
    {
        "date": (),
        "time": ("EdgeStartTimestamp", "EdgeEndTimestamp", "time_iso8601", "time_local", "msec", "timestamp"),
        "ip": ("c-ip", "ClientIP", "remote_addr"),
        "forwarded_for": ("x-forwarded-for", "http_x_forwarded_for"),
        "host": ("x-host-header", "ClientRequestHost", "http_host", "server_name"),
        "method": ("cs-method", "ClientRequestMethod", "request_method"),
        "target": ("cs-uri-stem", "ClientRequestURI", "ClientRequestPath", "request_uri"),
        "query": ("cs-uri-query",),
        "status": ("sc-status", "EdgeResponseStatus"),
        "referrer": ("cs(Referer)", "ClientRequestReferer", "http_referer", "http_referrer"),
        "user_agent": ("cs(User-Agent)", "ClientRequestUserAgent", "http_user_agent"),
        "content_type": ("sc-content-type", "EdgeResponseContentType"),
        "country": ("c-country", "ClientCountry"),
        "city": ("ClientCity",),
        "reply": ("x-edge-request-id", "RayID", "request_id"),
    },
    {},
)
CLOUDFRONT_TARGET = "cs-uri-stem"
TELLTALES = {CLOUDFRONT_TARGET, "ClientRequestURI", "ClientRequestPath", "request_uri"}


def read_structured_log(path: Path, reading: Reading) -> Iterator[pa.Table]:
    for batch in filter(len, _batches(path, reading)):
        requests = NAMING.renamed(batch)
        if missing := {"time", "target", "status"}.difference(requests.column_names):
            raise UserError(f"The log {path} records no {min(missing)}: add that field to its format.")
        if CLOUDFRONT_TARGET in batch.column_names:
            requests = _from_cloudfront(requests)
        if reading.host is None and "host" not in requests.column_names:
            raise UserError(f"The log {path} records no host: name the site with --site.")
        yield raw_events(_page_requests(requests, path, reading), reading)


def _batches(path: Path, reading: Reading) -> Iterator[pa.Table]:
    if not (fields := FIELDS_LINE.search(read_head(path))):
        return read_batches(path, NAMING.columns, reading.on_broken(path))

    def reject(problem: str, text: str) -> None:
        if not text.startswith("#"):  # the headers of files that were joined
            reading.reject(path, problem, text)

    layout = Layout("\t", fields[1].decode(errors="replace").split(), fields.end(), quoted=False)
    return delimited_batches(path, layout, NAMING.columns, reject)


def _from_cloudfront(requests: pa.Table) -> pa.Table:
    """CloudFront splits the time and the target in two, and percent-encodes each field once more."""
    query = column(requests, "query")
    query = pc.binary_join_element_wise("?", where(pc.not_equal(query, "-"), query), "")
    time = requests["time"]
    return with_columns(
        requests,
        time=joined(requests["date"], "T", time, "Z") if "date" in requests.column_names else time,
        target=pc.replace_substring(joined(requests["target"], query), "%25", "%"),
        referrer=pc.replace_substring(column(requests, "referrer"), "%25", "%"),
        user_agent=map_distinct(lambda agent: unquote(unquote(agent)), column(requests, "user_agent")),
    )


def _page_requests(requests: pa.Table, path: Path, reading: Reading) -> pa.Table:
    targets, statuses = column(requests, "target"), column(requests, "status")
    other_content = pc.invert(
        pc.match_substring_regex(column(requests, "content_type"), "html|^-?$|^(empty|unknown)$")
    )
    by_target = pc.coalesce(target_labels(targets), first_label(len(requests), [("assets", other_content)]))
    labels = request_labels(column(requests, "method"), statuses, by_target)
    times = reading.times(requests["time"], "time")
    whole = pc.and_(times.is_valid(), pc.and_(targets.is_valid(), statuses.is_valid()))
    for row in requests.select(["time", "target", "status"]).filter(pc.invert(whole)).to_pylist():
        reading.reject(path, "a request without its time, path or status", str(row))
    countries = pc.utf8_upper(column(requests, "country"))
    known = pc.and_not(pc.match_substring_regex(countries, "^[A-Z]{2}$"), pc.equal(countries, "XX"))
    requests = with_columns(requests, label=labels, time=times, country=where(known, countries)).filter(whole)
    reading.skip(requests["label"])
    return requests.filter(passed_on(requests["label"]))
