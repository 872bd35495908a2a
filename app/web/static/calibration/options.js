// The options of one job, built from the API's description of its form.

import { el, words } from "../dom.js";
import { reword } from "../messages.js";
import { tableChoices } from "./choices.js";
import { optionField } from "./controls.js";
import { LAYOUTS, layoutsFor, optionsIn } from "./jobs.js";

const NEVER = ["files", "knot_quantiles"];
const YES_OR_NO = Object.entries({ true: "yes", false: "no" });
// Where the API's description is about writing a request.
const HINTS = {
  bookmaker: "Whose prices to test.",
  market: "In a football file. Totals is over and under 2.5 goals.",
  outcome: "The one whose chances are tested. By default the first, or in tennis the favourite.",
  sources:
    "By default, each bookmaker that prices 90% of the rows. In a table of your own, columns of prices: with a row for each market, as name=column,column.",
};

// Fills `box`, and returns a function that suits the controls to their values.
export function buildOptions(box, job, api, table, state) {
  const { properties } = resolve(api.paths[`/${job.path}`].post.requestBody.content["multipart/form-data"].schema, api);
  const layouts = layoutsFor(job, table);
  const layout = layouts.includes(state.get("layout")) ? state.get("layout") : layouts[0];
  const chosen = (name) => [...box.querySelectorAll(`[name="${name}"]`)].map((input) => input.value).filter(Boolean);

  function fieldFor(name) {
    const schema = resolve(properties[name], api);
    const { enum: values, type } = schema.items ? resolve(schema.items, api) : schema;
    const fixed = type === "boolean" ? YES_OR_NO : values?.map((value) => [value, words(value)]);
    const list = fixed ? { choices: () => fixed } : tableChoices(name, table, layout, chosen);
    return optionField(name, schema, state.getAll(name), list);
  }

  const [main, more] = arrange(Object.keys(properties), job, layout);
  const fields = new Map([...main, ...more].map((name) => [name, fieldFor(name)]));
  const [shown, folded] = [main, more].map((names) => names.map((name) => fields.get(name)));
  const details = el("details", {}, el("summary", {}, "More options"), folded);
  details.open = box.querySelector("details")?.open || more.some((name) => state.get(name));
  box.replaceChildren(layoutField(layouts, layout), ...shown, details);
  // Only now are all the controls there for a hint to name.
  for (const [name, field] of fields) {
    field.lastChild.textContent = hintFor(name, properties[name], box.closest("form"));
  }
  return () => fields.forEach((field) => field.update());
}

function resolve(schema, api) {
  const inner = schema.anyOf?.[0] ?? schema;
  return { ...(inner.$ref ? api.components.schemas[inner.$ref.split("/").pop()] : inner), ...schema };
}

// The options to show, and those to fold away. Another layout's are in neither.
function arrange(all, job, layout) {
  const names = all.filter((name) => !NEVER.includes(name) && !job.without?.split(" ").includes(name));
  const main = [...optionsIn(job.layouts[layout]), "format"].filter((name) => names.includes(name));
  const ofLayouts = Object.values(job.layouts).flatMap(optionsIn);
  // One layout needs event_column, and every other may use it.
  const isGeneral = (name) => name === "event_column" || !ofLayouts.includes(name);
  return [main, names.filter((name) => !main.includes(name) && isGeneral(name))];
}

function layoutField(layouts, layout) {
  const options = layouts.map((name) => new Option(LAYOUTS[name] ?? name, name, false, name === layout));
  const select = el("select", { id: "layout", name: "layout" }, options);
  const field = el("div", { class: "field" }, el("label", { for: "layout" }, "Layout"), select);
  field.hidden = layouts.length < 2;
  return field;
}

function hintFor(name, { description }, form) {
  const plain = description.replace(/^In place of `(\w+)`\.$/, 'By default, any column named "$1".');
  return HINTS[name] ?? reword(plain, form);
}
