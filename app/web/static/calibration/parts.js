// What the reports on files have in common.

import { post } from "../api.js";
import { card, el, hint, scroller, table, words } from "../dom.js";
import { count, fixed, sum } from "../numbers.js";
import { failureNotice } from "../view.js";

const addresses = new Map();

// A link that saves a file, in place of the last one with that text.
export function saveLink(text, file, name) {
  URL.revokeObjectURL(addresses.get(text));
  addresses.set(text, URL.createObjectURL(file));
  return el("a", { class: "button", href: addresses.get(text), download: name, draggable: "false" }, text);
}

// The figure is drawn after the report is shown, and fails or is tried again alone.
export function figureCard(report, name, alt, signal) {
  const [body, actions] = [el("div"), el("span")];
  async function draw() {
    body.replaceChildren(hint("Drawing…"));
    try {
      const figure = await post("calibrate/plot", report, signal);
      const link = saveLink("Save figure", figure, `${name}.svg`);
      const image = el("img", { class: "plot", src: link.href, alt, draggable: "false" });
      await image.decode();
      body.replaceChildren(scroller("Figure", image));
      actions.replaceChildren(link);
    } catch (error) {
      if (!signal.aborted) body.replaceChildren(failureNotice(error, draw, "The figure could not be drawn."));
    }
  }
  draw();
  return card("Figure", body, actions);
}

// The rows behind a verdict, to stand beside it.
export function rowsUsed(used, noun, dropped) {
  const reasons = dropped.map((entry) => `${count(entry.count)} ${words(entry.reason)}`).join(", ");
  const left = dropped.length
    ? `${count(sum(dropped.map((entry) => entry.count)))} left out: ${reasons}`
    : "none left out";
  return el("p", { class: "rows" }, `${count(used)} ${noun} used, ${left}.`);
}

export const finding = (text, tone = "") => el("p", { class: `finding ${tone}` }, text);

export function estimate(value, write = (number) => fixed(number, 3)) {
  if (!value) return "–";
  return [write(value.estimate), value.std_error !== null && hint(`± ${write(value.std_error)}`)];
}

export function sourceCard({ source, dropped }, save) {
  const where = ({ locations }) =>
    (locations ?? [])
      .slice(0, 3)
      .map((at) => `${at.file}, line ${at.line}`)
      .join("; ");
  const left = dropped.map((entry) => [words(entry.reason), count(entry.count), where(entry)]);
  return card(
    "What was read",
    [
      source && el("p", {}, `Prices from ${source.odds_columns.join(", ")}, and results from ${source.result_column}.`),
      source &&
        table(
          "Files",
          ["File", "Rows"],
          source.files.map((file) => [file.name, count(file.rows)]),
        ),
      left.length > 0 && table("Left out", ["Left out", "Rows", "First at"], left, { kind: "prose" }),
    ],
    save,
  );
}

export function columnsCard({ columns }) {
  const rows = columns.map(({ name, kind, examples }) => [name, kind, examples.join(" · ")]);
  return card("Columns found", table("Columns found", ["Column", "Looks like", "Examples"], rows, { kind: "prose" }));
}
