// One Format covers a whole grid, whose sources may each write in their own way. The service reads
// a source at a time, so it cannot see that a number means one thing here and another there.

import { FRACTION, Mistake, PERCENTAGE, WHOLE } from "./cells.js";
import { fold } from "./quotes.js";

const POINTED = /^\d*[.,]\d*$/;

// `placeOf(index)` is how a message refers to a quote.
export function refuseMixedFormats(quotes, commissions, format, placeOf) {
  const having = (shape, ...fields) => {
    const keyOf = (quote) => fields.map((field) => fold(quote[field])).join("\n");
    const keys = new Set(quotes.filter(({ odds }) => shape.test(odds)).map(keyOf));
    return (quote) => keys.has(keyOf(quote));
  };
  const refuse = (shape, isDoubtful, problem) => {
    const at = quotes.findIndex((quote) => shape.test(quote.odds) && isDoubtful(quote));
    if (at >= 0) throw new Mistake(`${placeOf(at)} is "${quotes[at].odds}", which ${problem(quotes[at].odds)}`);
  };
  const [inFractions, inDecimals] = [FRACTION, POINTED].map((shape) => having(shape, "source"));
  const advice = 'Write odds to 1 as fractions (3 as 3/1), and set Format to "as written".';

  if (format === "fractional") {
    const mixed = quotes.some((quote) => quote.odds && (inFractions(quote) || !inDecimals(quote)));
    const isExchange = (quote) => commissions.has(fold(quote.source)) && !inFractions(quote);
    const problem = (odds) => `looks like decimal odds, and Format would make it ${odds}/1. ${advice}`;
    refuse(POINTED, () => mixed, problem);
    refuse(WHOLE, isExchange, problem);
  } else if (!format || format === "decimal") {
    const besideFraction = format ? inFractions : having(FRACTION, "market");
    const otherwise = format || quotes.some(inDecimals) ? "" : ', or set Format to "fractional"';
    refuse(
      WHOLE,
      (quote) => besideFraction(quote) && !inDecimals(quote),
      (odds) =>
        `beside fractions could be ${odds}/1 or ${odds}.0. Write each whole number as one of those${otherwise}.`,
    );
  }
  refuse(
    PERCENTAGE,
    having(/^[^%]*\d[^%]*$/, "market", "source"),
    () => "beside odds may be a commission or a margin. Put a commission in the name's cell, and leave a margin out.",
  );
}
