"""Matches a file's column names to those that the caller wants."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from newstrail_core.errors import UserError

MAX_COLUMNS = 5000


@lru_cache(maxsize=MAX_COLUMNS)
def plain_name(name: str) -> str:
    """What `Article ID`, `articleId`, `article.id` and `article_id` have in common."""
    return "".join(filter(str.isalnum, name.replace("İ", "i").replace("ı", "i").lower()))


class Columns:
    """The columns to read. Wanted ones take the caller's spelling; the others are kept or left out."""

    def __init__(self, wanted: Iterable[str], *, others: bool) -> None:
        self._spellings = {plain_name(name): name for name in wanted}
        self._prefixes = {plain[:end] for plain in self._spellings for end in range(1, len(plain))}
        self._others = others
        self.met: dict[str, str | None] = {}
        """Each column that a reader has come across, and the name that it came back under, if any."""

    def __contains__(self, name: str) -> bool:
        return plain_name(name) in self._spellings

    def reaches_into(self, name: str) -> bool:
        """Whether a wanted column may be a field of this object, as `article_id` is of `article`."""
        return plain_name(name) in self._prefixes

    def spelling(self, name: str) -> str | None:
        """The name that the column comes back under, or None if it is left out."""
        return self._spellings.get(plain_name(name), name.strip() if self._others else None)

    def meet(self, name: str) -> str | None:
        """As `spelling`, for a column that the file really has."""
        spelling = self.spelling(name)
        if len(self.met) < MAX_COLUMNS:
            self.met[name] = spelling
        return spelling

    def choose(self, names: Sequence[str]) -> dict[str, int]:
        """The position of each column to read. Among look-alikes, the exact spelling is the wanted one."""
        refuse_too_many(len(names))
        exact = set(names)
        chosen: dict[str, int] = {}
        for position, name in enumerate(names):
            spelling = self.spelling(name)
            if spelling != name and spelling in exact:
                spelling = name if self._others else None
            self.met[name] = spelling
            if spelling in chosen:
                raise UserError(f"Two columns are named {spelling}: rename one of them.")
            if spelling is not None:
                chosen[spelling] = position
        return chosen


def refuse_too_many(count: int) -> None:
    """Of columns."""
    if count > MAX_COLUMNS:
        raise UserError(f"The table has over {MAX_COLUMNS:,} columns: keep those that are needed.")
