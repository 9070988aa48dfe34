"""Runs an analysis on AWS Batch, through the deployment's API."""

import json
import time
from collections.abc import Callable
from typing import Any

import boto3
import httpx2
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest

from newstrail_core.errors import UserError
from newstrail_storage.redshift.platform import read_parameter

POLL_SECONDS = 10.0


def analyze_remote(
    period: str,
    data: str,
    site: str | None = None,
    channel: str | None = None,
    source: str | None = None,
    method: str = "default",
    seed: int = 0,
    progress: Callable[[str], None] = lambda message: None,
    refit: bool = False,
) -> str:
    """Waits for the job, and returns a link to the report that holds for up to an hour."""
    api = read_parameter(data, "api")
    options = {"site": site, "channel": channel, "source": source, "method": method, "seed": seed}
    job = call(api, "POST", "jobs", {"period": period, "refit": refit} | options)
    progress(f"Started job {job['id']}. It goes on if you stop waiting.")
    while job.get("state") not in ("SUCCEEDED", "FAILED"):
        time.sleep(POLL_SECONDS)
        previous, job = job, call(api, "GET", f"jobs/{job['id']}")
        if job["state"] != previous.get("state"):
            progress(f"The job's state is {job['state']}.")
    if job["state"] == "FAILED":
        raise UserError(f"The job failed ({job['reason']}): see its log stream {job['log']} in CloudWatch.")
    return call(api, "GET", "report")["url"]


def call(api: str, method: str, path: str, body: object = None) -> dict[str, Any]:
    """One request, signed with the caller's AWS credentials."""
    session = boto3.Session()
    url, content = f"{api.rstrip('/')}/{path}", b"" if body is None else json.dumps(body).encode()
    request = AWSRequest(method, url, {"Content-Type": "application/json"}, content)
    SigV4Auth(
        session.get_credentials().get_frozen_credentials(), "execute-api", session.region_name
    ).add_auth(request)
    try:
        response = httpx2.request(method, url, headers=dict(request.headers), content=content, timeout=35)
    except httpx2.TransportError as error:
        raise UserError(f"{api} cannot be reached ({error}): check your connection.") from None
    if response.is_error:
        raise UserError(f"The API answered {method} /{path} with {response.status_code}: {response.text}")
    return response.json()
