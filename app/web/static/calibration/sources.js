// The ranking of sources, and their blend.

import { card, cell, el, hint, note, table } from "../dom.js";
import { count, fixed, pValue, percent, signed } from "../numbers.js";
import { nameOf } from "../prices.js";
import { estimate, finding, rowsUsed } from "./parts.js";

const gap = (difference, error) => [signed(fixed(difference, 4)), error !== null && hint(`± ${fixed(error, 4)}`)];

export function showSources(result, figure) {
  const ranked = [...result.sources].sort((a, b) => a.log_loss - b.log_loss);
  return [
    card("Verdict", [
      finding(`${result.best} has the lowest log loss`),
      rowsUsed(result.n, "markets", result.dropped),
      el("p", {}, result.summary),
    ]),
    card("Ranking", [
      rankTable(ranked, result.sources[0].name),
      note("Lower scores are better. The test for bias is of whole markets; ✗ marks evidence of it."),
    ]),
    result.blend && blendCard(result.blend),
    figure("Each source's score, and its weight in the blend"),
  ];
}

function rankTable(ranked, first) {
  const rows = ranked.map((source, i) => [
    nameOf({ number: `${i + 1}`, name: source.name }),
    cell("strong", source.log_loss.toFixed(4)),
    source.log_loss_difference === null ? "–" : gap(source.log_loss_difference, source.std_error),
    pValue(source.p_value),
    source.brier.toFixed(4),
    source.mean_booksum === null ? "–" : percent(source.mean_booksum - 1),
    source.test
      ? cell(source.test.rejected ? "bad" : "", source.test.rejected && "✗ ", pValue(source.test.p_value))
      : "–",
  ]);
  return table(
    "Ranking",
    ["Source", "Log loss", `Against ${first}`, "p-value", "Brier", "Overround", "Bias, p-value"],
    rows,
  );
}

function blendCard({ exponents, holdout }) {
  const rows = exponents.map((exponent) => [exponent.name, estimate(exponent), pValue(exponent.p_value)]);
  return card("Blend", [
    table("Blend", ["Source", "Exponent", "p-value"], rows),
    exponents.length > 1 &&
      note("A source whose exponent cannot be told from 0 is not shown to add anything to the others."),
    holdout &&
      el(
        "p",
        {},
        `On the last ${count(holdout.n)} markets, held out, the blend's log loss less ${holdout.baseline}'s is `,
        gap(holdout.log_loss_difference, holdout.std_error),
        ` (p-value ${pValue(holdout.p_value)}).`,
      ),
  ]);
}
