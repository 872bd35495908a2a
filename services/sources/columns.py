"""What a user says about where a table has its sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from services.errors import InvalidRequestError, quote
from services.names import name_key


@dataclass(frozen=True)
class SourceColumns:
    """Empty values were not given."""

    sources: Sequence[str] = ()
    probability_sources: Sequence[str] = ()
    source_column: str = ""
    outcome_column: str = ""
    date_column: str = ""

    def find_odds(self, names: Sequence[str]) -> list[bool]:
        """For each of the table's sources, whether it gives odds and not probabilities."""
        keys = list(map(name_key, names))
        for index, name in enumerate(self.probability_sources):
            if name_key(name) not in keys:
                problem = f"which is none of the sources: {', '.join(map(quote, names))}."
                path = "probability_sources", index
                raise InvalidRequestError("unknown_source", problem, *path, value=name)
        chosen = set(map(name_key, self.probability_sources))
        return [key not in chosen for key in keys]
