"""Seeded data whose truth is known. None of it uses booksum's own mathematics."""

import numpy as np
from scipy.special import expit, ndtr


def football(matches, seed, beta=1.0, margin=1.05, tilt=0.0):
    """Three-way odds and results. With beta = 1 the method `basic` is exactly calibrated.

    `tilt` is added to the log of the draw's true chance.
    """
    random = np.random.default_rng(seed)
    edge = random.normal(0.25, 0.5, matches).clip(-1.2, 1.6)
    home, away = ndtr(edge - 0.36), ndtr(-edge - 0.36)
    odds = np.round(1 / (margin * np.column_stack([home, 1 - home - away, away])), 2).clip(1.01)
    truth = odds**-beta * np.exp([0, tilt, 0])
    truth /= truth.sum(axis=1, keepdims=True)
    return odds, (random.random((matches, 1)) > truth.cumsum(axis=1)[:, :2]).sum(axis=1)


def running_times(random, abilities, model, size=None):
    """Times drawn straight from the definition of a model."""
    shape = abilities.shape if size is None else (size, len(abilities))
    if model["name"] in ("stern", "harville"):
        return abilities + np.log(random.gamma(model.get("shape", 1), size=shape))
    psi = 0.0
    if model.get("delta") is not None:
        psi = expit(-model["delta"] - model.get("gamma", 0) * abilities)
    common, own = random.normal(size=(*shape[:-1], 1)), random.normal(size=shape)
    spread = np.exp(model.get("kappa", 0) * abilities)
    return abilities + spread * (psi * common + np.sqrt(1 - psi**2) * own)


def discount_orders(random, win, exponents, depth):
    """For each row of `win`, its first finishers in order."""
    weights, orders = np.log(win), []
    for position in range(depth):
        exponent = [1, *exponents][min(position, len(exponents))]
        orders.append((exponent * weights + random.gumbel(size=win.shape)).argmax(axis=1))
        weights = weights.copy()
        weights[np.arange(len(win)), orders[-1]] = -np.inf
    return np.column_stack(orders)


def win_chances(random, races, runners):
    weights = np.exp(random.normal(0, 0.8, (races, runners)))
    return weights / weights.sum(axis=1, keepdims=True)


def raced(api, model, races, runners, seed):
    """A request for /calibrate/races whose results follow `model`."""
    random = np.random.default_rng(seed)
    win = win_chances(random, races, runners)
    priced = api.ok("/ordering/batch", probabilities=win.tolist(), model=model, positions=1)
    abilities = np.array([race["abilities"] for race in priced["results"]])
    finishes = running_times(random, abilities, model).argsort().argsort() + 1
    return {"odds": (1 / win).tolist(), "finishes": finishes.tolist()}
