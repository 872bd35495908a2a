"""From win probabilities to the probabilities of finishing orders."""

# Importing a module of definitions registers its models.
from services.ordering import running_times, sequential, taylor
from services.ordering.batch import price_races
from services.ordering.pricing import Wanted, price_race
from services.ordering.race import RaceCard
