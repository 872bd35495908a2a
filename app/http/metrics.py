"""Prometheus metrics. With several serving processes they are summed through shared files."""

import os
from functools import cache
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead

_SECONDS = (0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        labels = ("path", "status")
        requests = Counter("booksum_requests", "Requests answered.", labels, registry=registry)
        durations = Histogram(
            "booksum_request_duration_seconds",
            "Time from the start of a request to the end of its response.",
            labels,
            registry=registry,
            buckets=_SECONDS,
        )
        self.heavy_requests = Gauge(
            "booksum_heavy_requests",
            "Heavy requests running or waiting.",
            registry=registry,
            multiprocess_mode="livesum",
        )
        self.workers_lost = Counter(
            "booksum_workers_lost", "Worker processes that died.", registry=registry
        )
        self._series = cache(lambda *key: (requests.labels(*key), durations.labels(*key)))

    def record(self, path: str, status: int, seconds: float) -> None:
        count, duration = self._series(path, status)
        count.inc()
        duration.observe(seconds)

    def render(self) -> bytes:
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        _forget_dead_processes()
        combined = CollectorRegistry()
        MultiProcessCollector(combined)  # type: ignore[no-untyped-call]
        return generate_latest(combined)


def _forget_dead_processes() -> None:
    """A process that was killed leaves its last count of heavy requests behind."""
    for file in Path(os.environ["PROMETHEUS_MULTIPROC_DIR"]).glob("gauge_live*.db"):
        process = int(file.stem.rpartition("_")[2])
        try:
            os.kill(process, 0)
        except OSError:
            mark_process_dead(process)  # type: ignore[no-untyped-call]
