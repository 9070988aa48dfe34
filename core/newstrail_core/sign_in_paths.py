"""Paths that sign a reader in, reset a password or confirm an address, and the tokens in them.

A token looks like an article's id or hash, so only its place in the path tells them apart.
"""

import re

TOKEN_MARK = "[token]"

_ACTIONS = (
    "passwor[dt]s?|kennwort|contrasena|passe|sifre|reset|recover|recovery|forgot|verify|verification|confirm"
    "|confirmation|validate|activate|activation|log-?in|sign-?in|magic-?link|magic|o?auth2?|authenticate|sso"
    "|token|otp|invite|invitations?|unsubscribe|opt-?(in|out)|bestaetigen|aktivieren|abmelden|anmelden"
    "|connexion|dogrula|giris"
)
_ACCOUNTS = (
    "(my)?accounts?|users?|members?|e?-?mail|newsletters?|subscriptions?|api|konto|compte|cuenta|hesap"
)
_FILLERS = (
    f"{_ACCOUNTS}|my|your|link|new|set|change|lost|accept|callback|done|sent|success|complete|wp"
    "|vergessen|zuruecksetzen|mot|de|oublie|sifirla"
)
_ACTION = re.compile(_ACTIONS)
# A segment made of those words alone: verify, reset-password, confirmEmail, activate.php
_STEP = re.compile(rf"(?:(?>{_ACTIONS}|{_FILLERS})[-_]?){{1,4}}(?:\.\w{{2,5}})?|{_ACTIONS}|{_FILLERS}")
_ACCOUNT = re.compile(_ACCOUNTS)
# These also name desks and subjects, as in /verify/vaccines or /magic/playoffs.
_ALSO_A_SUBJECT = re.compile("verify|verification|reset|recovery|token|magic|passwords|confirmation")
_EDITORIAL = re.compile(r"articles?|story|stories|news|sports?|tags?|topics?|category|(19|20)\d\d")
_HEADLINE = re.compile(r"(?:[a-z\d]{1,20}[-_])*?(?:[a-z]{1,20}[-_]){2}[a-z]{2,20}(?:[-_.].*)?")
_PLAIN_NAME = re.compile(r"[a-z]{1,15}([-_.][a-z]{1,15})*|\d{1,4}")


def is_sign_in_path(path: str) -> bool:
    """Whether the path is a step of signing in, so that nothing in its query names an article."""
    return without_tokens(f"{path.rstrip('/')}/0a1b2c3d4e").endswith(TOKEN_MARK)


def has_sign_in_step(path: str) -> bool:
    """Whether `without_tokens` might mark anything in this path, or in one that begins with it."""
    return _first_step(path.split("/")) is not None


def without_tokens(path: str) -> str:
    """Marks what follows a step of signing in, unless a headline shows that the path is an article's."""
    segments = path.split("/")
    start = _first_step(segments)
    if start is None:
        return path
    step, before = segments[start].lower(), segments[start - 1].lower()
    doubtful = _ALSO_A_SUBJECT.fullmatch(step) and not _ACCOUNT.fullmatch(before)
    if doubtful and any(_EDITORIAL.fullmatch(segment) for segment in segments[:start]):
        return path
    for place, segment in enumerate(segments[start + 1 :], start + 1):
        if not segment or segment.startswith("[") or _STEP.fullmatch(segment.lower()):
            continue
        if _HEADLINE.fullmatch(segment) and not _ACCOUNT.fullmatch(before):
            break
        if not (doubtful and _PLAIN_NAME.fullmatch(segment)):
            segments[place] = TOKEN_MARK
    return "/".join(segments)


def is_sign_in_step(name: str) -> bool:
    """Whether a segment, or the value of a parameter such as `action`, names such a step."""
    name = name.lower()
    return bool(_STEP.fullmatch(name) and _ACTION.search(name))


def _first_step(segments: list[str]) -> int | None:
    return next((place for place, segment in enumerate(segments) if is_sign_in_step(segment)), None)
