// Each margin method in a line.

import { words } from "./dom.js";

export const METHODS = {
  shin: "Some bettors know more, so longshots carry more margin.",
  basic: "Every price carries the same share of margin. It suits the tote, and big fields.",
  power: "The margin grows smoothly towards the longshots.",
  odds_ratio: "Every outcome's log odds are shifted by the same amount.",
  additive: "Every outcome carries the same points of margin. Often fails with longshots.",
  balanced_books: "The bookmaker faces insiders and takes no risk. Often fails with longshots.",
  jsd: "Every price is equally far from the truth, by Jensen–Shannon distance.",
  goto: "Every price moves by the same number of standard errors. Often fails with longshots.",
  probit: "Every outcome's normal score is shifted by the same amount.",
  beta: "Probabilities are raised to a power, β, that Calibration fits to past races.",
};

const RECOMMENDED = { shin: "shin (for a bookmaker's odds)", basic: "basic (for tote odds)" };
export const choiceText = (value) => RECOMMENDED[value] ?? words(value);

export function explainMethod(select) {
  select.closest(".field").querySelector(".hint").textContent = METHODS[select.value] ?? "";
}
