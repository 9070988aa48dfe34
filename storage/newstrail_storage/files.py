"""Durable, locked access to local files."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

OWNER_ONLY = 0o600
OWNER_ONLY_FOLDER = 0o700


def sync(path: Path) -> None:
    """Forces a file's content, or a folder's names, to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(folder: Path) -> None:
    """Makes it durably, for its owner alone."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(OWNER_ONLY_FOLDER, exist_ok=True)
        hand_over(folder, folder.parent)
        sync(folder.parent)


def hand_over(path: Path, folder: Path) -> None:
    """Gives what root makes to the folder's owner, who could not read it after a command run with `sudo`."""
    if os.geteuid() == 0 and (owner := folder.stat()).st_uid:
        with suppress(PermissionError):  # a network file system may not trust root
            os.chown(path, owner.st_uid, owner.st_gid)


def make_private(root: Path) -> None:
    """Makes a new data folder, or closes an empty one that was made for the purpose."""
    make_folder(root.parent)
    root.mkdir(OWNER_ONLY_FOLDER, exist_ok=True)
    if not any(root.iterdir()):
        sync(root.parent)
        with suppress(PermissionError):  # a mounted volume may belong to someone else
            root.chmod(OWNER_ONLY_FOLDER)


@contextmanager
def flocked(path: Path, operation: int) -> Iterator[bool]:
    """Whether the lock is held: not if the path is gone, or if LOCK_NB found it taken.

    The kernel drops the lock when its holder dies, so a killed command blocks nobody.
    """
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        yield False
        return
    try:
        try:
            fcntl.flock(descriptor, operation)
            held = True
        except BlockingIOError:
            held = False
        yield held
    finally:
        os.close(descriptor)
