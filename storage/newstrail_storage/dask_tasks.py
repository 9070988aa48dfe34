"""Runs tasks on a Dask cluster. A task whose worker dies runs again on another."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from distributed import Client, Future, KilledWorker, as_completed

from newstrail_core.errors import UserError

CONNECT_SECONDS = 10
TASKS_PER_THREAD = 2
"""One running and one on its way. Each holds its input, so no more are sent ahead."""

Name = TypeVar("Name")
Result = TypeVar("Result")


def connect_to_cluster(scheduler: str) -> Client:
    """A client of the scheduler at an address such as `tcp://HOST:8786`."""
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise UserError(
            f"No Dask scheduler answers at {scheduler}: check the address, such as tcp://HOST:8786."
        ) from None


def run_tasks(
    client: Client, tasks: Iterable[tuple[Name, Callable[[], Result]]]
) -> Iterator[tuple[Name, Result]]:
    """Yields each result with its task's name, as they come."""
    waiting = iter(tasks)
    running: dict[Future, Name] = {}
    finished = as_completed()

    def fill() -> None:
        room = TASKS_PER_THREAD * max(1, sum(client.nthreads().values())) - len(running)
        for name, task in islice(waiting, max(0, room)):
            future = client.submit(task, pure=False)
            running[future] = name
            finished.add(future)

    fill()
    for future in finished:
        try:
            yield running.pop(future), future.result()
        except KilledWorker:
            raise UserError(
                "Workers kept dying, most likely for lack of memory: run again with fewer or larger workers."
            ) from None
        fill()
