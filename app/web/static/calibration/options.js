// The options of one job, with lists filled from what /columns found in the files.

import { el, words } from "../dom.js";
import { reword } from "../messages.js";
import { optionField } from "./controls.js";
import { LAYOUTS, layoutsFor, optionsIn } from "./jobs.js";

const NEVER = ["files", "knot_quantiles"];
// What football files derive from their own columns.
const DERIVED = {
  covariates: ["form", "weekend"],
  factors: ["season", "year", "league"],
  group_column: ["season", "year", "league"],
};
const SIDES = { result: ["home", "draw", "away"], totals: ["over", "under"] };
// Where the API's description is about writing a request.
const HINTS = {
  bookmaker: "Whose prices to test.",
  market: "In a football file. Totals is over and under 2.5 goals.",
  outcome: "The one whose chances are tested. By default the first, or in tennis the favourite.",
  sources:
    "By default, each bookmaker that prices 90% of the rows. In a table of your own, columns of prices: with a row for each market, as name=column,column.",
};
const same = (values) => values.map((value) => [value, value]);

// Fills `box`, and returns a function that suits the controls to their values.
export function buildOptions(box, job, api, table, state) {
  const form = box.closest("form");
  const resolve = (schema) => {
    const inner = schema.anyOf?.[0] ?? schema;
    return { ...(inner.$ref ? api.components.schemas[inner.$ref.split("/").pop()] : inner), ...schema };
  };
  const { properties } = resolve(api.paths[`/${job.path}`].post.requestBody.content["multipart/form-data"].schema);
  const names = Object.keys(properties).filter(
    (name) => !NEVER.includes(name) && !job.without?.split(" ").includes(name),
  );
  const layouts = layoutsFor(job, table);
  const layout = el(
    "select",
    { id: "layout", name: "layout" },
    layouts.map((name) => new Option(LAYOUTS[name] ?? name, name)),
  );
  if (layouts.includes(state.get("layout"))) layout.value = state.get("layout");
  const chosen = (name) => [...box.querySelectorAll(`[name="${name}"]`)].map((input) => input.value).filter(Boolean);

  function listFor(name) {
    const schema = resolve(properties[name]);
    const { enum: values, type } = schema.items ? resolve(schema.items) : schema;
    if (values) return { choices: () => values.map((value) => [value, words(value)]) };
    if (type === "boolean")
      return {
        choices: () => [
          ["true", "yes"],
          ["false", "no"],
        ],
      };
    return tableChoices(name, table, layout.value, chosen);
  }

  const fields = new Map(
    names.map((name) => [name, optionField(name, resolve(properties[name]), state.getAll(name), listFor(name))]),
  );
  const here = optionsIn(job.layouts[layout.value]).filter((name) => fields.has(name));
  const elsewhere = Object.values(job.layouts)
    .flatMap(optionsIn)
    .filter((name) => !["event_column", ...here].includes(name));
  const main = [...here, "format"].filter((name) => fields.has(name));
  const more = names.filter((name) => !main.includes(name) && !elsewhere.includes(name));
  const open = box.querySelector("details")?.open || more.some((name) => state.get(name));
  box.replaceChildren(
    el(
      "div",
      { class: "field", ...(layouts.length < 2 && { hidden: "" }) },
      el("label", { for: "layout" }, "Layout"),
      layout,
    ),
    ...main.map((name) => fields.get(name)),
    el(
      "details",
      open ? { open: "" } : {},
      el("summary", {}, "More options"),
      more.map((name) => fields.get(name)),
    ),
  );
  for (const [name, field] of fields)
    field.lastChild.textContent =
      HINTS[name] ??
      reword(
        properties[name].description.replace(/^In place of `(\w+)`\.$/, 'By default, any column named "$1".'),
        form,
      );
  return () => fields.forEach((field) => field.update());
}

function tableChoices(name, table, layout, chosen) {
  const { columns = [], bookmakers = [] } = table ?? {};
  const ofColumns = columns.map(({ name: column, examples }) => [
    column,
    examples.length ? `${column} (${examples.slice(0, 2).join(", ")}…)` : column,
  ]);
  const labels = () =>
    columns.find((column) => [...chosen("result_column"), ...chosen("won_column")].includes(column.name))?.examples ??
    [];
  const sides = () =>
    layout !== "published"
      ? chosen("odds_columns")
      : table?.layout === "football"
        ? (SIDES[chosen("market")[0] ?? "result"] ?? [])
        : [];

  if (name === "bookmaker" || (name === "sources" && layout === "published"))
    return { choices: () => same(bookmakers) };
  if (name === "outcome") return { choices: () => sides().map((side, i) => [`${i}`, side]) };
  if (name === "sources" && layout === "markets") return { choices: () => same(columnGroups(columns)), free: true };
  if (name === "probability_sources")
    return { choices: () => same(chosen("sources").map((source) => source.split("=")[0])) };
  if (name.endsWith("_values")) return { choices: () => same(labels()), free: true };
  if (name in DERIVED) return { choices: () => [...same(hasTeams(columns) ? DERIVED[name] : []), ...ofColumns] };
  return { choices: () => (name === "sources" || /_columns?$/.test(name) ? ofColumns : null) };
}

function hasTeams(columns) {
  const teams = columns.filter(({ name, kind }) => /^(home|away) ?(team)?$/i.test(name) && kind !== "price");
  return teams.length > 1;
}

// Prices whose headings differ only in their last word, such as book_home and book_away, may be one source.
function columnGroups(columns) {
  const groups = new Map();
  for (const { name } of columns.filter(({ kind }) => kind === "price" || kind === "probability")) {
    const stem = name.replace(/[ _.-][^ _.-]*$|.$/, "");
    groups.set(stem, [...(groups.get(stem) ?? []), name]);
  }
  return [...groups].filter(([, names]) => names.length > 1).map(([stem, names]) => `${stem}=${names}`);
}
