// The questions that files can answer. Each layout lists the options that say how a table is laid
// out, with "!" after those that it cannot do without. A job's other options go under "More options".

import { showBets } from "./bets.js";
import { showBias } from "./bias.js";
import { showRaces } from "./races.js";
import { showSources } from "./sources.js";

export const LAYOUTS = {
  published: "football-data or tennis-data",
  markets: "a row for each market",
  selections: "a row for each selection",
  stacked: "a row for each market and source",
  runners: "a row for each runner",
  races: "a row for each race",
};

export const JOBS = {
  odds: {
    question: "Are these odds biased?",
    invitation: "Give it a season or more of odds and results.",
    path: "calibrate/file",
    layouts: {
      published: "bookmaker market outcome",
      markets: "odds_columns! result_column result_values outcome",
      selections: "market_column odds_column! won_column",
    },
    without: "probability_column",
    savedAs: "bias",
    example: { file: "season.csv" },
    show: showBias,
  },
  forecasts: {
    question: "Are these forecasts calibrated?",
    invitation: "Give it a table with a row for each forecast: its probability, and what happened.",
    path: "calibrate/file",
    layouts: { forecasts: "probability_column! result_column! result_values" },
    without:
      "bookmaker market odds_columns odds_column market_column rows_per_market won_column score_columns format methods outcome favourite gross_margin beta min_booksum max_booksum",
    savedAs: "calibration",
    example: { file: "forecasts.csv", options: "probability_column=forecast&result_column=won" },
    show: showBias,
  },
  races: {
    question: "Which model fits these races?",
    invitation: "Give it a few hundred races, with each runner's odds and finishing position.",
    path: "calibrate/races/file",
    layouts: { runners: "race_column odds_column finish_column", races: "odds_columns! finish_columns" },
    savedAs: "models",
    example: { file: "races.csv" },
    show: showRaces,
  },
  sources: {
    question: "Which source is best?",
    invitation: "Give it results, and prices for them from several bookmakers or models.",
    path: "calibrate/sources/file",
    layouts: {
      published: "sources market",
      markets: "sources! probability_sources result_column result_values",
      selections: "sources! probability_sources market_column won_column",
      stacked: "source_column! event_column! odds_columns probability_column result_column result_values",
    },
    savedAs: "ranking",
    example: { file: "bookmakers.csv" },
    show: showSources,
  },
  bets: {
    question: "Is this record skill or luck?",
    invitation: "Give it a row for each bet, with its odds and result, and if you can its stake and closing price.",
    path: "calibrate/bets/file",
    layouts: { bets: "odds_column stake_column result_column closing_odds_column closing_overround" },
    savedAs: "record",
    example: { file: "bets.csv" },
    show: showBets,
  },
};

export const optionsIn = (layout) => layout.replaceAll("!", "").split(" ");
export const needsOf = (layout) => layout.match(/\w+(?=!)/g) ?? [];

export function layoutsFor(job, table) {
  return Object.keys(job.layouts).filter((name) => name !== "published" || !table || table.layout);
}

// An option such as `sources` means something else in another layout, so none is carried over.
export function changeLayout(state, job, layout) {
  for (const name of Object.values(job.layouts).flatMap(optionsIn)) state.delete(name);
  state.set("layout", layout);
  return state;
}
