// From pasted grids to the quotes of /consensus.

import { asNumber } from "../numbers.js";
import { Mistake } from "./cells.js";
import { readGrids } from "./grid.js";

const COMMISSION = /\s*\((\d+(?:[.,]\d+)?) ?%\)$/;
export const fold = (name) => name.trim().toLowerCase();
export const same = (a, b, ...fields) => fields.every((field) => fold(a[field]) === fold(b[field]));
export const sourcesOf = (quotes) => [...new Map(quotes.map(({ source }) => [fold(source), source])).values()];

// Returns the quotes, the line of each, and each source's commission. `rows` is "sources" or "outcomes".
export function readQuotes(text, rows) {
  const [quotes, lines, commissions, markets] = [[], [], new Map(), new Set()];
  for (const [index, grid] of readGrids(text).entries()) {
    // A corner such as "Bookmaker" may head every grid, and they are still different markets.
    const title = grid.title || `Market ${index + 1}`;
    const market = markets.has(fold(title)) ? `${title} (${index + 1})` : title;
    markets.add(fold(market));
    for (const row of grid.rows) {
      for (const [column, odds] of row.prices.entries()) {
        if (odds === null) continue;
        const [heading, outcome] =
          rows === "outcomes" ? [grid.columns[column], row.name] : [row.name, grid.columns[column]];
        quotes.push({ market, source: noteCommission(heading, commissions), outcome, odds });
        lines.push(row.line);
      }
    }
  }
  return { quotes, lines, commissions };
}

function noteCommission(heading, commissions) {
  const [written, rate] = heading.match(COMMISSION) ?? [];
  if (!written) return heading;
  const [source, share] = [heading.slice(0, -written.length), asNumber(rate) / 100];
  if ((commissions.get(fold(source)) ?? share) !== share) {
    throw new Mistake(`"${source}" has two different commissions. Give it one.`);
  }
  commissions.set(fold(source), share);
  return source;
}
