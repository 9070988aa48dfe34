"""Keeps the models' results in the store, because a job on AWS Batch starts with an empty disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from newstrail.job.analysis_run import Run


@contextmanager
def content_cache(run: Run) -> Iterator[Path]:
    """A local copy of the site's cache, which is stored again if it has changed."""
    name = f"cache/{run.site.host}.sqlite"
    stored = run.objects.read(name) or b""
    with run.objects.scratch() as scratch:
        (file := scratch / "content.sqlite").write_bytes(stored)
        yield file
        if file.read_bytes() != stored:
            run.objects.add_file(name, file)
