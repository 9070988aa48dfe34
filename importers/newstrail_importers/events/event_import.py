"""One import of events: from files of any known kind into the store, all or nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import replace

from newstrail_core.errors import UserError
from newstrail_core.referrals import Referrals
from newstrail_core.settings import Settings, load_settings, site_name
from newstrail_core.urls import is_within
from newstrail_importers.events.arrays import column, gathered, joined, with_columns
from newstrail_importers.events.column_admission import Admitter
from newstrail_importers.events.formats import ACCESS_LOG, WIRE, Format, find_format
from newstrail_importers.events.import_state import Reading
from newstrail_importers.events.log_host import find_host
from newstrail_importers.events.visit_cutting import BATCH_ROWS, Visits
from newstrail_importers.sources import Progress, files_in
from newstrail_storage.duck import connect
from newstrail_storage.store import Store, open_store
from newstrail_storage.warehouse import Ledger

EXAMPLES = 10_000
"""How many rejects are looked at to name the commonest flaws."""
PROXY_NOTE = (
    "The addresses are a proxy's, not readers', so each arrival from outside was taken as a new visit. "
    "Page views are exact, but visits are estimates: log the X-Forwarded-For header."
)


class EventImport(Struct):
    """Every row of the files is in the ledger, or else counted in `skipped`."""

    import_id: str | None
    """None if nothing was new."""
    ledger: Ledger
    skipped: dict[str, int]
    """Rows that are no events, such as requests for assets, by kind."""
    notes: list[str]


def import_events(
    files: Path | str | Sequence[Path | str],
    *,
    data: Path | str = "newstrail-data",
    site: str | None = None,
    settings: Settings | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> EventImport:
    """Imports logs, tables and exports of events, from files or folders. Importing twice changes nothing.

    `columns` maps Newstrail's column names to the file's, like `[import.events]` in the settings.
    """
    settings = settings or load_settings()
    imports = replace(settings.imports, events=settings.imports.events | dict(columns or {}))
    paths = files_in([files] if isinstance(files, Path | str) else files)
    found = {path: kind for path in paths if (kind := find_format(path, imports))}
    if not found:
        raise UserError(f"{paths[0] if paths else 'The list of files'} is empty: name a file with events.")
    store = open_store(data, replace(settings, imports=imports), create=True)
    run = _Run(store, Reading(imports, site and site_name(site)), progress or (lambda _: None))
    hosts = run.choose_hosts([path for path, kind in found.items() if kind is ACCESS_LOG])
    records = run.records(found, Admitter(store.settings, hosts))
    import_id, ledger = store.add_import(list(map(str, found)), records)
    listed = any(entry.id == import_id for entry in store.catalog().imports)
    skipped = dict(run.reading.skipped.most_common())
    return EventImport(import_id if listed else None, ledger, skipped, run.notes)


@dataclass
class _Run:
    store: Store
    reading: Reading
    progress: Progress
    notes: list[str] = field(default_factory=list)
    problems: Counter[str] = field(default_factory=Counter)
    sound: int = 0

    def choose_hosts(self, logs: Sequence[Path]) -> list[str] | None:
        """The sites whose events count: the one named, or else those in the settings, or else any."""
        if self.reading.host:
            return [self.reading.host]
        settings = self.store.settings
        hosts = [site.host for site in settings.sites]
        if not logs:
            self.reading.host = hosts[0] if len(hosts) == 1 else None
            return hosts or None
        known = {*hosts, *self.store.sites()}
        self.reading.host = find_host(logs, self.reading, known, Referrals(settings.referrals))
        if not self.reading.host:
            return hosts or None
        self.notes.append(f"The log was taken to be {self.reading.host}'s. --site names another host.")
        ours = [site for site in known if is_within(self.reading.host, site)]
        return [*hosts, *(ours or [self.reading.host])]

    def records(self, found: Mapping[Path, Format], admitter: Admitter) -> Iterator[pa.Table]:
        for origin in dict.fromkeys(kind.origin for kind in found.values()):
            files = {path: kind for path, kind in found.items() if kind.origin == origin}
            for table in filter(len, self._of_one_origin(files, admitter)):
                self._take_stock(table)
                is_export = "origin" in table.column_names
                yield table if is_export else with_columns(table, origin=pa.repeat(origin, len(table)))
        self._conclude()
        self.progress("Storing")

    def _of_one_origin(self, files: Mapping[Path, Format], admitter: Admitter) -> Iterator[pa.Table]:
        with connect(self.store.objects) as db:
            visits = Visits(db)
            for kind in dict.fromkeys(files.values()):
                paths = [path for path in files if files[path] is kind]
                for raw in gathered(self._read(kind, paths), BATCH_ROWS):
                    records = raw if kind.needs == "nothing" else admitter.records(raw, wire=kind is WIRE)
                    if kind.needs == "visits":
                        visits.add(records, raw)
                    else:
                        yield records
                    yield self.reading.take_rejects()
            yield self.reading.take_rejects()
            if behind_proxy := visits.behind_proxy():
                self.notes.append(PROXY_NOTE)
            yield from visits.records(behind_proxy=behind_proxy)

    def _read(self, kind: Format, paths: Sequence[Path]) -> Iterator[pa.Table]:
        for number, path in enumerate(paths):
            self.progress(f"Reading {path} ({kind.name})")
            for raw in kind.read(path, self.reading):
                yield with_columns(raw, file=pa.repeat(number, len(raw)))

    def _take_stock(self, records: pa.Table) -> None:
        reasons = column(records, "reason")
        flawed = pc.not_equal(reasons, "bot").fill_null(False)
        self.sound += len(records) - flawed.true_count
        details = column(records, "detail")
        is_foreign = pc.equal(reasons, "unknown_site")
        problems = pc.if_else(is_foreign, joined(details, " is not among the sites"), details).filter(flawed)
        self.problems.update(problems[: max(EXAMPLES - self.problems.total(), 0)].to_pylist())

    def _conclude(self) -> None:
        """Files without one sound event are a mistake, and are not stored as a heap of rejects."""
        examples = "; ".join(problem for problem, _ in self.problems.most_common(3))
        if examples and not self.sound:
            raise UserError(f"No event can be used ({examples}): check the file, --site and --column.")
        if examples:
            self.notes.append(f"Rejected, for example: {examples}. The table `rejects` has them all.")
