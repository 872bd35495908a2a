"""Fitting the favourite-longshot bias and the order models to race results."""

from services.races.study import RacePlan, RaceStudy, study_races, study_rows
