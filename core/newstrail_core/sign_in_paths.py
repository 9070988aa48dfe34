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
_ALSO_A_SUBJECT = re.compile("verify|verification|reset|recovery|token|magic|passwords|confirmation")
_EDITORIAL = re.compile(r"articles?|story|stories|news|sports?|tags?|topics?|category|(19|20)\d\d")
_PLAIN_NAME = re.compile(r"[a-z]{1,15}([-_.][a-z]{1,15})*|\d{1,4}")
_HEADLINE_WORD = re.compile(r"(?<![^-_])(?![a-f]{4})[a-z]{2,15}(?![^-_.])")  # and no group of a UUID


def is_sign_in_path(path: str) -> bool:
    """Whether the path is a step of signing in or an account's page, so that no id in it is an article's."""
    return without_tokens(f"{path.rstrip('/')}/0a1b2c3d4e").endswith(TOKEN_MARK)


def has_sign_in_step(path: str) -> bool:
    """Whether `without_tokens` might mark anything in this path, or in one that begins with it."""
    return _first_step(path.split("/")) is not None


def without_tokens(path: str) -> str:
    """Marks what follows a step of signing in, unless the rest shows that the path is an article's."""
    segments = path.split("/")
    start = _first_step(segments)
    if start is None:
        return path
    step, after = segments[start].lower(), segments[start + 1 :]
    folders = [name.lower() for name in segments[1:start] if len(name) > 2]  # but for a language
    of_account = _OWN_PAGES.fullmatch(step) or (folders and _ACCOUNT.fullmatch(folders[-1]))
    doubtful = bool(_ALSO_A_SUBJECT.fullmatch(step) or _OWN_PAGES.fullmatch(step))
    if not of_account and _is_editorial(folders, step, after):
        return path
    for place, segment in enumerate(after, start + 1):
        is_step = _STEP.fullmatch(segment.lower()) and not segment.isupper()
        doubtful &= not (of_account and is_sign_in_step(segments[place - 1]))
        if (
            segment
            and segment[0] != "["
            and not is_step
            and not (doubtful and _PLAIN_NAME.fullmatch(segment))
        ):
            segments[place] = TOKEN_MARK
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


def _is_editorial(folders: list[str], step: str, after: list[str]) -> bool:
    """A headline or an article's number follows. The less certain the step is, the less it takes."""
    doubtful = bool(_ALSO_A_SUBJECT.fullmatch(step))
    words = max((len(_HEADLINE_WORD.findall(segment)) for segment in after), default=0)
    if words >= (3 if folders or doubtful else 5):
        return True
    has_number = step.isalpha() and "/".join(after).rstrip("/").isdigit()
    return bool(folders) and (has_number or (doubtful and any(map(_EDITORIAL.fullmatch, folders))))
