"""How often each check of Henery's model rejects on simulated races, true or not."""

from collections import Counter

import numpy as np

from benchmarks.harness import heading, row
from services.ordering.model import MODELS, Goal
from services.ordering.running_times import Henery
from services.races.checks import CheckedBet, check_model
from services.races.sample import Sample
from tests.simulation import running_times, win_chances

TRUTHS = {
    "Henery": {"name": "henery"},
    "Stern, shape 4": {"name": "stern", "shape": 4},
    "Harville": {"name": "harville"},
}


def rejection_rates(truth, races, samples, runners=8, alpha=0.01):
    """One card of races is run again for each sample, with times drawn from `truth`."""
    random = np.random.default_rng(races)
    win = win_chances(random, races, runners)
    model = MODELS[truth["name"]](**{key: truth[key] for key in truth.keys() - {"name"}})
    abilities, rejections = model.solve(win, Goal(1)).abilities, Counter()
    for _ in range(samples):
        by_finish = np.take_along_axis(win, running_times(random, abilities, truth).argsort(), 1)
        sample = Sample(by_finish.ravel(), np.full(races, runners), np.full(races, 3))
        checks = check_model(Henery(), sample, 3, alpha)
        rejections.update({bet: int(check.test.rejected) for bet, check in checks.items()})
    return {bet: count / samples for bet, count in rejections.items()}


if __name__ == "__main__":
    heading("Races", "Results follow", "Samples", *(f"`{bet}`" for bet in CheckedBet))
    for races, trials in ((500, 2000), (2000, 1000)):
        for name, truth in TRUTHS.items():
            samples = trials if name == "Henery" else trials // 10
            rates = rejection_rates(truth, races, samples).values()
            row(f"{races:,}", name, f"{samples:,}", *(f"{rate:.1%}" for rate in rates))
