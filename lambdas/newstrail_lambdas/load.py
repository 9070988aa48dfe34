"""From the archive to Redshift: each file is staged as it arrives, and all are loaded on a schedule."""

from functools import partial
from typing import Any

import msgspec

from newstrail_lambdas.environment import platform
from newstrail_lambdas.notifications import for_each_object
from newstrail_storage.redshift import archive
from newstrail_storage.redshift.day_statements import refresh_statements
from newstrail_storage.redshift.redshift_loading import load_pending


def stage(event: dict[str, Any], context: object) -> dict[str, Any]:
    return for_each_object(event, partial(archive.stage, platform()))


def load(event: object, context: object) -> dict[str, Any]:
    """A failed load changes nothing, and the next one takes its files."""
    ledger = load_pending(platform())
    if ledger.accepted:
        platform().writer.run(*refresh_statements())
    return msgspec.to_builtins(ledger)
