// The service's errors and warnings, put into the words of the form that is on the screen.

import { el, warning, words } from "./dom.js";

const QUOTED = /("[^"]*")/;
// An option's name: one with an underscore, or an everyday word where it is plainly an option.
const OPTION =
  /\b[a-z]+(?:_[a-z]+)+\b|(?<=\b(?:[Ss]et|[Cc]heck|[Gg]ive|or|and) )(?:format|winners|encoding|method|model|header|holdout|depth)\b/g;
// Marks the name of an option that the form has no control for.
const LACKING = "\0";
const LACKING_WITH_VALUE = /\0[a-z ]+ \(([\d.]+)\)/g;
const LAST_ALTERNATIVE = /[,;]? (and|or) (lower |raise |set )?\0[a-z ]+(?=\.)/g;
// Words about writing a request, and what they come to on a form.
const PHRASES = [
  [/`/g, ""],
  [/\bnull\b/g, "blank"],
  [/\bNull\b/g, "Blank"],
  [/^ is an object, and/, ":"],
  [/\bThe request has\b/, "The input has"],
  [/\bthe limit max_\w+/, "the limit"],
  [/ Repeat the field for each\./, ""],
  [/\brepeat (?=\w+_)/, "choose another "],
  [/\bGive (\w+) twice/, "Give two $1"],
];
let optionNames = new Set();

export function learnOptions(schemas) {
  const requests = Object.keys(schemas).filter((name) => /(Request|Form)$/.test(name));
  optionNames = new Set(requests.flatMap((name) => Object.keys(schemas[name].properties ?? {})));
}

export function controlOf(form, name) {
  return [...form.elements].find((input) => input.name === name && !input.closest(".field[hidden]"));
}

export const labelOf = (input) => input.closest(".field").querySelector("label, legend").firstChild.textContent.trim();

// Options are called by their labels. Advice about an option that the form lacks is left out.
export function reword(text, form) {
  const parts = text.split(QUOTED).map((part, i) => (i % 2 ? nameChoice(part, form) : nameOptions(part, form)));
  const [first, ...advice] = parts
    .join("")
    .replace(LAST_ALTERNATIVE, "")
    .split(/(?<=[.?]) (?=[A-Z\0])/);
  const useful = advice.filter((sentence) => !sentence.includes(LACKING));
  return [first.replace(LACKING_WITH_VALUE, "$1").replaceAll(LACKING, ""), ...useful].join(" ");
}

function nameOptions(text, form) {
  const rename = (name) => {
    if (!optionNames.has(name)) return name;
    const input = controlOf(form, name);
    return input ? labelOf(input) : LACKING + words(name);
  };
  return PHRASES.reduce((said, phrase) => said.replace(...phrase), text).replace(OPTION, rename);
}

function nameChoice(quoted, form) {
  const isChoice = [...form.querySelectorAll("[data-enum] option, [name=model] option")].some(
    (option) => `"${option.value}"` === quoted,
  );
  return isChoice ? words(quoted) : quoted;
}

export const warnings = (result, form) => result.warnings.map(({ detail }) => warning(reword(detail, form)));

const booksum = ({ value }) => `The booksum is ${Number(value.toPrecision(4))}`;
const OWN_WORDS = {
  booksum_too_low: (refusal) =>
    `${booksum(refusal)}, so an outcome is probably missing. Give every outcome, or check Format.`,
  booksum_too_high: (refusal, form) =>
    `${booksum(refusal)}, which is too high for one market. Look for a price that does not belong, or check Format.` +
    (controlOf(form, "winners") ? " If several outcomes pay, set Winners." : ""),
};

// Returns the control at fault and the message. `locate(path)` gives a view's own `input` and
// `subject` for a place in its request.
export function explain(refusal, form, locate) {
  const { path } = refusal;
  const named = path.map((part) => controlOf(form, part)).findLast(Boolean);
  const { input = named ?? form.querySelector("[data-main]"), subject = labelOf(input) } = locate?.(path) ?? {};
  const own = typeof refusal.value === "number" && OWN_WORDS[refusal.reason]?.(refusal, form);
  if (own) return { input, message: own };
  // The service opens with the place, as in `odds[2] is` or `totals[0]: `.
  const [opening = ""] = refusal.message.match(/^[a-z_]+(\[\d+\]|\.[a-z_]+)*(?=:? )/) ?? [];
  const isPlace = opening && opening.split(/[[.]/)[0] === path[0];
  return {
    input,
    message: (isPlace ? subject : "") + reword(refusal.message.slice(isPlace ? opening.length : 0), form),
  };
}

export function clearErrors(form) {
  for (const message of form.querySelectorAll(".error")) message.remove();
  for (const input of form.querySelectorAll("[aria-invalid]")) {
    input.removeAttribute("aria-invalid");
    input.removeAttribute("aria-describedby");
  }
}

export function showError({ input, message }) {
  const text = el("p", { class: "error", role: "alert", id: `${input.id}-error` }, message);
  input.setAttribute("aria-invalid", "true");
  input.setAttribute("aria-describedby", text.id);
  for (const folded of input.form.querySelectorAll("details [name]")) {
    if (folded === input || message.includes(labelOf(folded))) folded.closest("details").open = true;
  }
  const field = input.closest(".field");
  field.insertBefore(text, field.querySelector(":scope > .hint"));
  text.scrollIntoView({ block: "nearest" });
}
