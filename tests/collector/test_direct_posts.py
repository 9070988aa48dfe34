"""A post gets the same answer, in the same order, however its bytes are cut."""

import json
import re
import socket
import time

from tests.wire import event


def post(*events, body=None, headers=""):
    body = json.dumps({"events": events}) if body is None else body
    return (
        f"POST /v1/events HTTP/1.1\r\nHost: a\r\n{headers}Content-Length: {len(body)}\r\n\r\n{body}".encode()
    )


def statuses(server, pieces, count):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for piece in pieces:
            connection.sendall(piece)
            time.sleep(0.001)
        received = b""
        while len(found := re.findall(rb"HTTP/1.1 (\d{3})", received)) < count:
            received += (more := connection.recv(1 << 16))
            assert more, received
        return list(map(int, found))


def test_whole_cut_and_pipelined_requests(serve, sql):
    server = serve("--site", "news.example")
    ids = iter(range(1000))

    def good(headers=""):
        return post(event(id=f"e{next(ids)}", time=round(time.time() * 1000)), headers=headers)

    bad, health = post(body="[]"), b"GET /health HTTP/1.1\r\nHost: a\r\n\r\n"
    mixed = [good(), bad, good(), health, post(), good(), bad] * 3
    assert statuses(server, mixed, 21) == [204, 400, 204, 200, 204, 204, 400] * 3
    first, second = good(), good()
    assert (
        statuses(server, [first[:30], first[30:-5], first[-5:] + second[:9], second[9:], good()], 3)
        == [204] * 3
    )
    assert statuses(server, [good() + bad + good()], 3) == [204, 400, 204]
    assert statuses(server, [good("Connection: close\r\n")], 1) == [204]
    assert statuses(server, [good("Content-Length: 3\r\n")], 1) == [400]
    # A body that looks like a request is still only a body.
    inner = good()
    assert statuses(server, [post(body=inner.decode())[: -len(inner)], inner, health], 2) == [400, 200]
    # The mixed requests brought their three events three times.
    assert sql("SELECT count(*) FROM events") == [["9"]]
    assert "Traceback" not in server.stop()
