"""Paths that sign a reader in, reset a password or confirm an address, and the tokens in them.

A token looks like an article's id or hash, so only its place in the path tells them apart.
"""

import re

TOKEN_MARK = "[token]"

_ACTIONS = (
    "passwor[dt]s?|kennwort|contrasena|passe|sifre|reset|recover|recovery|forgot|verify|verification|confirm"
    "|confirmation|validate|activate|activation|log-?in|sign-?in|magic-?link|magic|o?auth2?|authenticate|sso"
    "|token|otp|invite|invitations?|unsubscribe|opt-?(in|out)|bestaetigen|aktivieren|abmelden|anmelden"
    "|connexion|dogrula|giris|manage|preferences"
)
_ACCOUNTS = (
    "(my)?accounts?|users?|members?|e?-?mail|newsletters?|subscri(be|ptions?)|api|konto|compte|cuenta|hesap"
)
_FILLERS = (
    f"{_ACCOUNTS}|my|your|link|new|set|change|lost|accept|callback|done|sent|success|complete|wp"
    "|vergessen|zuruecksetzen|mot|de|oublie|sifirla"
)
_ACTION = re.compile(_ACTIONS)
# A segment made of those words alone: verify, reset-password, confirmEmail, activate.php
_STEP = re.compile(rf"(?:(?>{_ACTIONS}|{_FILLERS})[-_]?){{1,4}}(?:\.\w{{2,5}})?|{_ACTIONS}|{_FILLERS}")
_ACCOUNT = re.compile(_ACCOUNTS)
_OWN_PAGES = re.compile("(my-?)?accounts?|konto|compte|cuenta|hesap")
# These also name desks and subjects, as in /verify/vaccines or /magic/playoffs.
_ALSO_A_SUBJECT = re.compile("verify|verification|reset|recovery|token|magic|passwords|confirmation|manage")
_EDITORIAL = re.compile(r"articles?|story|stories|news|sports?|tags?|topics?|category|(19|20)\d\d")
_PLAIN_NAME = re.compile(r"[a-z]{1,15}([-_.][a-z]{1,15})*|\d{1,4}")
_HEADLINE_WORD = re.compile(r"(?<![^-_])(?![a-f]{4})[a-z]{2,15}(?![^-_.])")  # and no group of a UUID


def is_sign_in_path(path: str) -> bool:
    """Whether the path is a step of signing in or an account's page, so that no id in it is an article's."""
    return _sign_in_start(path.split("/")) is not None


def has_sign_in_step(path: str) -> bool:
    """Whether this path, or one that begins with it, might be such a path."""
    return _first_step(path.split("/")) is not None


def without_tokens(path: str) -> str:
    """Marks what follows a step of signing in. Of an account's other pages, plain names stay."""
    segments = path.split("/")
    start = _sign_in_start(segments)
    if start is None:
        return path
    after_step = False
    for place, segment in enumerate(segments[start:], start):
        is_word = _STEP.fullmatch(segment.lower()) and not segment.isupper()
        is_name = not after_step and (place == start or _PLAIN_NAME.fullmatch(segment))
        if segment and not segment.startswith("[") and not is_word and not is_name:
            segments[place] = TOKEN_MARK
        after_step |= is_sign_in_step(segment)
    return "/".join(segments)


def is_sign_in_step(name: str) -> bool:
    """Whether a segment, or the value of a parameter such as `action`, names such a step."""
    name = name.lower()
    return bool(_STEP.fullmatch(name) and _ACTION.search(name))


def _first_step(segments: list[str]) -> int | None:
    for place, segment in enumerate(segments):
        if is_sign_in_step(segment) or (place == 1 and _OWN_PAGES.fullmatch(segment.lower())):
            return place
    return None


def _sign_in_start(segments: list[str]) -> int | None:
    """The place of the first step, unless the rest of the path shows that it is a subject of the news."""
    start = _first_step(segments)
    if start is None:
        return None
    step, after = segments[start].lower(), list(filter(None, segments[start + 1 :]))
    folders = [name.lower() for name in segments[1:start] if len(name) > 2]  # but for a language
    of_account = _OWN_PAGES.fullmatch(step) or (folders and _ACCOUNT.fullmatch(folders[-1]))
    return start if of_account or not _is_editorial(folders, step, after) else None


def _is_editorial(folders: list[str], step: str, after: list[str]) -> bool:
    """A headline, an article's number or a subject follows. The less certain the step, the less it takes."""
    doubtful = bool(_ALSO_A_SUBJECT.fullmatch(step))
    words = max((len(_HEADLINE_WORD.findall(segment)) for segment in after), default=0)
    if words >= (3 if folders or doubtful else 5):
        return True
    if folders and step.isalpha() and "/".join(after).isdigit():
        return True
    subjects = after and all(_PLAIN_NAME.fullmatch(name) and not _STEP.fullmatch(name) for name in after)
    return doubtful and bool(subjects or any(map(_EDITORIAL.fullmatch, folders)))
