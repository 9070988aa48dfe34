"""What counts as personal, and so is never stored: e-mail addresses, sign-in tokens and IP addresses.

Each is replaced by a mark, so that the rest of a path or a sentence still tells what it was.
Cleaning twice gives the same as cleaning once.
"""

import binascii
import html
import re
import unicodedata
from base64 import urlsafe_b64decode
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import unquote

from newstrail_core.sign_in_paths import TOKEN_MARK, is_sign_in_path, without_tokens

EMAIL_MARK = "[email]"
IP_MARK = "[ip]"
IP_HOST = "ip-address.invalid"
"""Stands for a host that is an IP address. No real name ends in `.invalid`."""
MAX_ENCODINGS = 5
"""Each redirect of a mailing tool may encode a link once more. Chains of three are seen."""

# A word is what lies between the separators of a URL or a sentence.
_WORD = re.compile(
    r"""(?:&#?\w{1,8};|\ ?[(\[]at[)\]]\ ?|[(\[]dot[)\]]|[^\s/?&=,;:<>"()\[\]|])++(?:=+(?![^/&]))?"""
)
# Images for dense screens are named like logo@2x.png.
_EMAIL = re.compile(r"\w[+'-]?(@| ?[(\[]at[)\]] ?)(?!\dx\.)[\w.-]{1,253}(\.|[(\[]dot[)\]])[^\W\d_]{2}")
_BASE64 = re.compile(r"[A-Za-z\d+_-]{11,}", re.ASCII)
_HEX = re.compile(r"(?:[\da-fA-F]{2}){8,}", re.ASCII)
_WEB_TOKEN = re.compile(r"eyJ[\w-]{8,}\.[\w-]{8}")
# Text with none of these signs is passed at once. The search is fast because it begins with one class.
_SIGN = re.compile(
    r"""[@＠%\\/&(\[A-Z4.:] (?:
        (?<=[@＠%\\/])                # an at sign, an escape or a link
      | (?<=&)[\#a-z] | (?<=[(\[])at  # an entity, or (at)
      | (?<=[\w+-][A-Z])[\w+-]{4}     # Base64, where an at sign always gives a capital
      | (?<=4)0[\da-fA-F]{8}          # hexadecimal, where it is 40
      | (?<=\d\.)\d+\.\d | (?<=:)[\da-fA-F]*:  # an IP address
    )""",
    re.VERBOSE,
)
_LINK = re.compile(r"(?<![\w./@%:-])(?:[a-zA-Z][\w+-]{1,20}://|[\w.-]*\.\w+(?::\d+)?/|/(?=\w))[^\s\"<>]*")
_LINK_PARTS = re.compile(r"([\w+-]+://)?(?:[^/?#]*@)?(\[[^/?#\]]*\]|[^/?#:]*)([^/?#]*)([^?#]*)\??([^#]*)(.*)")
_SECRET_NAME = re.compile(r"(?i)(token|passw(or)?d|secret|api.?key|authorization|(\b|_)(otp|jwt|pwd))$")
_OCTET = r"(25[0-5]|2[0-4]\d|[01]?\d?\d)"
# Providers and tunnels also name hosts after addresses: 192-0-2-1.dsl.example
_IP_IN_HOST = re.compile(rf"(?<!\d)({_OCTET}[.-]){{3}}{_OCTET}(?!\d)|:|^\d+$")
_IP_IN_TEXT = re.compile(rf"(?<![\w./-])({_OCTET}\.){{3}}{_OCTET}(?![\w/-]|\.\w|:\d+/)")
_IP_IN_ID = re.compile(rf"(?<![^\W_])(?<!\.)({_OCTET}\.){{3}}{_OCTET}(?![\d.])")
_LOOPBACK = ("127.0.0.1", "::1", "[::1]")


def clean_text(text: str, site_host: str | None = None) -> str:
    """Any text, such as a label, a URL or a page, with marks in place of what is personal."""
    return _IP_IN_TEXT.sub(IP_MARK, clean_prose(text, site_host)) if _SIGN.search(text) else text


def clean_prose(text: str, site_host: str | None = None) -> str:
    """The same for a title, in which a number like 1.1.1.1 or 17.4.1.2 is the subject."""
    if not _SIGN.search(text):
        return text
    if "/" in text:
        text = _LINK.sub(lambda link: _clean_link(link[0], site_host), text)
    return IP_MARK if is_ip_address(text) else mask_words(text)


def mask_words(text: str) -> str:
    """Marks each word that is an e-mail address, however it is encoded, or a JSON Web Token."""
    return _WORD.sub(lambda word: _mark(word[0]) or word[0], text) if _SIGN.search(text) else text


def clean_path(path: str) -> str:
    """A URL's path without e-mail addresses and tokens. Ids and hashes in articles' paths stay."""
    return without_tokens(mask_words(path) if _SIGN.search(path.replace("/", " ")) else path)


def is_ip_address(text: str) -> bool:
    """Whether the whole text is one address."""
    if text.count(".") < 3 and text.count(":") < 2:
        return False
    try:
        ip_address(text)
    except ValueError:
        return False
    return True


def holds_ip_address(id_: str) -> bool:
    """Whether an id is an address, or is made of one and something else, as in 192.0.2.1-1715508000."""
    return is_ip_address(id_) or bool(_IP_IN_ID.search(id_))


def is_personal_host(host: str, site_host: str | None = None) -> bool:
    """An IP address, or a name made of one, unless it is the loopback address or the site's own."""
    return host != site_host and host not in _LOOPBACK and bool(_IP_IN_HOST.search(host))


def is_secret_name(name: str) -> bool:
    """Whether a parameter or property of this name holds a credential."""
    return bool(_SECRET_NAME.search(name))


def _clean_link(link: str, site_host: str | None) -> str:
    parts = _LINK_PARTS.match(link)
    scheme, host, port, path, query, fragment = parts.groups("") if parts else ("",) * 6
    if is_personal_host(host, site_host):
        return f"{scheme}{IP_HOST}/"
    signs_in = is_sign_in_path(path)
    kept = [pair for pair in query.split("&") if pair and not _is_personal_pair(pair, signs_in=signs_in)]
    query = f"?{'&'.join(kept)}" if kept or (link.endswith("?") and not query) else ""
    anchor = fragment if re.fullmatch(r"#[\w-]*", fragment) and not signs_in else ""
    return f"{scheme}{host}{port}{clean_path(path)}{query}{anchor}"


def _is_personal_pair(pair: str, *, signs_in: bool) -> bool:
    name, _, value = pair.partition("=")
    if signs_in and not name.endswith(("_source", "_medium", "_campaign")):
        return True
    # A value may be a whole link, to go on to after signing in. Its own query is not looked into.
    plain = _decoded(value)
    is_link = "/" in plain and ("?" in plain or clean_text(plain) != plain)
    return is_secret_name(name) or is_link or is_ip_address(plain) or mask_words(value) != value


def _mark(word: str) -> str | None:
    if not _SIGN.search(word):
        return None
    plain = _decoded(word)
    if _WEB_TOKEN.search(plain) or without_tokens(plain) != plain:  # a redirect holds a whole encoded link
        return TOKEN_MARK
    return EMAIL_MARK if any(map(_EMAIL.search, (plain, *_deciphered(plain)))) else None


def _decoded(text: str) -> str:
    """Without the escapes of URLs, HTML and JSON, and with a plain at sign for a wide one."""
    for _ in range(MAX_ENCODINGS):
        before, text = text, html.unescape(unquote(text))
        if text == before:
            break
    return unicodedata.normalize("NFKC", text).replace("\\u0040", "@")


def _deciphered(word: str) -> Iterator[str]:
    """The readable texts that the word holds in Base64 or hexadecimal. Random ids give none."""
    codes = [bytes.fromhex(run) for run in _HEX.findall(word)]
    for run in _BASE64.findall(word):
        for code in {run, *re.split("[-_]", run)}:
            with suppress(binascii.Error):
                codes.append(urlsafe_b64decode(f"{code}=="))
    texts = (code.decode() for code in codes if code.isascii())
    return (unquote(text) for text in texts if text.isprintable())
