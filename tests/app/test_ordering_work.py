"""A small /ordering request does little work on the event loop, or else moves to a worker.

Work is measured in calls and in bytes allocated, which unlike time are the same on every run.
"""

import json
import sys
import tracemalloc
from random import Random

import pytest

from app.http.gateway import LIGHT_ALLOWANCE, LIGHT_BYTES
from app.http.operation import Call, Operation
from app.routes.ordering import ordering, ordering_batch
from services.job import Job, Limits, OverAllowanceError
from services.margins import Method
from services.ordering.pools import Pool

ONE, BATCH = Operation("/ordering", ordering), Operation("/ordering/batch", ordering_batch)
TINY_CHANCES = {
    "probabilities": [0.5, 0.5, *[1.5e-14] * 38],
    "positions": 1,
    "model": {"name": "extended_henery", "delta": 0, "gamma": 0.6, "kappa": -0.1},
}


def serve(operation, body):
    """The status, or None if the request is sent on to a worker."""
    call, job = Call(operation.path, b"", b"application/json"), Job(Limits(), LIGHT_ALLOWANCE)
    try:
        return operation.run(call, body, job).status
    except OverAllowanceError:
        return None


def random_field(random, runners):
    floor = random.choice([1, 0.1, 1e-2, 1e-5, 1e-11, 1e-45])
    favourites = random.choice([0, 1, 2])
    weights = [
        floor ** (i >= favourites if favourites else random.random()) for i in range(runners)
    ]
    return [float(f"{weight / sum(weights):.3g}") for weight in weights]


def random_model(random):
    extended = {
        "delta": random.choice([-3, 0, 3]),
        "gamma": random.choice([-3, -0.6, 0, 0.6, 3]),
        "kappa": random.choice([-0.3, -0.1, 0, 0, 0.1, 0.3]),
    }
    return random.choice(
        [
            {"name": "henery"},
            {"name": "harville"},
            {"name": "stern", "shape": random.choice([0.5, 4, 999]) + random.random() / 100},
            {"name": "discount", "exponents": [5 * random.random()] * random.choice([1, 200])},
            {"name": "extended_henery", **extended},
            {"name": "extended_henery", "kappa": extended["kappa"]},
            {"name": "taylor"},
        ]
    )


def random_request(seed):
    random = Random(seed)
    runners = random.choice([2, 3, 4, 6, 9, 14, 20, 40, 90, 200])
    body = {"model": random_model(random), "positions": random.choice([1, 1, 2, 3, 6, 20, 200])}
    if runners > 3 and random.random() < 0.3:
        body |= {"pools": random.sample(list(Pool), random.choice([1, 7])), "top": 1}
    operation, count = random.choice([ONE, ONE, BATCH]), random.choice([1, 3, 10, 40, 150, 600])
    sizes = [random.choice([runners, random.randint(2, runners)]) for _ in range(count)]
    rows = [random_field(random, n) for n in (sizes if operation is BATCH else [runners])]
    name = random.choice(["probabilities", "odds"])
    if name == "odds":
        rows = [[float(f"{max(0.9 / p, 1.01):.3g}") for p in row] for row in rows]
        body["method"] = random.choice([m for m in Method if m is not Method.BETA])
    body[name] = rows if operation is BATCH else rows[0]
    if operation is ONE:
        width = min(random.choice([2, 5, 12, 200]), runners)
        depth = min(random.choice([1, 2, 3, 5, 12, 200]), runners)
        some = random.sample(range(runners), width)
        straight = [[runner] for runner in range(depth)]
        extras = [
            {},
            {"scratched": list(range(runners - width))},
            {"tickets": [{"positions": [some] * min(depth, width)}] * count},
            {"tickets": [{"positions": straight}] * count},
            {"matchups": [some] * count},
        ]
        body |= random.choice(extras)
    return operation, json.dumps(body, separators=(",", ":")).encode()


def measure(operation, body):
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += event.endswith("call")

    tracemalloc.start()
    sys.setprofile(count)
    try:
        status = serve(operation, body)
        return status, calls, tracemalloc.get_traced_memory()[1]
    finally:
        sys.setprofile(None)
        tracemalloc.stop()


def test_random_small_requests_do_little_work():
    statuses = []
    for seed in range(150):
        operation, body = random_request(seed)
        if len(body) <= LIGHT_BYTES:
            status, calls, peak = measure(operation, body)
            assert calls < 30_000, seed
            assert peak < 12e6, seed
            statuses.append(status)
    assert {200, None} <= set(statuses) <= {200, 413, 422, None}
    assert min(statuses.count(200), statuses.count(None)) > 20


def test_tiny_chances_go_to_a_worker():
    status, _, peak = measure(ONE, json.dumps(TINY_CHANCES).encode())
    assert status is None
    assert peak < 4e6


@pytest.mark.parametrize(
    "model",
    [
        {"name": "henery"},
        {"name": "harville"},
        {"name": "discount"},
        {"name": "stern", "shape": 4.321},
        {"name": "extended_henery", "kappa": 0.05},
        {"name": "extended_henery", "delta": 0, "gamma": 0.58},
    ],
    ids=str,
)
def test_an_ordinary_race_stays_on_the_event_loop(model):
    odds = [3.2, 4.8, 7, 9, 11, 14, 17, 21, 26, 34, 41, 51, 67, 99]
    body = {"odds": odds, "pools": ["trifecta"], "model": model}
    assert serve(ONE, json.dumps(body).encode()) == 200
