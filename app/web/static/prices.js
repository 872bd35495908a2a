// The prices in one box: splitting them, having the service read them, and showing how it did.

import { postJson } from "./api.js";
import { card, el, table } from "./dom.js";
import { counted, decimal } from "./numbers.js";
import { readRunners } from "./paste/runners.js";

export function runnersIn(input) {
  try {
    return readRunners(input.value);
  } catch (mistake) {
    throw Object.assign(mistake, { input });
  }
}

export const pricesOf = (runners) => runners.map((runner) => runner.price);
export const nameOf = ({ number, name }) =>
  el("span", { class: "runner" }, el("span", { class: "number" }, number), name && ` ${name}`);
export const readAs = (odds) => (odds === null ? "NR" : decimal(odds));

export function tally(decimalOdds, noun) {
  const out = decimalOdds.filter((odds) => odds === null).length;
  return counted(decimalOdds.length - out, noun) + (out ? `, ${counted(out, "non-runner")}` : "");
}

// The decimal odds and booksum of prices, even if they make no plausible market.
export function readOdds(odds, format, signal) {
  return postJson("implied", { odds, format, method: "basic", min_booksum: 1e-9, max_booksum: 1e9 }, signal);
}

// Lets a refusal name a runner's line, and be shown beside the prices as they were read.
export function describeRefusals(run, runners, format, noun) {
  run.locate = ([field, index]) => (field === "odds" ? { subject: runners[index]?.place } : {});
  run.reading = async () => {
    const { decimal_odds: odds, booksum } = await readOdds(pricesOf(runners), format, run.signal);
    const rows = runners.map((runner, i) => [nameOf(runner), runner.price, readAs(odds[i])]);
    const total = [tally(odds, noun), "Booksum", booksum.toFixed(4)];
    return card("As it was read", table("As it was read", ["Name", "Price", "Decimal"], rows, { total }));
  };
}
