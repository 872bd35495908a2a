// What the names beside a match's prices say about their sides and their line.

import { asNumber, sum } from "../numbers.js";

const SIDES = {
  Home: /\bhome\b|^h\b(?![.'’]| \p{L})|\(h\)/u,
  Draw: /\b(draw(?! no bet)|tie)\b|^[xd]$|^x\s|\(x\)/,
  Away: /\baway\b|\(a\)/,
  Total: /^(over|under)\b/,
  Over: /(?<!\p{L})(o|ov|over|above|more|über|plus|m[aá]s)(?!\p{L})|^[>+]/u,
  Under: /(?<!\p{L})(u|un|under|below|less|fewer|unter|moins|menos)(?!\p{L})|^[<-]/u,
};
// The 1 of "1", "Team 1" or "AH1".
const SIDE_NUMBER = /(?<=^|\s|\b(?:a?h|w))[12](?=$|[\s(])/;
// A number, or the two halves of a split line. In a team's name, 04, 1860, U21 and "1." are no line.
const TOTAL = /\d*[.,]?\d+(\/\d*[.,]?\d+)?/g;
const HANDICAP = /([+-] ?|(?<![\p{L}\d.,]))(\d*[.,]\d+|(?<=[\s([][+-])\d+|\d)(\/[+-]?[\d.,]+)?(?![\d.]|st|nd)/gu;
const PARTS = { "¼": ".25", "½": ".5", "¾": ".75" };

function plain({ number, name }, i) {
  const text = number.length === 1 && number !== `${i + 1}` ? `${number} ${name}` : name;
  return text
    .toLowerCase()
    .replace(/[−–—]/g, "-")
    .replace(/ ?([¼½¾])/g, (_, part) => PARTS[part])
    .replace(/\bo(ver)?\/u(nder)?\b/, "");
}

// Returns each row with the `sides` and `lines` that its name gives. `teams` are the result's rows.
export function readSides(rows, isTotal, teams = []) {
  const names = rows.map(plain);
  if (isTotal) return rows.map((row, i) => ({ ...row, ...saidIn(names[i], ["Over", "Under"], TOTAL) }));
  const known = teams.map(plain).filter((name) => /\p{L}/u.test(name));
  const numbers = [names[0], names.at(-1)].map((name) => name?.match(SIDE_NUMBER)?.[0]).join("");
  const swapped = numbers === "21" || likeness(names, known.toReversed()) > likeness(names, known);
  return rows.map((row, i) => {
    const name = ["12", "21"].includes(numbers) ? names[i].replace(SIDE_NUMBER, "") : names[i];
    const rest = known.filter((team) => /\d/.test(team)).reduce((text, team) => text.replace(team, ""), name);
    const level = rest.replace(/\b(pk|pick('?em)?|level|dnb|draw no bet)\b/, "0");
    const { sides, lines } = saidIn(level, ["Home", "Draw", "Away", "Total"], HANDICAP);
    return { ...row, sides: swapped && !i ? ["Away"] : sides, lines };
  });
}

function saidIn(name, sides, pattern) {
  return { sides: sides.filter((side) => SIDES[side].test(name)), lines: name.match(pattern) ?? [] };
}

// How many words the first and last names share with the first and last teams.
function likeness(names, teams) {
  const wordsOf = (name = "") => name.match(/\p{L}+/gu) ?? [];
  const shared = (at) => wordsOf(names.at(at)).filter((word) => wordsOf(teams.at(at)).includes(word)).length;
  return shared(0) + shared(-1);
}

// A split line, such as 2.5/3 or -0.5/1, is the mean of its halves.
export function lineValue(text) {
  const halves = text.split("/").map((half) => asNumber(half.replace(/[+ -]/g, "")));
  if (halves.length > 1 && Math.abs(halves[0] - halves[1]) !== 0.5) return NaN;
  return ((text.includes("-") ? -1 : 1) * sum(halves)) / halves.length;
}
