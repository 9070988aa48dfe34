"""Runs the stages of an analysis, and publishes their results in one step."""

from collections.abc import Callable
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import Literal

import msgspec

from newstrail.job.analysis_run import Run, Skipped
from newstrail.job.extract import Scope, extract
from newstrail_core.errors import UserError
from newstrail_core.periods import Period
from newstrail_core.settings import Settings
from newstrail_storage.duck import count, literal, write_parquet
from newstrail_storage.results import Results, RunSummary
from newstrail_storage.store import Store, open_store

STAGES = (
    *("entities", "traffic", "segments", "history", "stories"),
    *("readership", "fragmentation", "diversity", "quality"),
)
"""Modules of this package, each with `analyze(run)`. A stage may read what earlier ones saved."""


def analyze(
    period: str,
    data: str | Path = "newstrail-data",
    *,
    site: str | None = None,
    channel: str | None = None,
    source: str | None = None,
    method: Literal["default", "paper"] = "default",
    seed: int = 0,
    settings: Settings | None = None,
    progress: Callable[[str], None] | None = None,
    simulated: bool = False,
    report: bool = True,
) -> Results:
    """Analyses a month or week, replaces its earlier results, and refreshes `report.html`.

    The earlier results stay in place until the new ones are complete.
    """
    Period.parse(period)  # a typing mistake is refused before any waiting
    say = progress or (lambda message: None)
    scope = Scope(channel and channel.lower(), source and source.lower())
    store = open_store(data, settings)
    # One analysis at a time: each extends the segment history and the story chains of the others.
    with store.objects.lock("analysis"):
        chosen = store.site(site)
        span = Period.parse(period, chosen.time_zone)
        say(f"Extracting {span.name} of {chosen.host}")
        with store.objects.reading():
            published = {(old.period, old.scope): old for old in store.results(chosen.host)}
            if replaced := published.pop((span, scope.name), None):
                _refuse_if_expired(store, span)
            with extract(store, chosen, span, scope) as db:
                say(f"{count(db, 'visit_facts'):,} visits")
                others = list(published.values())
                run = Run(
                    chosen,
                    span,
                    scope.name,
                    store.settings,
                    db,
                    others,
                    store.objects,
                    replaced,
                    method,
                    seed,
                    say,
                )
                skipped = _run_stages(run)
                _publish(
                    store,
                    run,
                    skipped,
                    simulated or any(old.about.simulated for old in [*others, replaced] if old),
                )
        store.sweep(wait=False)
        if report:
            from newstrail_web.report.reporting import write_report

            say("Writing the report")
            write_report(store)
        return max(store.results(chosen.host), key=lambda results: results.sequence)


def _refuse_if_expired(store: Store, period: Period) -> None:
    before = store.catalog().expired_before
    if before and period.first_day < before:
        raise UserError(
            f"Events before {before} have expired, so the results of {period.name} are kept as they are: "
            "`newstrail report` shows them."
        )


def _run_stages(run: Run) -> dict[str, str]:
    """Returns why each skipped stage was skipped."""
    skipped = {}
    for number, stage in enumerate(STAGES, 1):
        run.progress(f"[{number}/{len(STAGES)}] {stage.capitalize()}")
        try:
            run.summaries[stage] = import_module(f"{__package__}.stages.{stage}_stage").analyze(run)
        except Skipped as reason:
            skipped[stage] = str(reason)
            run.progress(f"Skipped {stage}: {reason}")
    return skipped


def _publish(store: Store, run: Run, skipped: dict[str, str], simulated: bool) -> None:
    stages = {stage: msgspec.Raw(msgspec.json.encode(summary)) for stage, summary in run.summaries.items()}
    about = RunSummary(stages, skipped, run.site.time_zone, run.method, run.seed, simulated)
    stamps = {
        "site": literal(run.site.host),
        "period": literal(run.period.name),
        "scope": literal(run.scope),
        "analyzed_at": f"{literal(datetime.now(UTC).replace(tzinfo=None))}::TIMESTAMP",
    }
    with store.objects.scratch() as scratch:
        (summary := scratch / "summary.json").write_bytes(msgspec.json.encode(about))
        tables = {name: scratch / f"{name}.parquet" for name in run.saved}
        for name, file in tables.items():
            present = run.db.table(name).columns
            missing = [f"{value} AS {column}" for column, value in stamps.items() if column not in present]
            write_parquet(run.db, f"SELECT {', '.join([*missing, '*'])} FROM {name}", file)
        store.publish(run.site, run.period.name, run.scope, summary, tables)
