"""The service as a running process: its command, workers, queue, logs and metrics."""

import json
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.simulation import raced
from tests.support import BOOKSUM, is_listening, problem, serve, serve_in_process, wait_until

EVENTS = {"accept": "text/event-stream"}
MARKET = {"odds": [2.6, 2.4, 4.3]}
BATCH = {"odds": [[2.6, 2.4, 4.3]] * 5000}


@pytest.fixture(scope="module")
def long_fit(api):
    """Takes about a minute, if it is left to finish."""
    return raced(api, {"name": "henery"}, 4000, 10, seed=1) | {"models": ["extended_henery"]}


@contextmanager
def fitting(server, body):
    with server.client.stream("POST", "/calibrate/races", json=body, headers=EVENTS) as response:
        lines = response.iter_lines()
        assert next(lines) == "event: progress"
        yield lines


def metric(server, name, **labels):
    families = text_string_to_metric_families(server.client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def test_heavy_work_blocks_neither_light_work_nor_outlives_its_client(long_fit):
    with serve(heavy_workers=1, queue_size=0) as server:
        with fitting(server, long_fit):
            (worker,) = server.children()
            assert worker.environ()["OPENBLAS_NUM_THREADS"] == "1"
            server.api.ok("/shin", MARKET)
            server.api.ok("/ordering", MARKET)
            assert server.client.get("/health").json()["status"] == "ok"
            refused = server.api.send("/shin/batch", BATCH)
            problem(refused, "busy")
            assert int(refused.headers["retry-after"]) > 0
            assert metric(server, "booksum_heavy_requests") == 1
        wait_until(lambda: not worker.is_running(), seconds=5)
        server.api.ok("/shin/batch", BATCH)


def test_a_worker_that_dies_costs_one_request(long_fit):
    with serve(heavy_workers=1) as server, ThreadPoolExecutor() as threads:
        with fitting(server, long_fit) as lines:
            waiting = threads.submit(server.api.ok, "/shin/batch", BATCH)
            wait_until(lambda: metric(server, "booksum_heavy_requests") == 2)
            server.children()[0].kill()
            *_, event, data, _ = lines
        assert (event, json.loads(data[6:])["code"]) == ("event: error", "worker_lost")
        assert len(waiting.result()["z"]) == 5000

        (worker,) = server.children()
        before = worker.cpu_times().user
        plain = threads.submit(server.api.send, "/calibrate/races", long_fit)
        wait_until(
            lambda: (
                metric(server, "booksum_heavy_requests") and worker.cpu_times().user > before + 0.3
            )
        )
        worker.kill()
        problem(plain.result(), "worker_lost")

        server.api.ok("/shin/batch", BATCH)
        (idle,) = server.children()
        idle.kill()
        wait_until(lambda: idle.status() == "zombie")
        server.api.ok("/shin/batch", BATCH)
        assert metric(server, "booksum_workers_lost_total") == 3


def test_sigterm_lets_a_request_finish_and_leaves_no_process(long_fit):
    with serve() as server:
        with fitting(server, long_fit | {"models": ["stern"]}) as lines:
            workers = server.children()
            server.process.terminate()
            assert "event: result" in list(lines)
        server.process.wait(20)
        assert not any(worker.is_running() for worker in workers)


def test_metrics_add_up_across_serving_processes_and_logs_are_json(tmp_path):
    with (tmp_path / "log").open("w") as log, serve(workers=2, log=log) as server:
        with ThreadPoolExecutor(8) as threads:
            list(
                threads.map(
                    lambda _: httpx.post(f"{server.url}/shin", json=MARKET, trust_env=False),
                    range(40),
                )
            )
        wait_until(
            lambda: metric(server, "booksum_requests_total", path="/shin", status="200") == 40
        )
        assert metric(server, "booksum_request_duration_seconds_count", path="/shin") == 40
        kept = server.client.get('/no%0A"such', headers={"x-request-id": "trace-1"})
        replaced = server.client.get("/health", headers={"x-request-id": 'bad "id"'})
        wait_until(
            lambda: metric(server, "booksum_requests_total", path="other", status="404") == 1
        )
    text = (tmp_path / "log").read_text()
    entries = {entry["request_id"]: entry for entry in map(json.loads, text.splitlines())}
    assert len(entries) == text.count("\n")
    assert (kept.headers["x-request-id"], entries["trace-1"]["path"]) == ("trace-1", '/no\n"such')
    assert entries[replaced.headers["x-request-id"]]["status"] == 200
    assert '"' not in replaced.headers["x-request-id"]
    assert "odds" not in text


def test_bodies_that_are_too_long_or_stall():
    with serve(max_body_bytes=100_000, client_timeout=0.3) as server:
        chunked = server.client.post("/shin", content=(b" " * 10_000 for _ in range(11)))
        assert "max_body_bytes" in problem(chunked, "too_large")["detail"]
        for length, sent, status in ((100_001, 0, b"413"), (90_000, 50_000, b"408")):
            with socket.create_connection(("127.0.0.1", server.port), timeout=10) as connection:
                head = b"POST /shin HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % length
                connection.sendall(head + b" " * sent)
                assert connection.recv(100).split()[1] == status
        assert metric(server, "booksum_heavy_requests") == 0


def test_a_short_response_arrives_whole_or_not_at_all():
    request = b'POST /shin HTTP/1.1\r\nHost: x\r\nContent-Length: 14\r\n\r\n{"odds":[2,2]}'
    with serve() as server, socket.create_connection(("127.0.0.1", server.port), 10) as connection:
        for _ in range(500):
            connection.sendall(request)
            assert connection.recv(4096).endswith(b'"z":0.0}')
        assert server.client.head("/health", headers={"connection": "close"}).is_success


def test_a_folder_named_app_does_not_shadow_the_service(tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/__init__.py").write_text("raise SystemExit")
    with serve(cwd=tmp_path) as server:
        server.api.ok("/shin/batch", BATCH)


def test_a_bad_setting_is_named():
    environment = os.environ | {"BOOKSUM_MAX_RUNNERS": "many"}
    done = subprocess.run(
        [BOOKSUM, "serve"], env=environment, capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stderr.split(":")[:2]) == (1, ["booksum", " max_runners"])


def test_api_keys():
    with serve_in_process(api_keys="first, second") as api:
        for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": "Basic first"}):
            for response in (
                api.client.post("/shin", json=MARKET, headers=headers),
                api.client.get("/metrics", headers=headers),
            ):
                problem(response, "unauthorized")
                assert response.headers["www-authenticate"] == "Bearer"
        headers = {"authorization": "bearer second"}
        assert api.client.post("/shin", json=MARKET, headers=headers).is_success
        assert api.client.get("/metrics", headers=headers).is_success
        assert all(
            api.client.get(path).is_success for path in ("/", "/health", "/docs", "/openapi.json")
        )


def test_cors_is_off_until_configured(api):
    origin = {"origin": "https://app.example"}
    assert (
        "access-control-allow-origin"
        not in api.client.post("/shin", json=MARKET, headers=origin).headers
    )
    with serve_in_process(cors_origins="https://app.example", api_keys="key") as allowed:
        ask = {
            "access-control-request-method": "POST",
            "access-control-request-headers": "authorization,content-type",
        }
        assert allowed.client.options("/shin", headers=origin | ask).is_success
        for sender, expected in (
            ("https://app.example", "https://app.example"),
            ("https://other.example", None),
        ):
            response = allowed.client.post("/shin", json=MARKET, headers={"origin": sender})
            assert response.headers.get("access-control-allow-origin") == expected


def test_work_is_stopped_at_the_time_limit(long_fit):
    with serve(max_seconds=1, heavy_workers=1) as server:
        (worker,) = wait_until(server.children)
        assert "max_seconds" in server.api.refused("too_large", "/calibrate/races", long_fit)
        wait_until(lambda: not worker.is_running(), seconds=5)
        assert metric(server, "booksum_heavy_requests") == 0


def test_several_processes_forget_a_dead_one_and_close_the_port_at_once(long_fit):
    with serve(workers=2) as server:
        with suppress(httpx.TransportError), fitting(server, long_fit):
            assert metric(server, "booksum_heavy_requests") == 1
            workers = [p for p in server.children() if "app.workers.worker" in p.cmdline()]
            wait_until(lambda: any(worker.status() == "running" for worker in workers))
            for parent in [worker.parent() for worker in workers]:
                parent.kill()
            for worker in workers:
                worker.kill()
        with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as server.client:
            wait_until(lambda: metric(server, "booksum_heavy_requests") == 0)
            with fitting(server, long_fit):
                server.process.terminate()
                wait_until(lambda: not is_listening(server.port), seconds=5)
                assert server.process.poll() is None
