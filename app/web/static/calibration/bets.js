// The judgement of a record of bets.

import { card, el, figures, note, table } from "../dom.js";
import { count, money, pValue, percent, signed } from "../numbers.js";
import { estimate, rowsUsed } from "./parts.js";

const rate = (value) => estimate(value, percent);

export function showBets(record, figure) {
  const groups = (record.by_group ?? []).map((group) => [
    group.group ?? "(none)",
    count(group.n),
    signed(money(group.profit)),
    rate(group.roi),
    rate(group.closing_value),
  ]);
  return [
    figures([
      ["Staked", money(record.staked)],
      ["Profit", signed(money(record.profit))],
      ["Return on stakes", rate(record.roi)],
      ["Closing value", rate(record.closing_value)],
      ["Worst drawdown", money(record.drawdown)],
    ]),
    card("Verdict", [
      el("p", {}, record.summary),
      rowsUsed(record.n, "bets", record.dropped),
      note(`The p-value for luck alone is ${pValue(record.luck_p_value)}. Each ± is one standard error.`),
    ]),
    figure("Running profit, and the profit that the closing prices predict"),
    groups.length > 0 &&
      card("By group", table("By group", ["Group", "Bets", "Profit", "Return", "Closing value"], groups)),
  ];
}
