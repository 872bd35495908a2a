// The outcomes of one market: a line for each (number, name, price), or a single line of prices.

import { FRACTION, Mistake, WHOLE, WITHDRAWAL, WITHDRAWN, isMixedNumber, linesOf, looksLikePrice } from "./cells.js";

const CLOTH_NUMBER = /^\d{1,3}[a-z]?[.)]?$/i;
// A mark that cannot be part of a name: in brackets, spelt out, or NR between the name and the price.
const NON_RUNNER = new RegExp(
  String.raw`[([]${WITHDRAWAL.source}\.?[)\]]|(?<=\s)non\W?runner\b|(?<=\p{L}.*\s)n/?r(?=:?\s[^\n]+$)`,
  "isu",
);
const isName = (word) => /\p{L}/u.test(word) && !looksLikePrice(word);
const gap = (place) => new Mistake(`${place} is empty. Give its price, write NR for a non-runner, or close the gap.`);

// Returns [{number, name, price, place}]. `place` is how a message refers to the row.
export function readRunners(text) {
  const lines = linesOf(text);
  const rows = lines.length === 1 ? readList(lines[0].cells) : readLines(lines);
  const padded = rows.find((row) => /^0\d+$/.test(row.price));
  if (padded) throw new Mistake(`${padded.place} has no price: "${padded.price}" looks like part of a name.`);
  return rows.map((row, i) => ({ number: `${i + 1}`, name: "", ...row }));
}

function readList(cells) {
  if (cells.length > 1 && cells.every((words) => words.length > 1 && words.some(isName))) {
    return label(cells.map((words, i) => readRunner([words], `Entry ${i + 1}`)));
  }
  const prices = cells.flatMap((words) => {
    if (cells.length > 1 && words.length === 2 && hasLastPrice(words)) return words.join(" ");
    words.slice(1).forEach((word, i) => refusePair(words[i], word));
    return words.length ? words : "";
  });
  if (prices.includes("")) throw gap(`Price ${prices.indexOf("") + 1}`);
  const name = prices.length > 1 && prices.find((word) => isName(word) && !/\d/.test(word));
  if (name) {
    throw new Mistake(`"${name}" is not a price. To give names, put each on its own line, with its price last.`);
  }
  return prices.map((price, i) => ({ price, place: `Price ${i + 1}` }));
}

function refusePair(first, second) {
  if (isMixedNumber(first, second) || (FRACTION.test(first) && WITHDRAWN.test(second))) {
    throw new Mistake(
      `"${first} ${second}" is ambiguous: it could be one price or two. Put a comma and a space between prices.`,
    );
  }
}

// A racecard leaves the last price beside a non-runner's mark.
function hasLastPrice(words) {
  const [price = "", mark] = words.slice(-2);
  return WITHDRAWN.test(mark) && looksLikePrice(price) && !WHOLE.test(price) && !WITHDRAWN.test(price);
}

function readLines(lines) {
  const filled = joinAlternating(lines.filter((line) => line.cells.length));
  const rows = filled.map((line) => readRunner(line.cells, `Line ${line.number}`));
  const blank = lines.find((line) => !line.cells.length);
  // Without names, a row is known only by its position.
  if (blank && rows.every((row) => !row.words.length)) throw gap(`Line ${blank.number}`);
  return label(rows);
}

// Web pages often copy as a name on one line and its price on the next.
function joinAlternating(lines) {
  const isPrice = ({ cells }) => cells.flat().length === 1 && looksLikePrice(cells.flat()[0]);
  const isLabel = ({ cells }) => cells.flat().some(isName);
  if (lines.length < 4 || lines.length % 2 || !lines.every((line, i) => (i % 2 ? isPrice(line) : isLabel(line)))) {
    return lines;
  }
  return lines
    .filter((_, i) => i % 2)
    .map((line, i) => ({ ...line, cells: [lines[2 * i].cells.flat(), ...line.cells] }));
}

function readRunner(cells, place) {
  const words = cells.flat();
  if (NON_RUNNER.test(words.join("\n"))) {
    const rest = words.join("\n").replace(NON_RUNNER, "").split("\n").filter(Boolean);
    if (rest.length > 1 && looksLikePrice(rest.at(-1))) rest.pop();
    return readRunner([[...rest, "NR"]], place);
  }
  const price = words.splice(hasLastPrice(words) ? -2 : -1).join(" ");
  refuseMark(words.join(" "), price, place);
  // A colon says where the name ends, whatever is in it.
  const other = words.at(-1)?.endsWith(":") ? undefined : otherPrice(cells, words, price);
  if (other) {
    const advice = "Give each line one price. If the first is part of the name, end the name with a colon.";
    throw new Mistake(`${place} is ambiguous: both "${other}" and "${price}" could be in its price. ${advice}`);
  }
  return { words, price, place };
}

// "SCR Altach" is a club, and "Bill withdrawn" may be an outcome.
function refuseMark(name, price, place) {
  const [mark] = name.match(WITHDRAWAL) ?? [];
  if (!mark || WITHDRAWAL.test(price)) return;
  const isLast = !/\p{L}/u.test(name.split(mark).at(-1));
  if (!isLast && name.endsWith(":")) return;
  const advice = `If it runs, ${isLast ? "reword its name" : "end its name with a colon"}.`;
  throw new Mistake(`${place} has "${mark}" and a price. For a non-runner, write NR as its price. ${advice}`);
}

function otherPrice(cells, words, price) {
  const isLine = (word, i) => /^(over|under|o|u)$/i.test(words[i - 1]) || /^[+−-]\d\d?([.,](0|25|50?|75))?$/.test(word);
  const isOrdinal = (word) => /^\d+\.?$/.test(word);
  const last = words.length > 1 && cells.at(-1).length > 1 ? words.at(-1) : "";
  if (isMixedNumber(last, price) || (/^[1-9]\d{0,2}$/.test(last) && /^\d{3}$/.test(price))) return last;
  const alone = cells.slice(1, -1).find((cell) => cell.length === 1 && WHOLE.test(cell[0]));
  if (alone && !WITHDRAWN.test(price)) return alone[0];
  return words.find((word, i) => looksLikePrice(word) && !isOrdinal(word) && !(i && isLine(word, i)));
}

// A leading number is a cloth number only if every row has its own. Otherwise it is part of a name.
function label(rows) {
  const bare = rows.find((row) => !row.words.length);
  const labelled = rows.find((row) => row.words.length);
  if (bare && labelled) {
    const problem = `${labelled.place} has "${labelled.words.join(" ")}" before its price, and ${bare.place.toLowerCase()} has only "${bare.price}"`;
    throw new Mistake(`${problem}. Give every line a name and a price, or a price alone.`);
  }
  const numbers = rows.map(({ words }) => (CLOTH_NUMBER.test(words[0]) ? words[0].replace(/[.)]$/, "") : ""));
  const numbered = !numbers.includes("") && new Set(numbers).size === rows.length;
  if (labelled && rows.every(({ words }) => words.every((word) => WHOLE.test(word)))) refuseNumbers(rows, numbered);
  return rows.map(({ words, price, place }, i) => {
    const name = words
      .slice(numbered ? 1 : 0)
      .join(" ")
      .replace(/\s*[:@–—-]$/, "");
    return { name, price, place: name ? `${place} (${name})` : place, ...(numbered && { number: numbers[i] }) };
  });
}

// With no names at all, the first number of each line may be a price too.
function refuseNumbers(rows, numbered) {
  const inOrder = rows.every(({ words }, i) => Number(words[0]) === i + 1);
  const unlike = rows.some(({ words, price }) => !WHOLE.test(price) && !isMixedNumber(words[0], price));
  const rising = rows.every(({ words }, i) => !i || Number(words[0]) > Number(rows[i - 1].words[0]));
  const fractions = rows.every(
    ({ price }) => FRACTION.test(price) || WITHDRAWN.test(price) || hasLastPrice(price.split(" ")),
  );
  if (numbered && rows.every(({ words }) => words.length === 1) && (inOrder || (unlike && (rising || fractions)))) {
    return;
  }
  const [{ place, words, price }] = rows;
  throw new Mistake(
    `${place} is ambiguous: "${words.join(" ")} ${price}" could be several prices. Give each line one price, or put them all on one line.`,
  );
}
