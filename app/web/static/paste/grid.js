// Grids of prices, as copied from a spreadsheet or a comparison site. A blank line starts a new one.

import { counted } from "../numbers.js";
import { Mistake, WHOLE, linesOf, looksLikePrice } from "./cells.js";

const isGap = (text) => /^[–—-]?$/.test(text);

// Returns [{title, columns, rows: [{name, line, prices}]}]. A price is null where there is none.
export function readGrids(text) {
  const blocks = [[]];
  for (const line of linesOf(text)) {
    if (line.cells.length) blocks.at(-1).push(line);
    else blocks.push([]);
  }
  return blocks.filter((lines) => lines.length).map(readGrid);
}

function readGrid([head, ...lines]) {
  if (!lines.length) throw new Mistake(`Line ${head.number} has no rows under it. A blank line starts a new market.`);
  const headings = head.cells.length > 1 ? head.cells.map((words) => words.join(" ")) : head.cells[0];
  const price = headings.slice(1).find((text) => looksLikePrice(text) && !WHOLE.test(text));
  if (price) {
    throw new Mistake(
      `Line ${head.number} has the price "${price}". Start each market with a line that names its columns.`,
    );
  }
  const rows = lines.map(readRow);
  const width = Math.max(...rows.map((row) => row.prices.length));
  if (![width, width + 1].includes(headings.length)) {
    const advice = "Separate them with tabs or semicolons.";
    throw new Mistake(
      `Line ${head.number} has ${headings.length} headings, and the rows under it up to ${width} prices. ${advice}`,
    );
  }
  // Without separators, nothing shows which of a short row's prices is missing.
  const short = rows.find((row) => row.prices.length < width && !row.separated);
  if (short) {
    throw new Mistake(
      `Line ${short.line} has ${counted(short.prices.length, "price")}, and another has ${width}. Write a dash where there is none.`,
    );
  }
  const isNumbered = ({ separated, prices }) => !separated && WHOLE.test(prices[0]) && /[.,/]/.test(prices[1]);
  if (rows.every(isNumbered)) {
    const [{ line, name, prices }] = rows;
    throw new Mistake(
      `Line ${line} is ambiguous: "${prices[0]}" could be a price, or part of "${name}". Separate the cells with tabs or semicolons.`,
    );
  }
  const columns = headings.slice(headings.length - width);
  refuseRepeats(columns, head.number);
  refuseRepeats(
    rows.map((row) => row.name),
    head.number,
  );
  return { title: headings.length > width ? headings[0] : "", columns, rows };
}

function readRow({ number: line, cells }) {
  const separated = cells.length > 1;
  const texts = separated ? cells.map((words) => words.join(" ")) : cells[0];
  const start = separated ? 1 : texts.findLastIndex((word) => !looksLikePrice(word) && !isGap(word)) + 1;
  const name = texts.slice(0, start).join(" ").replace(/:$/, "");
  if (!name || (looksLikePrice(name) && !WHOLE.test(name))) {
    throw new Mistake(`Line ${line} needs a name before its prices.`);
  }
  return { name, line, separated, prices: texts.slice(start).map((text) => (isGap(text) ? null : text)) };
}

function refuseRepeats(names, line) {
  const folded = names.map((name) => name.toLowerCase());
  const repeat = names.find((name, i) => !name || folded.indexOf(folded[i]) < i);
  if (repeat === undefined) return;
  throw new Mistake(
    `The market at line ${line} has ${repeat ? `"${repeat}" twice` : "a column with no heading"}. Give each its own name.`,
  );
}
