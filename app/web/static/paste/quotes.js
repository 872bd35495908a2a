// From pasted grids to the quotes of /consensus.

import { asNumber } from "../numbers.js";
import { Mistake, WITHDRAWAL, WITHDRAWN } from "./cells.js";
import { readGrids } from "./grid.js";

const FEE = String.raw`(?:\b(?:comm|commission|fee)\b[.:]? ?)?`;
const RATE = String.raw`(?<![\w.,])(\d*[.,]?\d+) ?(?:[%％]|pct?|per ?cent)`;
const COMMISSION = new RegExp(String.raw`[\s:@–—-]*[([]? ?${FEE}${RATE} ?${FEE}[)\]]?$`, "i");
// At the start of a name, only brackets make a mark of it: "SCR Altach" is a club.
const isMarked = (name) => WITHDRAWAL.test(name.replace(/^\w+/, ""));
export const fold = (name) => name.trim().toLowerCase();
export const same = (a, b, ...fields) => fields.every((field) => fold(a[field]) === fold(b[field]));
export const sourcesOf = (quotes) => [...new Map(quotes.map(({ source }) => [fold(source), source])).values()];

// Returns the quotes, the line of each, and each source's commission. `rows` is "sources" or "outcomes".
// A gap is a quote too, with null odds: it may be all that shows the service that an outcome exists.
export function readQuotes(text, rows) {
  const [quotes, lines, commissions, markets] = [[], [], new Map(), new Set()];
  for (const [index, grid] of readGrids(text, rows === "sources").entries()) {
    // A corner such as "Bookmaker" may head every grid, and they are still different markets.
    const title = grid.title || `Market ${index + 1}`;
    const market = markets.has(fold(title)) ? `${title} (${index + 1})` : title;
    markets.add(fold(market));
    for (const row of grid.rows) {
      for (const [column, odds] of row.prices.entries()) {
        const [heading, outcome] =
          rows === "outcomes" ? [grid.columns[column], row.name] : [row.name, grid.columns[column]];
        if (odds && !WITHDRAWN.test(odds) && isMarked(outcome)) {
          throw new Mistake(
            `"${outcome}" is marked as a non-runner, and has a price on line ${row.line}. Paste the prices from after its withdrawal.`,
          );
        }
        quotes.push({ market, source: noteCommission(heading, commissions), outcome, odds });
        lines.push(row.line);
      }
    }
  }
  return { quotes, lines, commissions };
}

function noteCommission(heading, commissions) {
  const [written = "", rate] = heading.match(COMMISSION) ?? [];
  const source = heading.slice(0, heading.length - written.length);
  if (!source || /[%％]|\d.*\bcomm(ission)?\b|\bcomm(ission)?\b.*\d|\(0?[.,]\d+\)/i.test(source)) {
    throw new Mistake(`"${heading}" is not a name and then a commission. Write one as Swap(2%), or leave it out.`);
  }
  if (!written) return source;
  const share = asNumber(rate) / 100;
  if ((commissions.get(fold(source)) ?? share) !== share) {
    throw new Mistake(`"${source}" has two different commissions. Give it one.`);
  }
  commissions.set(fold(source), share);
  return source;
}
