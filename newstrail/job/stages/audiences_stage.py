"""The audiences stage: groups readers by what they read, under a definition that lasts."""

from collections import defaultdict

import msgspec
import numpy as np
import pyarrow as pa

from newstrail.job.analysis_run import Run
from newstrail.job.readers import past_reading, reader_tiers
from newstrail.job.readers.reader_tiers import reading_by
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.readers.audience_model import (
    AudienceModel,
    agreement_of_refits,
    fit_audiences,
    is_outdated,
)
from newstrail_analytics.readers.audience_profiles import leanings
from newstrail_analytics.readers.read_counts import ReadCounts
from newstrail_analytics.readers.readers_summary import (
    FIRM_AGREEMENT,
    TOO_FEW_READS,
    AudienceCount,
    AudiencesSummary,
    Tier,
)
from newstrail_storage.duck import literal


def analyze(run: Run) -> AudiencesSummary:
    """Leaves the view `audience_readers`, which is `tiered_readers` with an `audience`."""
    reads = past_reading.past_reads(run)
    summary = _definition(run, reads)
    model = msgspec.json.decode(summary.model, type=AudienceModel)
    labels = model.classify(reads)
    named = pa.table({"number": np.arange(len(labels)), "audience": pa.array(model.labels).take(labels)})
    run.db.from_arrow(named).join(run.db.table("numbered_readers"), "number").create("reader_audiences")
    run.db.execute(f"""
        CREATE TEMP VIEW audience_readers AS
        SELECT t.*, coalesce(audience, {literal(TOO_FEW_READS)}) AS audience
        FROM tiered_readers AS t LEFT JOIN reader_audiences ON reader = hash(reader_id)
    """)
    reading, tiers = reading_by(run, "audience", "audience_readers"), _tiers(run)
    summary.audiences = [
        AudienceCount(
            name, reading[name], tiers[name], leanings(reads, labels == label, labels < len(model.names))
        )
        for label, name in enumerate(model.labels)
        if name in reading
    ]
    return summary


def _definition(run: Run, reads: ReadCounts) -> AudiencesSummary:
    """Keeps the last one, unless the user asks or a new one would be far better or at last firm."""
    last = _last_definition(run)
    if last and not run.refit:
        kept = msgspec.json.decode(last.model, type=AudienceModel)
        can_firm_up = not last.is_firm and agreement_of_refits(reads, run.seed) >= FIRM_AGREEMENT
        if not can_firm_up and not is_outdated(kept, reads, run.seed):
            return msgspec.structs.replace(last, redrawn=last.redrawn and last.fitted_on == run.period.name)
    model = fit_audiences(reads, run.seed)
    if len(model.names) == 1:
        raise Skipped("no_audiences")
    return AudiencesSummary(
        audiences=[],
        fitted_on=run.period.name,
        redrawn=last is not None,
        agreement=agreement_of_refits(reads, run.seed),
        model=msgspec.Raw(msgspec.json.encode(model)),
    )


def _last_definition(run: Run) -> AudiencesSummary | None:
    """Weeks and months share one, but none is taken from an analysis that ends after this period."""
    own = run.replaced.summary("audiences", AudiencesSummary) if run.replaced else None
    if own and own.redrawn:
        return own
    earlier = [results for results in run.published if results.period.last_day <= run.period.last_day]
    earlier.sort(key=lambda results: (results.period.last_day, results.sequence), reverse=True)
    return next(filter(None, (results.summary("audiences", AudiencesSummary) for results in earlier)), own)


def _tiers(run: Run) -> dict[str, dict[Tier, int]]:
    query = "SELECT audience, loyalty, count(*) FROM audience_readers WHERE loyalty NOTNULL GROUP BY ALL"
    tiers: dict[str, dict[Tier, int]] = defaultdict(dict)
    for audience, tier, readers in sorted(run.db.sql(query).fetchall()):
        tiers[audience][tier] = readers
    return tiers


STAGE = Stage("audiences", analyze, needs=(*reader_tiers.NEEDS, *past_reading.NEEDS))
