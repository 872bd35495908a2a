// What each option may be set to, from what /columns found in the files.

// What football files derive from their own columns.
const DERIVED = {
  covariates: ["form", "weekend"],
  factors: ["season", "year", "league"],
  group_column: ["season", "year", "league"],
};
const SIDES = { result: ["home", "draw", "away"], totals: ["over", "under"] };
const asIs = (values) => values.map((value) => [value, value]);

// Returns the `choices` and `free` of `optionField`. `chosen(name)` gives another option's values.
export function tableChoices(name, table, layout, chosen) {
  const { columns = [], bookmakers = [] } = table ?? {};
  const listed = columns.map(({ name, examples }) => [name, `${name} (${examples.slice(0, 2).join(", ")}…)`]);

  function labels() {
    const results = [...chosen("result_column"), ...chosen("won_column")];
    return asIs(columns.find((column) => results.includes(column.name))?.examples ?? []);
  }

  function outcomes() {
    const published = table?.layout === "football" ? SIDES[chosen("market")[0] ?? "result"] : [];
    const sides = layout === "published" ? published : chosen("odds_columns");
    return (sides ?? []).map((side, i) => [`${i}`, side]);
  }

  const sourceNames = () => asIs(chosen("sources").map((source) => source.split("=")[0]));
  const isBookmaker = name === "bookmaker" || (name === "sources" && layout === "published");
  if (isBookmaker) return { choices: () => asIs(bookmakers) };
  if (name === "outcome") return { choices: outcomes };
  if (name === "sources" && layout === "markets") return { choices: () => asIs(columnGroups(columns)), free: true };
  if (name === "probability_sources") return { choices: sourceNames };
  if (name.endsWith("_values")) return { choices: labels, free: true };
  if (name in DERIVED) return { choices: () => [...asIs(hasTeams(columns) ? DERIVED[name] : []), ...listed] };
  return { choices: () => (name === "sources" || /_columns?$/.test(name) ? listed : null) };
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
