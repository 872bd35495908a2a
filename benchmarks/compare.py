"""The rows of `make bench`. A trial is a server and the request to send it."""

import sys

import numpy as np

from benchmarks.harness import (
    connect,
    cpu_per_request,
    duration,
    megabytes,
    row,
    send,
    warm_up,
    watching_memory,
)
from tests.support import serve

PEERS = [
    sys.executable,
    "-m",
    "uvicorn",
    "benchmarks.peers:app",
    "--log-level",
    "error",
    "--timeout-keep-alive",
    "900",
]


notes = []


def faster(job, against, ours, theirs, target, rounds=3):
    mine, other = cpu_per_request(ours, theirs, rounds=rounds)
    verdict = "" if other / mine >= target else " **missed**"
    row(
        job,
        duration(mine),
        against,
        duration(other),
        f"{other / mine:.1f}x faster",
        f"{target}x{verdict}",
    )


def within(job, against, ours, base, target):
    mine, other = cpu_per_request(ours, base)
    verdict = f"at most {target}x" + " **missed**" * (mine / other > target) if target else ""
    row(
        job,
        duration(mine),
        against,
        duration(other),
        f"{mine / other:.2f}x the time",
        verdict,
    )


def aim(job, ours, target):
    (mine,) = cpu_per_request(ours)
    row(
        job,
        duration(mine),
        "",
        "",
        "",
        duration(target) + ("" if mine <= target else " **missed**"),
    )


def note_memory(job, request):
    with serve() as fresh:
        warm_up(fresh)
        with watching_memory(fresh) as samples:
            send(connect(fresh.port), request)
    notes.append(f"Peak memory of all processes, {job}: {megabytes(max(samples))}.")


def same(found, expected, tolerance):
    """Both sides must have done the same job."""
    error = np.abs(np.array(found) - expected).max()
    assert error < tolerance, error
