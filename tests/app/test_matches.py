"""/match and /match/batch."""

import numpy as np
import pytest

CHANCES = ("win", "half_win", "push", "half_loss", "loss")


def five(line):
    return [line[name] for name in CHANCES]


def test_reference_answers(api, reference):
    for case in reference("markets")["match"]:
        found = api.ok("/match", case["request"])
        found |= {
            "nil_nil": found["scores"][0][0],
            "parameter": found["parameter"]["value"] if found["parameter"] else 0,
            "totals": list(map(five, found["totals"])),
            "handicaps": list(map(five, found["handicaps"])),
            "ticket": found["tickets"][0]["probability"],
        }
        for name, expected in case["expect"].items():
            assert found[name] == pytest.approx(np.array(expected), abs=1e-8), name
