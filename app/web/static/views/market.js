import { curlJson, postJson } from "../api.js";
import { badge, card, cell, commandCard, el, empty, figures, gauge, hint, note, table, words } from "../dom.js";
import { reword, warnings } from "../messages.js";
import { METHODS, explainMethod } from "../methods.js";
import { asNumber, chance, count, oddsWriter, percent, sum } from "../numbers.js";
import { Mistake } from "../paste/cells.js";
import { describeRefusals, nameOf, pricesOf, readAs, runnersIn, tally } from "../prices.js";
import { connect, required } from "../view.js";

export function marketView(section) {
  const form = section.querySelector("form");
  const { odds, format, winners, method } = form.elements;

  async function render(run) {
    const outcomes = runnersIn(odds);
    if (!outcomes.length) return empty("Type or paste the prices of one market.");
    const body = { odds: pricesOf(outcomes), format: format.value || undefined, winners: asNumber(required(winners)) };
    describeRefusals(run, outcomes, body.format, "outcome");
    const comparison = await postJson("implied/compare", body, run.signal);
    const fair = comparison.results.find((result) => result.method === method.value);
    if (!fair) {
      const others = comparison.results.map((result) => words(result.method)).join(", ");
      throw new Mistake(`"${words(method.value)}" has no answer for these prices. These have one: ${others}.`, method);
    }
    const z = comparison.results.find((result) => result.method === "shin")?.parameter.value;
    // Money in a pool carries no margin, so there is nothing for Shin's method to explain.
    const recommended = format.value === "amount" ? "basic" : "shin";
    return [
      figures([
        ["Outcomes", count(fair.decimal_odds.filter(Boolean).length)],
        ["Booksum", fair.booksum.toFixed(4)],
        ["Overround", percent(fair.overround, 2)],
        ["Hold", percent(fair.hold, 2)],
        ["Insider fraction z", z?.toFixed(4) ?? "none"],
      ]),
      warnings(comparison, form),
      card(
        "Fair prices",
        fairTable(outcomes, fair, oddsWriter(format.value, body.odds)),
        hint(`by ${words(fair.method)}`),
      ),
      card("Fair probability by every method", [
        methodTable(outcomes, comparison, fair),
        comparison.errors.map((error) => note(reword(error.detail, form))),
        glossary(comparison.results, recommended),
      ]),
      commandCard(curlJson("implied/compare", body)),
    ];
  }
  return connect(section, { render, adjust: () => explainMethod(method) });
}

function fairTable(outcomes, { decimal_odds: read, probabilities, fair_odds: fair, booksum }, write) {
  const greatest = Math.max(...probabilities);
  const priced = (i) => [
    chance(1 / read[i], 2),
    gauge("meter", probabilities[i] / greatest, chance(probabilities[i], 2)),
    cell("strong", write(fair[i])),
  ];
  const rows = outcomes.map((outcome, i) => [
    nameOf(outcome),
    outcome.price,
    readAs(read[i]),
    ...(read[i] ? priced(i) : ["–", "–", "–"]),
  ]);
  const total = [tally(read, "outcome"), "", "", percent(booksum, 2), percent(sum(probabilities), 2), ""];
  return table("Fair prices", ["Outcome", "Price", "Decimal", "Implied", "Fair chance", "Fair odds"], rows, {
    kind: "fair",
    total,
  });
}

function methodTable(outcomes, { results, lowest, highest }, chosen) {
  const byMethod = (text) =>
    results.map((result) => cell(result === chosen ? "chosen" : "", text(result.probabilities)));
  const rows = outcomes.map((outcome, i) => [
    nameOf(outcome),
    ...byMethod((p) => (p[i] ? chance(p[i], 2) : "–")),
    (100 * (highest[i] - lowest[i])).toFixed(2),
  ]);
  const total = ["Total", ...byMethod((p) => percent(sum(p), 0)), ""];
  const headings = ["Outcome", ...results.map((result) => words(result.method)), "Range, points"];
  return table("Methods side by side", headings, rows, { kind: "dense methods", total });
}

function glossary(results, recommended) {
  const entry = ({ method }) => [
    el("dt", {}, words(method), " ", method === recommended && badge("recommended")),
    el("dd", {}, METHODS[method]),
  ];
  return el("dl", { class: "glossary" }, results.map(entry));
}
