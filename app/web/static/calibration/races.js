// The report on race results.

import { badge, card, el, pair, table, words } from "../dom.js";
import { count, fixed, pValue } from "../numbers.js";
import { estimate, finding, rowsUsed } from "./parts.js";

const BIASES = { 1: "Longshots are overbet", "-1": "Favourites are overbet" };

export function showRaces(result, figure) {
  const { bias, best, models, holdout_races: held, bias_by_group: groups } = result;
  const basis = held ? `the best likelihood on ${count(held)} races held out` : "the lowest AIC";
  const use = el("a", { class: "button", href: `#race?${raceState(result.pricing)}` }, "Price a race with it");
  return [
    pair(
      card("Favourite–longshot bias", [
        bias.test.rejected ? finding(BIASES[Math.sign(bias.beta.estimate - 1)], "bad") : finding("No evidence of bias"),
        rowsUsed(result.races, "races", result.dropped),
        el(
          "p",
          {},
          "β is ",
          estimate(bias.beta),
          `, against 1 without bias (p-value ${pValue(bias.test.p_value)}, ${bias.test.rejected ? "" : "not "}under the significance level).`,
        ),
      ]),
      card("Best order model", [finding(words(best)), el("p", {}, `It has ${basis}.`)], use),
    ),
    card("Models", modelTable(models, best, held)),
    groups?.length > 0 &&
      card(
        "By group",
        table(
          "By group",
          ["Group", "Races", "β"],
          groups.map((group) => [group.group, count(group.races), estimate(group.bias?.beta)]),
        ),
      ),
    figure("The bias, and each order model's AIC"),
  ];
}

function modelTable(models, best, held) {
  const least = Math.min(...models.map((model) => model.aic));
  const rows = models.map(({ name, parameters, aic, baseline, test, holdout_log_likelihood: holdout }) => [
    [words(name), " ", name === best && badge("best")],
    parameters.map((parameter) => el("div", {}, `${words(parameter.name)} `, estimate(parameter))),
    fixed(aic - least, 1),
    test ? `${pValue(test.p_value)}, against ${words(baseline)}` : "–",
    ...(held ? [fixed(holdout, 1)] : []),
  ]);
  return table(
    "Models",
    ["Model", "Parameters", "AIC over the least", "p-value", ...(held ? ["Held-out log likelihood"] : [])],
    rows,
  );
}

function raceState({ method, beta, model: { name, ...parameters } }) {
  const given = Object.entries({ method, beta, model: name, ...parameters }).filter(([, value]) => value !== null);
  return new URLSearchParams(
    given.map(([option, value]) => [
      option,
      [value]
        .flat()
        .map((part) => (part.toFixed ? Number(part.toFixed(4)) : part))
        .join(" "),
    ]),
  );
}
