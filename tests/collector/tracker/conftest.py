import pytest

from tests.browser import browser, page  # noqa: F401
from tests.news_site import Reader, running_site


@pytest.fixture
def site(tmp_path):
    """Fails the test if the collector rejected any event. The `sql` fixture reads what it stored."""
    with running_site(tmp_path / "data") as news_site:
        yield news_site
    counters = news_site.app.intake.counters
    assert [reason for reason in ("invalid", "unknown_site", "bot", "future") if counters[reason]] == []


@pytest.fixture
def reader(page):  # noqa: F811
    return Reader(page)
