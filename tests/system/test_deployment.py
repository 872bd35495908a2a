import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from services.job import Limits
from tests.simulation import raced
from tests.support import ROOT, Api, free_port, problem, serve, wait_until
from tests.system.proxy import nginx


@pytest.fixture
def cluster():
    with ExitStack() as stack:
        replicas = [stack.enter_context(serve()) for _ in range(2)]
        port = stack.enter_context(nginx([replica.port for replica in replicas]))
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False)
        yield Api(stack.enter_context(client)), replicas, stack


def test_bodies_up_to_the_limit_pass_and_larger_get_the_services_error(cluster):
    api, limit = cluster[0], Limits().max_body_bytes
    season = (ROOT / "examples/season.csv").read_bytes()
    padded = season.replace(b"SIM", b"S" * 40_000)
    assert len(padded) > 0.9 * limit
    assert api.ok("/calibrate/file", files=[("season.csv", padded)])["n"] == 1520
    body = b'{"odds": [2, 2]}'.ljust(limit)
    assert api.client.post("/shin", content=body).json()["z"] == 0
    for content in (body + b" ", iter([body, b" "])):
        assert (
            f"{limit:,}"
            in problem(api.client.post("/shin", content=content), "too_large")["detail"]
        )


def test_events_are_not_held_back(cluster):
    api = cluster[0]
    body = raced(api, {"name": "henery"}, 400, 8, seed=1) | {"models": ["extended_henery"]}
    headers = {"accept": "text/event-stream"}
    with api.client.stream("POST", "/calibrate/races", json=body, headers=headers) as response:
        arrivals = [(time.monotonic(), line) for line in response.iter_lines() if line]
    assert "best" in json.loads(arrivals[-1][1].removeprefix("data: "))
    # Buffered events would arrive in one or two bursts.
    assert len({round(moment, 2) for moment, _ in arrivals}) > 10


def test_no_request_is_lost_when_replicas_die_or_restart(cluster):
    api, replicas, stack = cluster
    statuses, deadline = [], [time.monotonic() + 90]

    def call():
        while time.monotonic() < deadline[0]:
            statuses.append(api.send("/shin", odds=[2, 2]).status_code)

    with ThreadPoolExecutor(4) as threads:
        callers = [threads.submit(call) for _ in range(4)]
        try:
            for index, stop in ((0, "kill"), (1, "terminate"), (0, "terminate")):
                old = replicas[index]
                wait_until(lambda old=old: 'path="/shin"' in old.client.get("/metrics").text)
                getattr(old.process, stop)()
                old.process.wait(30)
                new = replicas[index] = stack.enter_context(serve(port=old.port))
                wait_until(lambda new=new: 'path="/shin"' in new.client.get("/metrics").text)
        finally:
            deadline[0] = 0
    assert ([caller.result() for caller in callers], set(statuses)) == ([None] * 4, {200})
    for replica in replicas:
        replica.process.terminate()
        replica.process.wait(30)
    problem(api.send("/shin", odds=[2, 2]), "busy")


def test_the_kubernetes_manifests_fit_their_schema(tmp_path):
    validate = [Path(sys.executable).with_name("kubernetes-validate"), "--strict"]
    manifests, misspelt = ROOT / "deploy/kubernetes.yaml", tmp_path / "misspelt.yaml"
    misspelt.write_text(manifests.read_text().replace("livenessProbe", "livenesProbe"))
    assert subprocess.run([*validate, manifests]).returncode == 0
    assert subprocess.run([*validate, misspelt]).returncode != 0


def test_the_log_has_the_clients_address_and_nginxs_errors_the_request_id(tmp_path):
    transport = httpx.HTTPTransport(local_address="127.0.0.9")
    with (
        (tmp_path / "log").open("w") as log,
        serve(log=log, trusted_proxies="127.0.0.1") as replica,
        nginx([replica.port]) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=transport) as client,
    ):
        answered = client.get("/health", headers={"x-forwarded-for": "192.0.2.7"})
        replica.process.terminate()
        replica.process.wait(30)
        refused = client.get("/health", headers={"x-request-id": "trace-1"})
        assert (refused.status_code, refused.headers["x-request-id"]) == (503, "trace-1")
        assert client.post("/shin", content=b" " * (2**26 + 1)).headers["x-request-id"]
    entry = json.loads((tmp_path / "log").read_text())
    assert (entry["client"], entry["request_id"]) == ("127.0.0.9", answered.headers["x-request-id"])


def test_the_images_health_check_ignores_http_proxy():
    command = (ROOT / "Dockerfile").read_text().partition("    CMD python")[2].splitlines()[0]

    def healthy(port):
        environment = {"BOOKSUM_PORT": str(port), "http_proxy": f"http://127.0.0.1:{free_port()}"}
        check = subprocess.run(sys.executable + command, shell=True, env=environment)
        return check.returncode == 0

    with serve() as server:
        assert (healthy(server.port), healthy(free_port())) == (True, False)
