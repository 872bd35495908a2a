// The report on odds or forecasts.

import { card, cell, el, hint, pair, table, words } from "../dom.js";
import { count, pValue } from "../numbers.js";
import { finding, rowsUsed } from "./parts.js";

const TESTS = [
  ["Bias, linear fit", (report) => report.linear.overall],
  ["Bias, spline fit", (report) => report.spline?.overall],
  ["Curvature", (report) => report.spline?.nonlinear],
  ["Covariates", (report) => (report.full ?? report.covariates)?.joint],
  ["Differences between groups", (report) => report.stability],
  ["Bias, by bins (Hosmer–Lemeshow)", (report) => report.hosmer_lemeshow],
  ["Bias, whole markets", (report) => report.market?.test],
];
const nameOf = (report) => (report.method ? words(report.method) : "forecasts");

export function showBias(result, figure) {
  return [
    pair(result.reports.map((report) => verdictCard(report, result))),
    figure("Observed frequency against stated probability, with a linear and a spline fit"),
    card("Tests", [testTable(result), result.comparisons.map(comparison)]),
    result.reports[0].by_group?.length > 0 && card("By group", groupTable(result.reports)),
  ];
}

function verdictCard(report, { n, dropped }) {
  const { method, verdict } = report;
  return card(method ? `Method: ${nameOf(report)}` : "Forecasts", [
    verdict.rejected ? finding("Evidence of bias", "bad") : finding("No evidence of bias"),
    rowsUsed(n, method ? "markets" : "forecasts", dropped),
    // The page lists outcomes by name, so their index would mean nothing here.
    el("p", {}, verdict.summary.replace(/outcome \d+ \(("[^"]*")\)/, "the outcome $1")),
  ]);
}

const testCell = (test) => (test ? cell(test.rejected ? "bad" : "", test.rejected && "✗ ", pValue(test.p_value)) : "–");

function testTable({ reports, alpha }) {
  const rows = TESTS.filter(([, pick]) => reports.some(pick)).map(([name, pick]) => [
    name,
    ...reports.map(pick).map(testCell),
  ]);
  return table("Tests", [["Test for", hint(`p-values; ✗ is under ${alpha}`)], ...reports.map(nameOf)], rows);
}

function groupTable(reports) {
  const rows = reports[0].by_group.map(({ group, n }, i) => [
    group,
    count(n),
    ...reports.map((report) => testCell(report.by_group?.[i]?.linear?.overall)),
  ]);
  return table("By group", [["Group", hint("p-values for bias, linear fit")], "Rows", ...reports.map(nameOf)], rows);
}

function comparison({ method, baseline, log_loss_difference: difference, p_value: p }) {
  const size = `${Math.abs(difference).toFixed(5)} ${difference < 0 ? "lower" : "higher"}`;
  return el(
    "p",
    {},
    `Log loss is ${size} with ${words(method)} than with ${words(baseline)} (p-value ${pValue(p)}). Lower is better.`,
  );
}
