"""The service under load and at its limits, on loopback. Arguments choose the sections.

Needs wrk, and for `failover` nginx.
"""

import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks import inputs, jobs
from benchmarks.harness import (
    as_json,
    ask,
    connect,
    duration,
    heading,
    megabytes,
    memory_used,
    row,
    send,
    warm_up,
    watching_memory,
)
from tests.support import serve
from tests.system.proxy import nginx

EXTREMES = [entry for extremes in jobs.each("extremes").values() for entry in extremes()]
SHIN = as_json("/shin", odds=[2.6, 2.4, 4.3])


@contextmanager
def hammering(port, connections, seconds):
    """Yields a dict that holds wrk's figures once the block ends, which also stops it."""
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "post.lua")
        script.write_text(f"wrk.method = 'POST'\nwrk.body = '{SHIN.body.decode()}'\n")
        options = f"-t1 -c{connections} -d{seconds}s --timeout 30s --latency".split()
        command = ["wrk", *options, "-s", script, f"http://127.0.0.1:{port}/shin"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            try:
                yield figures
            finally:
                wrk.send_signal(signal.SIGINT)
            report = wrk.stdout.read()
    failures = "".join(re.findall(r"(?:Socket errors|responses):(.*)", report))
    figures["errors"] = sum(map(int, re.findall(r"\d+", failures)))
    figures["requests"] = format(int(re.search(r"(\d+) requests in", report)[1]), ",")
    figures["p99"] = re.search(r"99%\s+(\S+)", report)[1]


def start():
    began = time.perf_counter()
    with serve() as server:
        ask(server, SHIN)
        print(f"From start to the first answered /shin: {duration(time.perf_counter() - began)}")


def soak():
    with serve() as server:
        warm_up(server)
        with hammering(server.port, 64, 61) as figures:
            memory = []
            for _ in range(6):
                time.sleep(10)
                memory.append(f"{memory_used(server) / 1e6:.1f}")
    print(f"64 connections for 60 s: {figures}; MB of memory every 10 s: {', '.join(memory)}")


def latency():
    requests = {
        "calibration of 1,000,000 rows, 4 covariates": as_json(
            "/calibrate", **inputs.calibration(10**6, 4)
        ),
        "batch of 1,000,000 markets of 8": as_json("/shin/batch", odds=inputs.markets(10**6, 8)),
        "fit of 100,000 races of 14": as_json("/calibrate/races", **inputs.race_results(10**5, 14)),
    }
    heading("Beside 64 connections on `/shin`", "Took", "`/shin` requests", "Errors", "p99")
    with serve() as server:
        warm_up(server)
        for name, request in requests.items():
            with hammering(server.port, 64, 600) as figures:
                began = time.perf_counter()
                send(connect(server.port), request)
                took = time.perf_counter() - began
            row(name, duration(took), figures["requests"], figures["errors"], figures["p99"])


def failover():
    with ExitStack() as stack:
        replicas = [stack.enter_context(serve()) for _ in range(2)]
        port = stack.enter_context(nginx([replica.port for replica in replicas]))
        with hammering(port, 64, 120) as figures:
            for index, how in ((0, signal.SIGKILL), (1, signal.SIGTERM), (0, signal.SIGTERM)):
                time.sleep(3)
                replicas[index].process.send_signal(how)
                replicas[index].process.wait(30)
                time.sleep(2)
                replicas[index] = stack.enter_context(serve(port=replicas[index].port))
            time.sleep(3)
    print(f"Behind nginx, killing one replica and then restarting each in turn: {figures}")


def limits():
    heading("Limit", "Just inside", "Answered in", "Peak memory", "Just past: refused in")
    for limit, description, build in EXTREMES:
        inside, past = build(0), build(1)
        with serve() as server:
            warm_up(server)
            began = time.perf_counter()
            assert limit.encode() in send(connect(server.port), past, 413), limit
            refused = time.perf_counter() - began
            with watching_memory(server) as samples:
                began = time.perf_counter()
                send(connect(server.port), inside)
                answered = time.perf_counter() - began
        row(
            f"`{limit}`",
            description,
            duration(answered),
            megabytes(max(samples)),
            duration(refused),
        )
    with serve() as server:
        began, connection = time.perf_counter(), connect(server.port)
        connection.request("POST", "/shin", (b" " * size for size in [2**20] * 64 + [1]))
        assert connection.getresponse().status == 413
        row("`max_body_bytes`, chunked", "", "", "", duration(time.perf_counter() - began))


def saturation():
    """Every place in the queue holds a body of the largest size, of the hungriest kind."""
    _, _, build = next(e for e in jobs.each("extremes")["margins"]() if e[0] == "max_values")
    request = build(0)
    request = type(request)(request.path, request.body.ljust(64 * 2**20))

    def status(server):
        connection = connect(server.port)
        connection.request("POST", request.path, request.body)
        response = connection.getresponse()
        while response.read(2**20):
            pass
        return response.status

    with serve() as server, ThreadPoolExecutor(20) as threads, watching_memory(server) as samples:
        statuses = list(threads.map(status, [server] * 20))
    counts = {code: statuses.count(code) for code in sorted(set(statuses))}
    print(f"20 of the largest requests at once: statuses {counts}, peak {megabytes(max(samples))}")


if __name__ == "__main__":
    sections = {s.__name__: s for s in (start, soak, latency, failover, limits, saturation)}
    for name in sys.argv[1:] or sections:
        sections[name]()
