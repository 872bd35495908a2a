// Cutting pasted text into cells and words. What a price is worth is left to the service.

// Input that the page cannot send. `input` is the control that holds it.
export class Mistake extends Error {
  constructor(message, input) {
    super(message);
    this.input = input;
  }
}

export const WHOLE = /^\d+$/;
export const PERCENTAGE = /^[\d.,]+ ?%$/;
export const FRACTION = /^(\d+[/-]\d+|ev(s|ens?))\s?([jc]?f(av)?|[jc])?$/i;
export const WITHDRAWN = /^(n\/?r|scr|w\/?d)$/i;
// Words that may mark a non-runner among those of a name.
export const WITHDRAWAL = /\b(non\W?(runner|starter)s?|n[./]?r|scr(atch(ed)?)?|w\/?d|withdrawn)\b/i;
const NUMERIC = /^[+−-]?[.,]?\d[\d.,/-]*\s?%?$/;
// A favourite's mark and a percent sign belong to the price before them.
const MARK = /(?<=\d|\bev(?:s|ens?))\s+(?=(?:[jc]?f(?:av)?|[jc]|%)(?![^\s,;|]))/gi;
// One number: with a decimal comma, or with marks for thousands that the service will query.
const ONE_NUMBER = /^[+−-]?(\d+,\d+|\d{1,3}(,\d{3})+(\.\d+)?|\d{1,3}(\.\d{3})+,\d+)%?$/;
// A line or a commission with a decimal comma, as in (-0,5) or (2,5%).
const BRACKETED = /^[^,]*[([][+−-]?\d+,\d+[^,]*$/;
// Stands for the space inside one price, so that it survives splitting.
const GLUE = "\0";

export const looksLikePrice = (word) => [NUMERIC, FRACTION, WITHDRAWN].some((shape) => shape.test(word));
export const isMixedNumber = (whole, part) => /^[1-9]\d?$/.test(whole) && /^(1\/2|[13]\/4|[1357]\/8)\b/.test(part);

// The lines from the first to the last that has text, each with its number in the box. The empty
// cells that end a line are only counted, as `blanks`.
export function linesOf(text) {
  const clean = text.replace(/[\0\u200b-\u200f\ufeff]/g, "");
  const lines = clean.split(/\r\n|[\r\n\u2028]/).map((line, i) => ({ number: i + 1, ...cellsOf(line) }));
  const filled = (line) => line.cells.length > 0;
  return lines.slice(Math.max(lines.findIndex(filled), 0), lines.findLastIndex(filled) + 1);
}

// Cells end at a tab, semicolon, bar or separating comma. Each is a list of words, empty for a gap.
function cellsOf(line) {
  const joined = line.replace(MARK, GLUE).replace(/(?<![\d.,])(\d+) \/ (\d+)(?![.,]?\d)/g, "$1/$2");
  const cells = joined.replace(/\S+/g, separateCommas).split(/[;|]\s*?\t?|\t/);
  const split = cells.map((cell) =>
    cell
      .split(/\s+/)
      .filter(Boolean)
      .map((word) => word.replaceAll(GLUE, " ")),
  );
  const end = split.findLastIndex((cell) => cell.length) + 1;
  return { cells: split.slice(0, end), blanks: split.length - end };
}

function separateCommas(run) {
  return run.replace(/[^;|]+/g, (text) =>
    text
      .split(/((?<!\d),|,(?!\d))/)
      .map((part) => (part === "," ? ";" : separateDigits(part)))
      .join(""),
  );
}

// In `text`, every comma stands between two digits.
function separateDigits(text) {
  if (ONE_NUMBER.test(text.replace(GLUE, "")) || BRACKETED.test(text)) return text;
  const parts = text.split(",");
  const couldBeOne = (left, right) =>
    /(^|[/+−-])\d+$/.test(left) && /^\d{1,3}(?![\d.])/.test(right) && !(/\d[/-]/.test(left) && /\d[/-]/.test(right));
  if (parts.slice(1).some((right, i) => couldBeOne(parts[i], right))) {
    const shown = text.replaceAll(GLUE, " ");
    throw new Mistake(
      `"${shown}" is ambiguous: its commas could mark decimals or separate prices. Put a space between prices.`,
    );
  }
  return parts.join(";");
}
