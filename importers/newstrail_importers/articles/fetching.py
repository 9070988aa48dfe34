"""Fetches from the address that the user named, within limits."""

from collections.abc import Iterator
from typing import NamedTuple

import httpx2

from newstrail_core.errors import UserError
from newstrail_importers.sources import shown

MAX_REPLY_BYTES = 64 << 20


class Reply(NamedTuple):
    response: httpx2.Response
    content: bytes


def fetch(client: httpx2.Client, url: httpx2.URL, *, may_end: bool = False) -> Reply:
    """`may_end` lets through the answers that servers give past their last page."""
    try:
        with client.stream("GET", url) as response:
            if not (response.is_success or (may_end and response.status_code in (400, 404, 410))):
                raise UserError(
                    f"{shown(url)} answered {response.status_code}: check the address and the login."
                )
            return Reply(response, b"".join(_limited(response)))
    except httpx2.HTTPError as error:
        raise UserError(f"{shown(url)} cannot be reached ({error}): check the address.") from None


def _limited(response: httpx2.Response) -> Iterator[bytes]:
    size = 0
    for chunk in response.iter_bytes():
        if (size := size + len(chunk)) > MAX_REPLY_BYTES:
            raise UserError(
                f"{shown(response.url)} sends over {MAX_REPLY_BYTES >> 20} MB: name a paged source."
            )
        yield chunk


def on_same_host(link: str, origin: httpx2.URL) -> httpx2.URL | None:
    """A link in a reply is followed only to the host that the user named, and with their login."""
    try:
        url = origin.join(link)
    except httpx2.InvalidURL:
        return None
    return (
        url.copy_with(userinfo=origin.userinfo)
        if (url.scheme, url.netloc) == (origin.scheme, origin.netloc)
        else None
    )
