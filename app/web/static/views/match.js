import { curlJson, postJson } from "../api.js";
import { card, cell, commandCard, empty, figures, gauge, hint, note, pair, table } from "../dom.js";
import { labelOf, warnings } from "../messages.js";
import { explainMethod } from "../methods.js";
import { asNumber, chance, fixed, oddsWriter, percent, signed, sum } from "../numbers.js";
import { Mistake } from "../paste/cells.js";
import { lineValue, readSides } from "../paste/sides.js";
import { pricesOf, readAs, readOdds, runnersIn } from "../prices.js";
import { connect } from "../view.js";

const MODELS = {
  damped_poisson: "Poisson goals, with wide margins of victory made rarer. Recommended for football.",
  dixon_coles: "Poisson goals, with 0–0, 1–0, 0–1 and 1–1 adjusted.",
  poisson: "Each side scores independently, at its own rate.",
};
const GOALS_SHOWN = 6;

export function matchView(section) {
  const form = section.querySelector("form");
  const {
    result,
    totals,
    total_line: totalLine,
    handicaps,
    handicap_line: handicapLine,
    format,
    method,
    model,
  } = form.elements;
  const boxes = [
    { input: result, sides: ["Home", "Draw", "Away"] },
    { input: totals, line: totalLine, sides: ["Over", "Under"] },
    { input: handicaps, line: handicapLine, sides: ["Home", "Away"] },
  ];

  async function render(run) {
    const teams = runnersIn(result);
    const quotes = boxes.map((box) => readQuote(box, teams)).filter((quote) => quote.rows.length);
    if (!quotes.length) return empty("Type or paste the match's main prices.");
    if (!result.value.trim() && quotes.length < 2) {
      throw new Mistake("Give the result's prices, or both a total and a handicap.", result);
    }
    const entry = ({ input, line, rows }) => [
      input.name,
      line ? [{ line: asNumber(line.value), odds: pricesOf(rows) }] : pricesOf(rows),
    ];
    const body = {
      ...Object.fromEntries(quotes.map(entry)),
      format: format.value || undefined,
      method: method.value,
      model: model.value,
    };
    run.locate = (path) => locate(boxes, path);
    run.reading = async () =>
      readCard(quotes, await Promise.all(quotes.map(({ rows }) => readOdds(pricesOf(rows), body.format, run.signal))));
    const match = await postJson("match", body, run.signal);
    const write = oddsWriter(
      format.value,
      quotes.flatMap(({ rows }) => pricesOf(rows)),
    );
    const [home, , away] = boxes[0].sides.map(
      (side, i) => (quotes[0].input === result && quotes[0].rows[i].name) || side,
    );
    const [homeGoals, awayGoals] = match.expected_goals;
    return [
      figures([
        [`${home}: expected goals`, homeGoals.toFixed(2)],
        [`${away}: expected goals`, awayGoals.toFixed(2)],
        ["Total", (homeGoals + awayGoals).toFixed(2)],
        ["Supremacy", signed(fixed(homeGoals - awayGoals, 2))],
      ]),
      warnings(match, form),
      pair(mainCard(match, home, away, write), await run.reading()),
      scoreCard(match.scores, home, away, write),
      pair(
        ladder("Total goals", match.totals, ["Over", "Under"], write),
        ladder("Asian handicap", match.handicaps, [home, away], write, (line) => signed(`${line}`)),
      ),
      pair(
        ladder(`${home} goals`, match.home_totals, ["Over", "Under"], write),
        ladder(`${away} goals`, match.away_totals, ["Over", "Under"], write),
      ),
      commandCard(curlJson("match", body)),
    ];
  }

  function adjust() {
    explainMethod(method);
    model.nextElementSibling.textContent = MODELS[model.value] ?? "";
  }
  return connect(section, { render, adjust });
}

function readQuote(box, teams) {
  const { input, line, sides } = box;
  const [rows, order] = [runnersIn(input), labelOf(input).toLowerCase()];
  if (rows.length && rows.length !== sides.length) {
    throw new Mistake(`Give ${sides.length} prices: ${order}. This has ${rows.length}.`, input);
  }
  if (rows.length && line && !line.value.trim()) throw new Mistake("Give the line that these prices are for.", line);
  // Only position and the line's box say what a price is for, so a name that says otherwise must not pass.
  const isTotal = input.name === "totals";
  for (const [i, said] of readSides(rows, isTotal, line && teams).entries()) {
    const refuse = (problem) => new Mistake(`${said.place} ${problem}.`, input);
    if (said.sides.some((side) => side !== sides[i])) throw refuse(`is out of order. Give ${order}`);
    if (isTotal && said.name && !said.sides.length) throw refuse("does not say over or under. Give the prices alone");
    if (!line && said.lines.some((text) => /[+-]/.test(text))) throw refuse("has a handicap, and the result has none");
    // The away side's handicap is the home side's with its sign changed.
    const sign = sides[i] === "Away" ? -1 : 1;
    const other = line && said.lines.find((text) => sign * lineValue(text) !== asNumber(line.value));
    if (other) throw refuse(`is on the line ${other}, and ${labelOf(line)} is ${line.value}`);
  }
  return { ...box, rows };
}

function locate(boxes, path) {
  const box = boxes.find(({ input }) => input.name === path[0]);
  if (!box) return {};
  if (path.includes("line")) return { input: box.line };
  const side = box.sides[path[box.line ? 3 : 1]];
  return {
    input: box.input,
    subject: side ? `The price of ${side.toLowerCase()}` : `The ${path[0].replace(/s$/, "")}`,
  };
}

function readCard(quotes, readings) {
  const title = ({ line }) => (line ? `${labelOf(line).split(" ")[0]} ${line.value}` : "Result");
  const rows = quotes.map((quote, i) => [
    title(quote),
    readings[i].decimal_odds.map(readAs).join(" / "),
    readings[i].booksum.toFixed(4),
  ]);
  return card("As it was read", table("As it was read", ["Market", "Decimal", "Booksum"], rows));
}

function mainCard({ result, both_score: both, largest_residual: residual }, home, away, write) {
  const chances = [
    [home, result[0]],
    ["Draw", result[1]],
    [away, result[2]],
    ["Both score", both],
  ];
  const rows = chances.map(([name, p]) => [name, gauge("meter", p, chance(p)), cell("strong", write(1 / p))]);
  const fit = note(
    `The largest gap between the model and a quote without its margin is ${(100 * residual).toFixed(2)} points.`,
  );
  return card("Result", [table("Result", ["Outcome", "Chance", "Fair odds"], rows), fit]);
}

function scoreCard(allScores, home, away, write) {
  const likely = (goals) => allScores[goals].some((p, other) => Math.max(p, allScores[other][goals]) > 0.005);
  const size = Math.max(GOALS_SHOWN, allScores.findLastIndex((_, goals) => likely(goals)) + 1);
  const scores = allScores.slice(0, size).map((row) => row.slice(0, size));
  const greatest = Math.max(...scores.flat());
  const rows = scores.map((row, goals) => [
    `${goals}`,
    ...row.map((p) => gauge("shaded", p / greatest, chance(p), hint(write(1 / p)))),
  ]);
  const headings = ["Goals", ...scores.map((_, goals) => `${goals}`)];
  const rest = note(
    `${home} down the side and ${away} across, with the chance and fair odds of each score. Any other score: ${percent(1 - sum(scores.flat()), 2)}.`,
  );
  return card("Correct score", [table("Correct score", headings, rows, { kind: "dense heat" }), rest]);
}

function ladder(title, lines, sides, write, writeLine = String) {
  const imbalance = ({ fair_odds: [first, second] }) => Math.abs(first - second);
  const main = lines.reduce((best, line) => (imbalance(line) < imbalance(best) ? line : best), lines[0]);
  const rows = lines.map((line) => [
    writeLine(line.line),
    ...line.fair_odds.map((odds) => cell(line === main ? "chosen" : "", write(odds))),
  ]);
  return card(title, table(title, ["Line", ...sides], rows), hint("fair odds"));
}
