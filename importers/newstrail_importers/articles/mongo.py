"""Articles in a MongoDB collection."""

from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa
import pymongo
from bson import json_util
from pymongo.collection import Collection
from pymongo.errors import PyMongoError

from newstrail_core.errors import UserError
from newstrail_importers.articles.article_batch import BATCH_ARTICLES, Batch
from newstrail_importers.articles.json_articles import records_batch
from newstrail_importers.sources import Naming, shown
from newstrail_importers.tables.column_matching import plain_name

KIND = "MongoDB collection"
CHANGE_FIELDS = (
    "updatedat",
    "modifiedat",
    "lastmodified",
    "modifieddate",
    "datemodified",
    "updated",
    "modified",
)


def read_mongo(uri: str, naming: Naming, cursor: str | None) -> Iterator[Batch]:
    """With a field that says when a document changed, only those since `cursor` are read; otherwise all."""
    try:
        with _connect(uri) as client:
            yield from _read(_collection(client, uri), naming, cursor)
    except PyMongoError as error:
        cause = str(error).partition(" (configured")[0].partition(", full error")[0].rstrip(".")
        raise UserError(f"{shown(uri)} cannot be read ({cause}): check the address and the login.") from None


def _connect(uri: str) -> pymongo.MongoClient[dict[str, Any]]:
    own_timeout = "serverselectiontimeoutms" in uri.lower()
    options: dict[str, Any] = {} if own_timeout else {"serverSelectionTimeoutMS": 10_000}
    try:
        return pymongo.MongoClient(uri, tz_aware=True, datetime_conversion="DATETIME_CLAMP", **options)
    except ValueError:  # its message may quote a part of the password
        raise UserError(f"{shown(uri)} is malformed: check the port, and percent-encode the login.") from None


def _collection(client: pymongo.MongoClient[dict[str, Any]], uri: str) -> Collection[dict[str, Any]]:
    database, _, name = urlsplit(shown(uri)).path.strip("/").partition(".")
    names = (
        sorted(client[database].list_collection_names(authorizedCollections=True, nameOnly=True))
        if database
        else []
    )
    name = name or (names[0] if len(names) == 1 else "articles")
    if name not in names:
        choice = f", one of {', '.join(names[:10])}" if names else ""
        raise UserError(f"{shown(uri)} names no collection: end it with /DATABASE.COLLECTION{choice}.")
    return client[database][name]


def _read(collection: Collection[dict[str, Any]], naming: Naming, cursor: str | None) -> Iterator[Batch]:
    newest = collection.find_one(sort=[("_id", -1)]) or {}
    field = naming.own.get("updated_at") or next(
        (key for key in newest if plain_name(key) in CHANGE_FIELDS), None
    )
    # Taken before reading, so that what changes meanwhile is read again next time.
    latest = field and next(
        collection.aggregate([{"$group": {"_id": None, "at": {"$max": f"${field}"}}}]), {}
    ).get("at")
    since_field, since = json_util.loads(cursor) if cursor else (None, None)
    # Documents with no time of change, or one of another type, cannot be ruled out.
    query = {field: {"$not": {"$lt": since}}} if field and field == since_field else {}
    documents = collection.find(query, batch_size=1000).sort("_id")
    found: set[str] = set()
    while batch := list(islice(documents, BATCH_ARTICLES)):
        for document in batch:
            if "id" in document:  # the reader would take the two for one
                del document["id" if naming.own.get("article_id") == "_id" else "_id"]
        read = records_batch(KIND, batch, naming)
        found.update(read.articles.column_names)
        yield read
    if found and not query:
        naming.check_own(collection.full_name, {*found, "updated_at"})
    if latest and _is_ordered(latest):
        yield Batch(KIND, pa.table({}), cursor=json_util.dumps([field, latest]))


def _is_ordered(moment: object) -> bool:
    """Text sorts by time only if the year comes first."""
    return not isinstance(moment, str) or moment[:4].isdigit()
