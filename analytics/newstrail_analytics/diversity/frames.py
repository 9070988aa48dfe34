"""Turns users' data frames into lists, and refuses those whose meaning is unclear."""

import numpy as np
import pandas as pd

from newstrail_analytics.diversity.lists import Ints, Lists, combine
from newstrail_core.errors import UserError


def require_columns(frame: pd.DataFrame, what: str, *names: str) -> None:
    """Refuses a frame that lacks any of them. `what` names it in the message."""
    if missing := [name for name in names if name not in frame]:
        raise UserError(f"The {what} lack {', '.join(missing)}: they need the columns {', '.join(names)}.")


def id_text(ids: pd.Series) -> pd.Series:
    """Ids as text, so that 7 in one frame matches "7" in another."""
    return ids.convert_dtypes().astype("str")


def one_row_per_article(rows: pd.DataFrame, what: str, wanted: pd.Index) -> pd.DataFrame:
    """The rows, indexed by their `article_id`, to be looked up by the ids in `wanted`."""
    rows = rows.dropna(subset="article_id")
    if rows["article_id"].duplicated().any():
        rows = rows[~rows.astype("str").duplicated()]
    rows = rows.set_index("article_id")
    if rows.index.has_duplicates:
        twice = rows.index[rows.index.duplicated()][0]
        raise UserError(
            f"Article {twice!r} has rows that differ in the {what}: keep one row for each article."
        )
    _refuse_lost_zeros(wanted[rows.index.get_indexer(wanted) < 0], rows.index, wanted, what)
    return rows


def _refuse_lost_zeros(absent: pd.Index, offered: pd.Index, wanted: pd.Index, what: str) -> None:
    """A spreadsheet turns 007 into 7, and the articles would then all pass for unknown."""
    if absent.empty:
        return
    spare = offered[wanted.get_indexer(offered) < 0].str.lstrip("0").unique()
    respelled = absent[spare.get_indexer(absent.str.lstrip("0")) >= 0]
    if len(respelled) > len(absent) / 2:
        raise UserError(
            f"Article ids such as {respelled[0]!r} match the {what} only without their leading zeros: "
            "save both files with the ids as text."
        )


def to_lists(rows: pd.DataFrame) -> tuple[Lists, pd.Index, pd.Index]:
    """A list for each reader and variant, in order of rank, with the ids of the readers and the articles."""
    require_columns(rows, "lists", "reader_id", "article_id", "rank")
    labels = [name for name in ("variant", "segment", "channel") if name in rows]
    readers, reader_ids = _number(rows["reader_id"])
    articles, article_ids = _number(rows["article_id"])
    owners = readers
    if "variant" in labels:
        owners = combine(readers, pd.factorize(rows["variant"])[0] + 1).astype(np.int32)
    order = _in_rank_order(rows, owners, articles)
    lengths = np.bincount(owners[order])
    tops = order[lengths.cumsum() - lengths]
    about = pd.DataFrame({"reader": readers[tops], "window": 0})
    for name in labels:
        about[name] = pd.Categorical(id_text(rows[name].iloc[tops]).fillna(""))
    return Lists(articles[order], lengths, about), reader_ids, article_ids


def _number(ids: pd.Series) -> tuple[Ints, pd.Index]:
    numbers, distinct = pd.factorize(ids)
    if blank := np.count_nonzero(numbers < 0):
        raise UserError(f"{ids.name} is empty in {blank:,} of the lists' rows: fill it in or remove them.")
    return numbers.astype(np.int32), pd.Index(id_text(pd.Series(distinct)))


def _in_rank_order(rows: pd.DataFrame, owners: Ints, articles: Ints) -> Ints:
    """Row numbers, list by list. A row that is there twice counts once."""
    ranks, distinct = pd.factorize(pd.to_numeric(rows["rank"], errors="coerce"), sort=True)
    if blank := np.count_nonzero(ranks < 0):
        raise UserError(f"rank is not a number in {blank:,} of the lists' rows: fill it in or remove them.")
    ranks += owners * np.int64(len(distinct))
    order = np.argsort(ranks, kind="stable")
    ties = np.flatnonzero(np.diff(ranks[order]) == 0)
    if len(clashes := ties[articles[order[ties]] != articles[order[ties + 1]]]):
        row = rows.iloc[order[clashes[0]]]
        raise UserError(
            f"Reader {str(row['reader_id'])!r} has two articles at rank {float(row['rank']):g}: "
            "break the tie, or keep one list for each reader."
        )
    return np.delete(order, ties)
