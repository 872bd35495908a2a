import { curlJson, postJson } from "../api.js";
import { card, cell, commandCard, empty, figures, gauge, hint, pair, table, warning, words } from "../dom.js";
import { warnings } from "../messages.js";
import { explainMethod } from "../methods.js";
import { asNumber, chance, count, counted, oddsWriter, percent, sum } from "../numbers.js";
import { Mistake } from "../paste/cells.js";
import { describeRefusals, nameOf, pricesOf, readAs, readOdds, runnersIn, tally } from "../prices.js";
import { connect, required } from "../view.js";
import { modelControls } from "./models.js";

const SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };
const ordinal = (n) => n + SUFFIXES[new Intl.PluralRules("en", { type: "ordinal" }).select(n)];

export function raceView(section, api) {
  const form = section.querySelector("form");
  const { odds, format, method, beta, places, positions } = form.elements;
  const models = modelControls(form, api.components.schemas);

  async function render(run) {
    const runners = runnersIn(odds);
    if (!runners.length) return empty("Type or paste each runner's win odds.");
    const stated = format.value || undefined;
    describeRefusals(run, runners, stated, "runner");
    const [paid, shown] = [places, positions].map(wholeNumber);
    const read = await readOdds(pricesOf(runners), stated, run.signal);
    const starters = read.decimal_odds.filter(Boolean).length;
    const body = {
      odds: pricesOf(runners),
      format: stated,
      method: method.value,
      beta: method.value === "beta" ? asNumber(required(beta)) : undefined,
      model: models.chosen(),
      positions: Math.max(paid, shown),
      pools: starters > 2 ? ["exacta", "trifecta"] : ["exacta"],
      top: 8,
    };
    const { race, sent, cuts } = await priceWithinLimits(body, places, run.signal);
    const write = oddsWriter(format.value, body.odds);
    if (paid >= starters) {
      cuts.push(`With ${counted(starters, "starter")} and ${counted(paid, "place")} paid, every runner is placed.`);
    }
    return [
      figures([
        ["Starters", count(starters)],
        ["Booksum", race.booksum.toFixed(4)],
        ["Overround", percent(race.booksum - 1, 2)],
      ]),
      warnings(race, form),
      cuts.map(warning),
      card(
        "Win and place",
        placeTable(runners, read.decimal_odds, race, Math.min(paid, starters), write),
        hint(`by ${words(race.method)} and ${words(race.model.name)}`),
      ),
      card("Chance of each finishing position", positionTable(runners, race.ranks, shown)),
      pair(race.pools.map((pool) => poolCard(pool, runners, write))),
      commandCard(curlJson("ordering", sent)),
    ];
  }

  function adjust() {
    explainMethod(method);
    beta.closest(".field").hidden = method.value !== "beta";
    models.adjust();
  }
  return connect(section, { render, adjust });
}

function wholeNumber(input) {
  const value = asNumber(required(input));
  if (!Number.isInteger(value) || value < 1) {
    throw new Mistake(`"${input.value}" is not a whole number from 1 up.`, input);
  }
  return value;
}

// Asks for less only if the service finds the race too large, and says what was cut.
async function priceWithinLimits(body, places, signal) {
  const noTrifectas = [{ pools: ["exacta"] }, "This field has too many trifectas to rank, so they are left out."];
  const fewerPositions = [
    { positions: wholeNumber(places) },
    "In so large a field this model reaches only the places paid. Set Model to henery for more positions.",
  ];
  for (const cuts of [[], [noTrifectas], [fewerPositions], [noTrifectas, fewerPositions]]) {
    const sent = Object.assign({}, body, ...cuts.map(([change]) => change));
    try {
      return { race: await postJson("ordering", sent, signal), sent, cuts: cuts.map(([, text]) => text) };
    } catch (error) {
      if (!error.reason?.startsWith("max_combinations")) throw error;
    }
  }
  throw new Mistake(
    "This model cannot work out so many places in so large a field. Pay fewer, or set Model to henery.",
    places,
  );
}

function placeTable(runners, read, { win, place }, paid, write) {
  const placed = place.map((row) => row[paid - 1]);
  const both = (all, i) => [
    gauge("meter", all[i] / Math.max(...all), chance(all[i])),
    cell("strong", write(1 / all[i])),
  ];
  const priced = (i) => (read[i] ? [...both(win, i), ...both(placed, i)] : ["–", "–", "–", "–"]);
  const rows = runners.map((runner, i) => [nameOf(runner), readAs(read[i]), ...priced(i)]);
  const total = [tally(read, "runner"), "", percent(sum(win), 0), "", percent(sum(placed), 0), ""];
  return table("Win and place", ["Runner", "Decimal", "Win", "Fair odds", `Top ${paid}`, "Fair odds"], rows, { total });
}

function positionTable(runners, allRanks, shown) {
  const ranks = allRanks.map((row) => row.slice(0, shown));
  const greatest = Math.max(...ranks.flat());
  const rows = ranks.map((row, i) => [
    nameOf(runners[i]),
    ...row.map((p) => gauge("shaded", p / greatest, row[0] ? chance(p) : "–")),
  ]);
  return table("Finishing positions", ["Runner", ...ranks[0].map((_, i) => ordinal(i + 1))], rows, { kind: "dense" });
}

function poolCard({ name, runners: orders, probabilities }, runners, write) {
  const rows = orders.map((order, i) => [
    order.map((index) => runners[index].number).join(" – "),
    chance(probabilities[i], 2),
    write(1 / probabilities[i]),
  ]);
  return card(`Likeliest ${name}s`, table(`Likeliest ${name}s`, ["Order", "Chance", "Fair odds"], rows));
}
