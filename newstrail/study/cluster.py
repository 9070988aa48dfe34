"""Runs steps with Dask, on this machine's cores or on a cluster."""

import logging
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import pandas as pd
from distributed import Client, Future, KilledWorker, as_completed

from newstrail.study.steps import Step
from newstrail_core.errors import UserError

_CONNECT_SECONDS = 10  # a mistyped address should fail soon
_FEWEST_IN_FLIGHT = 32  # leaves work for the workers that join a cluster later


def run_steps(
    steps: Sequence[Step], workers: int | None, scheduler: str | None
) -> Generator[tuple[Step, dict[str, pd.DataFrame]], None, None]:
    """Yields results as they come. Few steps are in flight at once, since each holds its visits."""
    if not steps:
        return
    with _connect(min(workers or os.cpu_count() or 1, len(steps)), scheduler) as client:
        waiting = iter(steps)
        running: dict[Future, Step] = {}
        finished = as_completed()

        def submit(count: int) -> None:
            for step in islice(waiting, count):
                future = client.submit(step.run, pure=False)
                running[future] = step
                finished.add(future)

        submit(max(_FEWEST_IN_FLIGHT, 2 * sum(client.nthreads().values())))
        for future in finished:
            try:
                yield running.pop(future), future.result()
            except KilledWorker:
                raise UserError(
                    "Workers kept dying, most likely for lack of memory: "
                    "run again with fewer --workers or a smaller --sample."
                ) from None
            submit(1)


@contextmanager
def _connect(workers: int, scheduler: str | None) -> Iterator[Client]:
    if scheduler is None:
        client = Client(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=logging.CRITICAL,
        )
    else:
        try:
            client = Client(scheduler, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError):
            raise UserError(
                f"No Dask scheduler answers at {scheduler}: check the address, such as tcp://HOST:8786."
            ) from None
    with client:
        yield client
