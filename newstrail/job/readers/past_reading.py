"""What each reader read in the last 90 days, by category."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from newstrail.job.analysis_run import Run, stage_sql
from newstrail.job.readers.reader_tiers import sql_day, tier_readers
from newstrail.job.stage import Skipped
from newstrail_analytics.readers.loyalty_rules import HISTORY_DAYS
from newstrail_analytics.readers.read_counts import ReadCounts, surge_weights
from newstrail_storage.duck import count

NEEDS = ("past_page_views", "past_page_totals", "page_articles", "article_facts")
FEWEST_DAYS = 2
"""One day's reading shows what was in the news, and not what a reader comes for."""
BATCH_READS = 2_000_000


def past_reads(run: Run) -> ReadCounts:
    """Its rows are numbered as in the working table `numbered_readers`, in order of id."""
    db = run.db
    window = {"as_of": sql_day(run.shared(tier_readers).now.as_of), "history_days": HISTORY_DAYS}
    db.execute(stage_sql("reading_numbers", fewest_days=FEWEST_DAYS, history_days=HISTORY_DAYS))
    categories = [name for (name,) in db.sql("SELECT category FROM categories ORDER BY place").fetchall()]
    days = db.sql(stage_sql("past_category_days", **window)).df()
    if days["place"].nunique() < 2:
        raise Skipped("no_categories_read")
    weights = surge_weights(-days["ago"].to_numpy(), days["place"].to_numpy(), days["views"].to_numpy())
    db.from_df(days.assign(weight=pd.Series(weights, dtype="float32"))).create("surge_weights")
    shape = (count(db, "numbered_readers"), len(categories))
    # Sums of whole numbers are the same in any order, and the batches come in any.
    matrix = csr_array(shape, dtype=np.int32)
    for batch in db.sql(stage_sql("past_reads", **window)).to_arrow_reader(BATCH_READS):
        reader, category, weight = (column.to_numpy() for column in batch.columns)
        matrix += csr_array((np.rint(100 * weight).astype(np.int32), (reader, category)), shape=shape)
    return ReadCounts(matrix.astype(np.float32) / np.float32(100), categories)
