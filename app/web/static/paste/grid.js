// Grids of prices, as copied from a spreadsheet or a comparison site. A blank line starts a new one.

import { counted } from "../numbers.js";
import { Mistake, PERCENTAGE, WHOLE, linesOf, looksLikePrice } from "./cells.js";

const isGap = (text) => /^[–—−-]*$/.test(text);

// Returns [{title, columns, rows: [{name, line, prices}]}]. A price is null where there is none.
// With `commissions`, a row's name may end with a percentage.
export function readGrids(text, commissions) {
  const blocks = [[]];
  for (const line of linesOf(text)) {
    if (line.cells.length) blocks.at(-1).push(line);
    else blocks.push([]);
  }
  return blocks.filter((lines) => lines.length).map((lines) => readGrid(lines, commissions));
}

function readGrid([head, ...lines], commissions) {
  if (!lines.length) throw new Mistake(`Line ${head.number} has no rows under it. A blank line starts a new market.`);
  const headings = head.cells.length > 1 ? head.cells.map((words) => words.join(" ")) : head.cells[0];
  const price = headings.slice(1).find((text) => looksLikePrice(text) && !WHOLE.test(text));
  if (price) {
    throw new Mistake(
      `Line ${head.number} has the price "${price}". Start each market with a line that names its columns.`,
    );
  }
  const rows = lines.map((line) => readRow(line, commissions));
  const width = widthOf(rows, head, headings);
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
  const filled = rows.map((row) => ({ ...row, prices: columns.map((_, i) => row.prices[i] ?? null) }));
  return { title: headings.length > width ? headings[0] : "", columns, rows: filled };
}

// The last columns may be empty in every row. Then only their separators show that they are there.
function widthOf(rows, head, headings) {
  const written = Math.max(...rows.map((row) => row.prices.length));
  const longer = rows
    .filter((row) => row.separated)
    .map((row) => row.prices.length + row.blanks - head.blanks)
    .filter((span) => span > written);
  if (2 * longer.length < rows.length || headings.length <= written) return written;
  if (!headings[0] || Math.max(...longer) === headings.length - 1) return headings.length - 1;
  throw new Mistake(
    `The rows under line ${head.number} end with an empty cell, so "${headings[0]}" could head the names or the first prices. Write a dash in that cell, or remove it.`,
  );
}

function readRow({ number: line, cells, blanks }, commissions) {
  const separated = cells.length > 1 || (blanks > 0 && !cells[0].some(looksLikePrice));
  const texts = separated ? cells.map((words) => words.join(" ")) : cells[0];
  let start = separated ? 1 : texts.findLastIndex((word) => !looksLikePrice(word) && !isGap(word)) + 1;
  // A row of chances has more than one percentage.
  if (commissions && !separated && texts.findLastIndex((word) => PERCENTAGE.test(word)) === start) start += 1;
  const name = texts.slice(0, start).join(" ").replace(/:$/, "");
  if (!name || (looksLikePrice(name) && !WHOLE.test(name))) {
    throw new Mistake(`Line ${line} needs a name before its prices.`);
  }
  return { name, line, separated, blanks, prices: texts.slice(start).map((text) => (isGap(text) ? null : text)) };
}

function refuseRepeats(names, line) {
  const folded = names.map((name) => name.toLowerCase());
  const repeat = names.find((name, i) => !name || folded.indexOf(folded[i]) < i);
  if (repeat === undefined) return;
  throw new Mistake(
    `The market at line ${line} has ${repeat ? `"${repeat}" twice` : "a column with no heading"}. Give each its own name.`,
  );
}
