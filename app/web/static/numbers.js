// Numbers as the page writes them.

export const count = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const money = (value) => value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
export const percent = (value, digits = 1) => `${fixed(100 * value, digits)}%`;
export const signed = (text) => (/^-|^[0.%]+$/.test(text) ? text : `+${text}`);
export const pValue = (p) => (p === null ? "–" : p < 1e-4 ? "< 0.0001" : p.toFixed(4));
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const fixed = (value, digits) => value.toFixed(digits).replace(/^-(?=[0.]+$)/, "");

// A probability, with enough digits that a possible outcome never reads as 0% or 100%.
export function chance(p, digits = 1) {
  const distance = Math.min(p, 1 - p);
  if (p === 0 || 1 - p < 1e-9) return percent(p, 0);
  if (distance < 1e-6) return p < 0.5 ? "<0.0001%" : ">99.9999%";
  return percent(p, Math.max(digits, Math.ceil(-Math.log10(100 * distance)) + (p < 0.5 ? 1 : 0)));
}

export function decimal(odds) {
  if (odds >= 1e6) return odds.toExponential(1);
  return odds.toFixed(odds < 1.1 ? 3 : odds < 100 ? 2 : 0);
}

const trimmed = (value) => String(Number(decimal(value)));

// Each takes the profit on one unit. Fair odds are not rounded to a bookmaker's ladder, since the
// gap between two of its steps is larger than most edges.
const WRITERS = {
  american: (x) => (x >= 1 ? `+${(100 * x).toFixed(0)}` : (-100 / x).toFixed(0)),
  fractional: (x) => (x >= 1 ? `${trimmed(x)}/1` : `1/${trimmed(1 / x)}`),
  hong_kong: decimal,
  indonesian: (x) => (x >= 1 ? decimal(x) : `-${decimal(1 / x)}`),
  malay: (x) => (x <= 1 ? decimal(x) : `-${decimal(1 / x)}`),
};

// Returns the writer of decimal odds in the chosen format, or else in that of most of the prices.
export function oddsWriter(format, prices) {
  const mostly = (pattern) => 2 * prices.filter((price) => pattern.test(price)).length > prices.length;
  const typed = mostly(/\d[/-]\d|^ev/i) ? "fractional" : mostly(/^[+−-]/) ? "american" : "";
  const write = WRITERS[format || typed];
  return (odds) => (!odds || odds === Infinity ? "–" : write && odds > 1 + 1e-9 ? write(odds - 1) : decimal(odds));
}

// An option that is not plainly a number is sent as it is, for the service to refuse by name.
export function asNumber(text) {
  const plain = text
    .trim()
    .replace("−", "-")
    .replace(/,(?=\d\d?$)/, ".");
  if (!plain) return undefined;
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?$/i.test(plain) ? Number(plain) : text;
}
