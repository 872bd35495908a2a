"""Ordinary clients and proxies, slow and idle ones included, against a running service."""

import gzip
import json
import resource
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from fastapi import Depends, FastAPI
from fastapi.routing import APIRoute
from fastapi.testclient import TestClient

from app.main import create_app
from app.routes import OPERATIONS, margins
from app.settings import Settings
from tests.support import problem, serve, serve_in_process

MARKET = b'{"odds":[2,2]}'
BATCH = {"odds": [[2.6, 2.4, 4.3]] * 5000}


@pytest.fixture(scope="module")
def server():
    with serve(client_timeout=0.6, max_body_bytes=2**20, heavy_workers=2, queue_size=1) as running:
        yield running


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=10)


def head(length, more=b""):
    return b"POST /shin HTTP/1.1\r\nHost: x\r\n%sContent-Length: %d\r\n\r\n" % (more, length)


@pytest.mark.parametrize("pause", [0, 0.05])
def test_an_offer_of_http2_is_declined_and_the_body_is_read(server, pause):
    offer = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
    with connect(server) as connection:
        for _ in range(2):
            for part in (head(len(MARKET), offer), MARKET):
                connection.sendall(part)
                time.sleep(pause)
            assert connection.recv(4096).endswith(b'"z":0.0}')


def test_a_short_body_that_stops_arriving_times_out(server):
    with connect(server) as connection:
        connection.sendall(head(len(MARKET)) + MARKET[:5])
        assert connection.recv(4096).split()[1] == b"408"


def test_trickling_uploads_time_out_and_shut_nobody_out(server):
    server.api.ok("/shin/batch", BATCH)
    with ExitStack() as stack:
        uploads = [stack.enter_context(connect(server)) for _ in range(18)]
        for upload in uploads:
            upload.sendall(head(900_000) + b" " * 1000)
        server.api.ok("/shin/batch", BATCH)
        for _ in range(5):
            time.sleep(0.2)
            for upload in uploads:
                upload.sendall(b" ")
        # Each has paused for less than client_timeout, and its answer is already waiting.
        answers = [upload.recv(4096, socket.MSG_DONTWAIT).split()[1] for upload in uploads]
    assert answers == [b"408"] * 18


def test_many_idle_connections_do_not_stop_a_worker_from_starting():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 4096)), hard))
    with serve() as server, ExitStack() as stack, ThreadPoolExecutor() as threads:
        for _ in range(1100):
            stack.enter_context(connect(server))
        server.api.ok("/shin", odds=[2, 2])
        for worker in server.children():
            worker.kill()
        answers = [threads.submit(server.api.send, "/shin/batch", BATCH) for _ in range(3)]
        assert sorted(answer.result().status_code for answer in answers)[:2] == [200, 200]


def test_a_refusal_reaches_a_client_that_is_still_sending():
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with serve(api_keys="key") as server:
        for megabytes, headers, status in (
            (8, {}, 401),
            (68, {"authorization": "Bearer key"}, 413),
        ):
            request = urllib.request.Request(
                f"{server.url}/shin", b" " * megabytes * 10**6, headers
            )
            with pytest.raises(urllib.error.HTTPError) as refused:
                opener.open(request)
            with refused.value as response:
                assert json.load(response)["status"] == status


def test_gzip_is_read_within_the_limit_and_other_encodings_are_refused(server):
    def post(content, encoding):
        return server.client.post("/shin", content=content, headers={"content-encoding": encoding})

    assert post(gzip.compress(MARKET), "GZIP").json()["z"] == 0
    bomb = gzip.compress(MARKET.ljust(2**20 + 1))
    assert "max_body_bytes" in problem(post(bomb, "gzip"), "too_large")["detail"]
    for damaged in (MARKET, gzip.compress(MARKET)[:-9]):
        assert "unpacked" in problem(post(damaged, "gzip"), "invalid_request")["detail"]
    refused = problem(post(MARKET, "br"), "unsupported_encoding")
    assert (refused["status"], refused["type"]) == (415, "urn:booksum:error:unsupported_encoding")


@pytest.mark.parametrize(("trusted", "logged"), [("", "127.0.0.1"), ("127.0.0.0/8", "192.0.2.7")])
def test_a_forwarded_address_is_believed_only_from_a_trusted_proxy(tmp_path, trusted, logged):
    with (tmp_path / "log").open("w") as log, serve(log=log, trusted_proxies=trusted) as server:
        server.client.get("/health", headers={"x-forwarded-for": "192.0.2.7"})
    assert json.loads((tmp_path / "log").read_text())["client"] == logged


def check_served(client, prefix, linked):
    assert client.post(f"{prefix}/shin", content=MARKET).json()["z"] == 0
    assert len(client.post(f"{prefix}/shin/batch", json=BATCH).json()["z"]) == 5000
    assert client.get(f"{prefix}/openapi.json").json()["servers"] == [{"url": linked}]
    assert f"{linked}/static-offline-docs/swagger-ui.css" in client.get(f"{prefix}/docs").text
    for path in ("/", "/static/style.css", "/static-offline-docs/swagger-ui.css", "/health"):
        assert client.get(prefix + path).status_code == 200, path
    assert 'path="/shin"' in client.get(f"{prefix}/metrics").text


def test_a_root_path_works_whether_or_not_the_proxy_strips_it():
    with serve_in_process(root_path="api/") as api:
        for prefix in ("/api", ""):
            check_served(api.client, prefix, "/api")
        assert api.client.get("/api", follow_redirects=False).headers["location"] == "/api/"


def test_the_application_can_be_mounted():
    inner = create_app(Settings(access_log=False))
    outer = FastAPI(lifespan=lambda _: inner.router.lifespan_context(inner))
    outer.mount("/api", inner)
    with TestClient(outer) as client:
        check_served(client, "/api", "/api")


def test_operations_are_routes_that_dependencies_reach():
    app, calls = create_app(Settings(access_log=False)), []
    assert {route.path for route in app.routes if isinstance(route, APIRoute)} >= set(OPERATIONS)
    app.include_router(
        margins.router, prefix="/v1", dependencies=[Depends(lambda: calls.append(1))]
    )
    client = TestClient(app)
    assert (client.post("/v1/shin", content=MARKET).json()["z"], calls) == (0, [1])
    problem(client.post("/v1/shin", content=b"{"), "invalid_json")


def test_the_serving_process_imports_no_heavy_library():
    script = "import sys, app.main; app.main.create_app().openapi(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"polars", "statsmodels", "matplotlib", "pandas"} & set(loaded) == set()


def test_windows_gets_a_plain_message():
    script = "import os, app.cli; os.name = 'nt'; app.cli.main()"
    done = subprocess.run([sys.executable, "-c", script, "serve"], capture_output=True, text=True)
    assert (done.returncode, "WSL" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_a_head_without_a_body_is_not_held_back(server):
    with connect(server) as connection:
        connection.sendall(b"HEAD /health HTTP/1.1\r\nHost: x\r\n\r\n")
        assert connection.recv(4096).split()[1] == b"200"
        connection.sendall(head(len(MARKET), b"Expect: 100-continue\r\n"))
        assert connection.recv(4096).split()[1] == b"100"
        connection.sendall(MARKET)
        assert connection.recv(4096).endswith(b'"z":0.0}')
