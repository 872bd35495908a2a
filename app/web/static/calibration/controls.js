// A control for one option of a file form, from its schema.

import { setValue } from "../address.js";
import { capital, el, note, words } from "../dom.js";

const LABELS = {
  alpha: "Significance level",
  bins: "Number of bins",
  date_order: "Order of dates",
  favourite: "Test the favourite",
  header: "First row is a header",
  max_booksum: "Highest booksum",
  method: "Margin method",
  methods: "Margin methods",
  min_booksum: "Lowest booksum",
  probability_sources: "Sources that are probabilities",
  result_values: "Result labels",
};
const BLANKS = { bookmaker: "default", format: "as written", outcome: "default" };
let made = 0;

// `choices()` gives [value, text] pairs, or null if there is no list. With `free`, they are only suggestions.
export function optionField(name, schema, values, { choices, free }) {
  const label = LABELS[name] ?? capital(words(name));
  const fallback = [schema.default ?? []]
    .flat()
    .map((value) => ({ true: "yes", false: "no" })[value] ?? `${value}`)
    .join(", ");
  const blank = BLANKS[name] ?? (fallback && `default: ${fallback}`);
  const control = (value, index) => {
    const input = el(choices() && !free ? "select" : "input", { id: `option-${made++}`, name });
    if (index) input.setAttribute("aria-label", `${label} ${index + 1}`);
    input.blank = index ? "add another" : blank;
    offer(input, choices(), value);
    return input;
  };
  const isList = schema.type === "array";
  const inputs = (isList ? [...values, ""] : [values[0] ?? ""]).map(control);
  const list = el("div", { class: "list" }, inputs);
  const suggestions = free && el("datalist", { id: `option-${made++}` });
  const field = el("div", { class: "field" }, el("label", { for: inputs[0].id }, label), list, suggestions, note(""));

  // Choices can depend on other options, and a list always ends with a blank to fill.
  field.update = () => {
    if (isList && list.lastChild.value) list.append(control("", list.children.length));
    for (const input of list.children) offer(input, choices(), input.value, suggestions);
  };
  return field;
}

function offer(input, choices, value, suggestions) {
  const options = (choices ?? []).map(([choice, text]) => new Option(text, choice));
  const target = input.options ? input : suggestions;
  if (input.options) options.unshift(new Option(input.blank || "–", ""));
  else input.placeholder = input.blank;
  if (suggestions) input.setAttribute("list", suggestions.id);
  // Rewriting a list that has not changed would close it under the user's hand.
  if (target && target.offered !== `${choices}`) target.replaceChildren(...options);
  if (target) target.offered = `${choices}`;
  if (input.value !== value) setValue(input, value);
}
