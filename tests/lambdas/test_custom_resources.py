"""The custom resources, against botocore's models of the services."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from botocore.stub import Stubber

from newstrail_core.deployment import READER, WRITER
from newstrail_lambdas import custom_resources
from newstrail_storage.redshift.schema import user_statements
from newstrail_storage.s3 import client

PLATFORM = f"arn:aws:elasticbeanstalk:us-east-1::platform/{custom_resources.PLATFORM_BRANCH}"


def answer_of(handler, request_type="Create", **properties):
    answers = []

    class CloudFormation(BaseHTTPRequestHandler):
        def do_PUT(self):
            assert self.headers["Content-Type"] == ""
            answers.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response_only(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), CloudFormation) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        event = dict.fromkeys(("StackId", "RequestId", "LogicalResourceId"), "id")
        event |= {"RequestType": request_type, "ResourceProperties": properties}
        handler(event | {"ResponseURL": f"http://127.0.0.1:{server.server_port}/"}, None)
    return answers[0]


def test_the_newest_platform_is_found_and_none_is_explained():
    with Stubber(client("elasticbeanstalk")) as beanstalk:
        for versions in (("4.9.0", "4.10.1", "4.2.7"), ()):
            summaries = [{"PlatformArn": f"{PLATFORM}/{version}"} for version in versions]
            beanstalk.add_response("list_platform_versions", {"PlatformSummaryList": summaries})
        assert answer_of(custom_resources.find_platform)["Data"] == {"Arn": f"{PLATFORM}/4.10.1"}
        failure = answer_of(custom_resources.find_platform)
    assert failure["Status"] == "FAILED"
    assert "set platform_arn" in failure["Reason"]


def test_deleting_a_stack_touches_nothing():
    assert answer_of(custom_resources.prepare_warehouse, "Delete")["Status"] == "SUCCESS"


@pytest.mark.parametrize("upgrade", [False, True])
def test_the_warehouse_gets_its_limit_users_and_schema(upgrade, monkeypatch):
    sent = []
    database = SimpleNamespace(
        run=lambda *sql: sent.extend(sql),
        rows=lambda *sql: [(WRITER,)] * upgrade,
        start=lambda *sql: sent.extend(sql),
        columns=lambda table: [],
    )
    deployment = SimpleNamespace(name="ours", writer_secret="writer", reader_secret="reader")
    monkeypatch.setattr(
        custom_resources, "platform", lambda: SimpleNamespace(deployment=deployment, writer=database)
    )
    monkeypatch.setattr(custom_resources, "Database", lambda workgroup, secret: database)
    with Stubber(client("redshift-serverless")) as redshift, Stubber(client("secretsmanager")) as secrets:
        limit = {"usageLimitId": "u1", "period": "monthly", "breachAction": "deactivate"}
        redshift.add_response("list_usage_limits", {"usageLimits": [limit]} if upgrade else {})
        redshift.add_response("update_usage_limit" if upgrade else "create_usage_limit", {})
        redshift.add_response("get_namespace", {"namespace": {"adminPasswordSecretArn": "admin"}})
        for _ in (WRITER, READER):
            secrets.add_response("get_secret_value", {"SecretString": '{"password": "Hunter2"}'})
        assert (
            answer_of(custom_resources.prepare_warehouse, WorkgroupArn="arn", RpuHours="400")["Status"]
            == "SUCCESS"
        )
    assert sent[0].startswith(f"{'ALTER' if upgrade else 'CREATE'} USER {WRITER} ")
    assert any(sql.startswith("CREATE VIEW visits ") for sql in sent)
    assert not any("Hunter2" in sql for sql in sent)


def test_a_password_is_hashed_as_in_redshifts_manual():
    assert user_statements({"user1": "ez"}, ())[0].endswith("'md5153c434b4b77c89e6b94f12c5393af5b'")
