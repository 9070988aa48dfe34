"""The dashboard's pages. Links are relative, so that a proxy may serve them under any path."""

import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated

from fastapi import Body, FastAPI, Request
from fastapi.responses import HTMLResponse, PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from jinja2 import PackageLoader

from newstrail_core.errors import UserError
from newstrail_core.periods import Period
from newstrail_core.settings import site_name
from newstrail_storage.store import Store
from newstrail_web.dashboard import live
from newstrail_web.dashboard.analyses import Analyses, AnalysisState, Analyze
from newstrail_web.dashboard.guard import guard
from newstrail_web.report import report_page
from newstrail_web.report.reporting import report_html

LOCAL_REFRESH_SECONDS = 5
AWS_REFRESH_SECONDS = 900
"""Each look wakes Redshift, which bills for it."""

templates = report_page.templates.overlay(loader=PackageLoader(__package__))


def create_app(store: Store, analyze: Analyze, first_site: str | None = None) -> FastAPI:
    """`analyze` is what the button runs."""
    on_aws = store.objects.location.startswith("s3://")
    refresh_seconds = AWS_REFRESH_SECONDS if on_aws else LOCAL_REFRESH_SECONDS
    usual_site = site_name(first_site) if first_site else None
    analyses, reading = Analyses(analyze), threading.Lock()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        analyses.stop()

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.middleware("http")(guard)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))

    @lru_cache(maxsize=32)
    def look(wanted: str | None, tick: int) -> dict[str, object]:
        """However many pages are open, the store is read once a tick."""
        sites = store.sites()
        site = wanted if wanted in sites else usual_site or next(iter(sites), None)
        now = datetime.now(UTC).replace(tzinfo=None)
        return {"site": site, "sites": sites, "live": live.read_live(store, site, now)}

    @app.exception_handler(UserError)
    def explain(request: Request, error: UserError) -> Response:
        return PlainTextResponse(str(error), 400)

    @app.get("/")
    def front(site: str | None = None) -> Response:
        with reading:
            seen = look(site, int(time.monotonic() // refresh_seconds))
        reports = [results for results in reversed(store.results()) if results.site == seen["site"]]
        return HTMLResponse(
            templates.get_template("dashboard.html").render(
                seen,
                reports=reports,
                style=report_page.static("base.css"),
                MINUTES=live.MINUTES,
                ACTIVE_MINUTES=live.ACTIVE_MINUTES,
            )
        )

    @app.get("/report")
    def report(site: str | None = None, period: str | None = None) -> Response:
        return HTMLResponse(report_html(store, site, period))

    @app.get("/analysis")
    def progress() -> AnalysisState:
        return analyses.latest

    @app.post("/analysis", status_code=202)
    def start_analysis(site: Annotated[str, Body()], period: Annotated[str, Body()]) -> AnalysisState:
        chosen = store.site(site)
        if not analyses.start(Period.parse(period, chosen.time_zone).name, chosen.host):
            raise UserError("An analysis is running already: wait until it is done.")
        return analyses.latest

    return app
