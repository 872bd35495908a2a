"""A consensus with `shin` or penaltyblog in a loop, for feeds in which every book is complete."""

from collections import defaultdict
from math import exp, log
from statistics import median
from typing import Any

import shin
from fastapi import APIRouter
from penaltyblog.implied import calculate_implied
from pydantic import BaseModel

router = APIRouter()


class Quote(BaseModel):
    market: str
    source: str
    outcome: str
    odds: float


class Feed(BaseModel):
    quotes: list[Quote]


@router.post("/consensus")
async def with_shin(body: Feed) -> dict[str, Any]:
    return find_consensus(body.quotes, shin.calculate_implied_probabilities)


@router.post("/consensus/penaltyblog")
async def with_penaltyblog(body: Feed) -> dict[str, Any]:
    return find_consensus(body.quotes, lambda odds: calculate_implied(odds, "shin").probabilities)


def find_consensus(quotes, remove_margin):
    feed, markets, bets = defaultdict(lambda: defaultdict(dict)), [], []
    for quote in quotes:
        feed[quote.market][quote.source][quote.outcome] = quote.odds
    for market, books in feed.items():
        outcomes = list(next(iter(books.values())))
        odds = {source: [book[name] for name in outcomes] for source, book in books.items()}
        views = {source: remove_margin(prices) for source, prices in odds.items()}
        middle = [median(column) for column in zip(*views.values(), strict=True)]
        weights = {
            source: max(abs(sum(1 / price for price in odds[source]) - 1), 0.01) ** -2
            for source, view in views.items()
            if all(abs(p - m) <= 0.1 for p, m in zip(view, middle, strict=True))
        }
        total, cells = sum(weights.values()), range(len(outcomes))
        pooled = [exp(sum(w * log(views[s][i]) for s, w in weights.items()) / total) for i in cells]
        fair = [p / sum(pooled) for p in pooled]
        best, sources = zip(*(max((odds[s][i], s) for s in weights) for i in cells), strict=True)
        booksum = sum(1 / price for price in best)
        arbitrage = {"profit": 1 / booksum - 1, "stakes": [1 / b / booksum for b in best]}
        markets.append(
            {
                "market": market,
                "outcomes": outcomes,
                "probabilities": fair,
                "fair_odds": [1 / p for p in fair],
                "sources": len(weights),
                "best_odds": best,
                "best_sources": sources,
                "arbitrage": arbitrage if booksum < 1 else None,
            }
        )
        bets += [
            {"market": market, "outcome": name, "source": source, "odds": price}
            | {"probability": p, "expected_value": p * price - 1}
            for source in weights
            for name, p, price in zip(outcomes, fair, odds[source], strict=True)
            if p * price > 1
        ]
    return {"markets": markets, "bets": sorted(bets, key=lambda bet: -bet["expected_value"])}
