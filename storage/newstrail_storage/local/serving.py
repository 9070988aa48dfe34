"""Tells whether a collector is running on a data folder: it holds a lock, which dies with it."""

import fcntl
from contextlib import AbstractContextManager
from pathlib import Path

from newstrail_storage.files import flocked, make_folder
from newstrail_storage.local.spool import SPOOL


def serving(folder: Path) -> AbstractContextManager[bool]:
    """For a collector to hold while it runs."""
    make_folder(folder / SPOOL)
    return flocked(folder / SPOOL, fcntl.LOCK_SH)


def is_served(folder: Path) -> bool:
    """Whether any collector holds the lock."""
    with flocked(folder / SPOOL, fcntl.LOCK_EX | fcntl.LOCK_NB) as free:
        return not free and (folder / SPOOL).exists()
