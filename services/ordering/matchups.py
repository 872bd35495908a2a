"""Matchups: which of a few runners finishes ahead of the others, wherever that is."""

from collections.abc import Sequence

from services.errors import InvalidRequestError
from services.job import spend
from services.ordering.race import Race


def read_matchup(race: Race, runners: Sequence[int], *path: str | int) -> list[int]:
    """The runners' numbers among the starters."""
    spend(10 * len(race.win), calls=20)
    if len(runners) < 2:
        raise InvalidRequestError("too_few_outcomes", "needs two runners or more.", *path)
    numbers, seen = race.starter_numbers(), set()
    for slot, runner in enumerate(runners):
        race.check_runner(runner, *path, slot)
        if runner in seen:
            problem = "which is in the matchup already."
            raise InvalidRequestError("repeated", problem, *path, slot, value=runner)
        if runner not in numbers:
            problem = "which does not start. Leave it out of the matchup."
            raise InvalidRequestError("not_a_starter", problem, *path, slot, value=runner)
        seen.add(runner)
    return [numbers[runner] for runner in runners]
