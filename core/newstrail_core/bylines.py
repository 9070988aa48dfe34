"""Splits a byline into its authors."""

import re
from collections.abc import Iterable

AUTHOR_SEPARATOR = "; "
MAX_BYLINE = 1000
"""Room for some fifty names. What follows is a biography, or a body in the wrong column."""

_ADDRESS = re.compile(r"(mailto:)?[\w.+-]{1,64}@[\w-]+(\.[\w-]+)+|https?://\S+")
_EMPTY_BRACKETS = re.compile(r"\(\s*\)|<\s*>")
_LEAD_IN = re.compile(r"^((written |posted |story )?by:?|(von|par|por|door|yazan|text):) +", re.IGNORECASE)
_FOREIGN_LEAD_IN = re.compile(r"^(Von|Par|Por|Door) +(?=\S+ \S)")
"""Only before a whole name, since Von and Par are also first names."""
_ROLE = re.compile(
    r", *((senior|chief|deputy|staff|special|contributing|associate|managing|executive|political|politics"
    r"|business|economics|sports?|science|health|technology|education|foreign|local|news|bbc) +)*"
    r"(editor|correspondent|reporter|writer|columnist|contributor)s?(?= *(,|$| and ))",
    re.IGNORECASE,
)
_BETWEEN_NAMES = re.compile(r",? +(?:and|&|und|et|ve|och|og|en|y|e|/) +|, *(?![JS]r\b|II+\b| )")
_AGENCIES = {"aa", "aap", "afp", "agencies", "ansa", "ap", "bloomberg", "dpa", "efe", "pa", "reuters"}


def join_authors(bylines: Iterable[str]) -> str | None:
    """The one spelling of an article's authors: each name once, in order, with semicolons between."""
    names = (name for byline in bylines for name in split_byline(byline))
    return AUTHOR_SEPARATOR.join(dict.fromkeys(names)) or None


def split_byline(byline: str) -> list[str]:
    """The names in `By Jo Writer and Sam Other`, without job titles or e-mail addresses."""
    text = _EMPTY_BRACKETS.sub("", _ADDRESS.sub("", byline[:MAX_BYLINE]))
    credits = (" ".join(credit.split()).strip(" ,") for credit in re.split(r"[;|\n]", text))
    return [name for credit in credits if credit for name in _names(credit) if name]


def _names(credit: str) -> list[str]:
    """It is split only where every part is a whole name: `Writer, Jo` and `Arts and Life desk` are one."""
    if credit.startswith("(") and credit.endswith(")"):  # RSS writes `address (name)`
        credit = credit[1:-1].strip()
    credit = _ROLE.sub("", _FOREIGN_LEAD_IN.sub("", _LEAD_IN.sub("", credit)))
    parts = [part.strip() for part in _BETWEEN_NAMES.split(credit)]
    return parts if all(" " in part or part.lower() in _AGENCIES for part in parts) else [credit]
