"""However files are split into imports, the figures are those of one import, or the import is refused."""

import gzip
import random
import re
import shlex
from datetime import datetime, timedelta

import pytest

from newstrail_core.errors import UserError
from newstrail_storage.catalog import editing_catalog
from newstrail_storage.store import open_store
from tests.importers.newsroom import BUDGET, DERBY, HOME, Newsroom, log_line

VISITS = 150
FIGURES = "SELECT channel, count(DISTINCT visit_id), count(*) FROM events GROUP BY 1 ORDER BY 1"
RIGHT = [("search", VISITS // 2, 3 * VISITS // 2), ("social", VISITS // 2, 3 * VISITS // 2)]
SITE = {"site": "news.example"}


def views():
    """Visits of three views each, over three hours."""
    chance, found = random.Random(0), []
    for reader in range(VISITS):
        time = datetime(2024, 3, 15, 9) + timedelta(seconds=chance.randrange(3 * 3600))
        referrer = ("https://t.co/", "https://www.google.com/")[reader % 2]
        for step in range(3):
            page = f"/news/story-number-{reader}-{step}"
            found.append((time, reader, page, referrer))
            time, referrer = time + timedelta(seconds=chance.randrange(10, 900)), f"{HOME}{page}"
    return sorted(found)


LINES = [
    log_line(f"{time:%T}", page, ip=f"198.51.100.{reader}", referrer=referrer)
    for time, reader, page, referrer in views()
]
ROWS = [f"{time},r{reader},{HOME}{page},{referrer}" for time, reader, page, referrer in views()]
HEADER = "time,user_id,url,referrer"


def as_format_1(newsroom):
    with editing_catalog(open_store(newsroom.data).objects) as catalog:
        for entry in catalog.imports:
            entry.details.clear()


@pytest.mark.parametrize("old", [False, True])
def test_parallel_servers_are_refused_with_the_command_that_works(newsroom, old):
    first, second = newsroom.file(LINES[::2], "web 1.log"), newsroom.file(LINES[1::2], "web2.log")
    earlier = newsroom.events(first, **SITE).import_id
    if old:
        as_format_1(newsroom)
    with pytest.raises(UserError, match=f"same hours in import {earlier}") as refusal:
        newsroom.events(second, **SITE)
    command = shlex.split(re.search("`(.*)`", str(refusal.value))[1])
    assert command[3:] == [str(first), str(second), "--site", "news.example", "--data", str(newsroom.data)]
    assert newsroom.events([first, second], **SITE).replaced == [earlier]
    assert newsroom.rows(FIGURES) == RIGHT


@pytest.mark.parametrize("old", [False, True])
def test_importing_together_repairs_separate_imports(newsroom, old):
    files = [newsroom.file(LINES[server::2], f"web{server}.log") for server in range(2)]
    for file in files:
        newsroom.events(file, separately=True, **SITE)
    if old:
        as_format_1(newsroom)
    assert newsroom.rows(FIGURES) != RIGHT
    assert len(newsroom.events(files, **SITE).replaced) == 2
    assert newsroom.rows(FIGURES) == RIGHT
    assert newsroom.events(files, **SITE).import_id is None


def test_each_nights_rotated_log(newsroom):
    current, older = newsroom.folder / "access.log.1", newsroom.folder / "access.log.2.gz"
    for start in (0, 150, 300):
        if current.exists():
            older.write_bytes(gzip.compress(current.read_bytes()))
        done = newsroom.events(newsroom.file(LINES[start : start + 150], current.name), **SITE)
        assert (done.ledger.stored, done.ledger.duplicate, done.notes, done.replaced) == (150, 0, [], [])
    assert newsroom.rows(FIGURES) == RIGHT
    older.unlink()
    assert newsroom.events(current, **SITE).import_id is None
    assert newsroom.rows(FIGURES) == RIGHT


@pytest.mark.parametrize("old", [False, True])
def test_a_log_whose_predecessor_is_gone(newsroom, old):
    newsroom.log(*LINES[:200])
    if old:
        as_format_1(newsroom)
    assert "matched by their referrers" in newsroom.log(*LINES[200:]).notes[0]
    assert newsroom.rows(FIGURES) == RIGHT


def test_logs_imported_newest_first(newsroom):
    newsroom.events(newsroom.file(LINES[200:], "access.log"), **SITE)
    newsroom.events(newsroom.file(LINES[:200], "access.log.1"), **SITE)
    assert newsroom.rows("SELECT channel, count(*) FROM visits GROUP BY 1 ORDER BY 1") == [
        row[:2] for row in RIGHT
    ]


@pytest.mark.parametrize("old", [False, True])
def test_a_log_that_has_grown(newsroom, old):
    newsroom.log(*LINES[:200])
    if old:
        as_format_1(newsroom)
    done = newsroom.log(*LINES)
    assert (done.ledger.stored, done.ledger.duplicate, done.replaced) == (250, 200, [])
    assert newsroom.rows(FIGURES) == RIGHT


def test_a_folder_that_loses_its_oldest_log(newsroom):
    files = [newsroom.file(LINES[start : start + 150], f"{start}.log") for start in (0, 150, 300)]
    newsroom.events(files[:2], **SITE)
    files[0].unlink()
    assert newsroom.events(files[1:], **SITE).replaced == []
    assert newsroom.rows(FIGURES) == RIGHT


def test_nothing_in_the_catalog_depends_on_an_address(newsroom, tmp_path_factory):
    other, starts = Newsroom(tmp_path_factory.mktemp("other")), set()
    for room, ip in ((newsroom, "198.51.100.23"), (other, "2001:db8::17")):
        room.log(log_line(ip=ip))
        [file] = open_store(room.data).catalog().imports[0].details["files"]
        starts.add((file["start"], file["end"]))
    assert len(starts) == 1


def test_a_readers_visit_goes_on_in_the_next_table(newsroom):
    for rows in (ROWS[:200], ROWS[200:]):
        newsroom.events(newsroom.file([HEADER, *rows]))
    assert newsroom.rows(FIGURES) == RIGHT


def test_a_table_that_joins_stored_visits_is_refused(newsroom):
    rows = [f"2024-03-15 {at},a,{HOME}/," for at in ("10:00", "10:40", "10:20")]
    first, second = newsroom.file([HEADER, *rows[:2]], "1.csv"), newsroom.file([HEADER, rows[2]], "2.csv")
    newsroom.events(first)
    with pytest.raises(UserError, match="import them together"):
        newsroom.events(second)
    newsroom.events([first, second])
    assert newsroom.column("SELECT page_views FROM visits") == [3]


def in_zone(name):
    return {"import": {"time_zone": name}}


@pytest.mark.parametrize("old", [False, True])
def test_a_corrected_time_zone_moves_the_events(newsroom, old):
    file = newsroom.file([HEADER, *ROWS])
    wrong = newsroom.events(file).import_id
    if old:
        as_format_1(newsroom)
    assert newsroom.events(file, in_zone("Asia/Kolkata")).replaced == [wrong]
    assert newsroom.events(file).import_id is None  # the zone is remembered
    assert newsroom.rows(FIGURES) == RIGHT
    assert newsroom.column("SELECT min(time) FROM events") == [views()[0][0] - timedelta(hours=5.5)]


def test_a_corrected_zone_for_part_of_an_import_is_refused(newsroom):
    files = [newsroom.file([HEADER, *ROWS[half::2]], f"{half}.csv") for half in range(2)]
    newsroom.events(files)
    with pytest.raises(UserError, match=r"1\.csv .*0\.csv .*--time-zone Europe/Berlin"):
        newsroom.events(files[0], in_zone("Europe/Berlin"))


def test_a_zone_changes_nothing_where_times_name_theirs(newsroom):
    newsroom.log(*LINES)
    assert newsroom.log(*LINES, settings=in_zone("Europe/Berlin")).import_id is None


def test_another_sites_share_of_a_log_replaces_nothing(newsroom):
    lines = [log_line(ip=f"{host} 203.0.113.7") for host in ("news.example", "shop.example")]
    newsroom.log(*lines)
    newsroom.log(*lines, site="shop.example", settings={"import": {"ping_seconds": 5}})
    assert newsroom.column("SELECT site FROM events ORDER BY 1") == ["news.example", "shop.example"]


def test_one_sites_share_of_a_log_leaves_the_others(newsroom):
    lines = [log_line(ip=f"{host} 203.0.113.7") for host in ("news.example", "shop.example")]
    newsroom.log(*lines, site=None)
    assert newsroom.log(*lines).replaced == []
    assert newsroom.column("SELECT site FROM events ORDER BY 1") == ["news.example", "shop.example"]


def test_files_that_only_start_alike_are_different_files(newsroom):
    header = f"{HEADER},{'x' * 5000}"
    for day in (10, 20):
        file = newsroom.file([header, f"2024-03-{day} 10:00,a,{HOME}/,,"])
        assert newsroom.events(file, {"import": {"ping_seconds": day}}).replaced == []
    assert newsroom.column("SELECT count(*) FROM events") == [2]


def sessions(readers, form):
    rows = (
        f"2024-03-{10 + number} 10:0{step},u{reader},{form.format(number)},{HOME}{page}"
        for reader in readers
        for number in (1, 2, 3)
        for step, page in enumerate((DERBY, BUDGET))
    )
    return ["time,user_id,session_id,url", *rows]


@pytest.mark.parametrize("form", ["{}", "session-{}"])
def test_sessions_that_are_counted_for_each_reader(newsroom, form):
    parts = [[0], [1], range(2, 1000)]
    for readers in parts:
        newsroom.events(newsroom.file(sessions(readers, form), f"{readers[0]}.csv"))
    assert newsroom.rows("SELECT count(*), min(page_views), max(page_views) FROM visits") == [(3000, 2, 2)]
    ids = newsroom.column("SELECT DISTINCT visit_id FROM events WHERE reader_id = 'u1' ORDER BY 1")
    other = Newsroom(newsroom.folder / "other")
    other.events(newsroom.file(sessions(range(3), form)))
    assert other.column("SELECT DISTINCT visit_id FROM events WHERE reader_id = 'u1' ORDER BY 1") == ids
    assert newsroom.events(newsroom.folder / "1.csv").import_id is None


def test_counted_sessions_under_the_wire_formats_names(newsroom):
    rows = (f"e{reader},pageview,2024-03-15,1,{HOME}/,u{reader}" for reader in range(3))
    newsroom.events(newsroom.file(["id,type,time,visit_id,url,reader_id", *rows]))
    assert newsroom.column("SELECT count(*) FROM visits") == [3]


def test_a_reader_who_signs_in_stays_in_one_visit(newsroom):
    rows = [f"2024-03-15 10:0{step},{reader},17,{HOME}/" for step, reader in enumerate(("", "u1"))]
    newsroom.events(newsroom.file(["time,user_id,session_id,url", *rows]))
    assert newsroom.column("SELECT page_views FROM visits") == [2]
