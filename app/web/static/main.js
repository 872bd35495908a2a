import { readAddress } from "./address.js";
import { get, json } from "./api.js";
import { onNewKey } from "./key.js";
import { learnOptions } from "./messages.js";
import { choiceText } from "./methods.js";
import { failureNotice } from "./view.js";
import { calibrationView } from "./views/calibration.js";
import { marketView } from "./views/market.js";
import { matchView } from "./views/match.js";
import { raceView } from "./views/race.js";
import { valueView } from "./views/value.js";

const BUILDERS = {
  market: marketView,
  race: raceView,
  match: matchView,
  value: valueView,
  calibration: calibrationView,
};
const sectionOf = (name) => document.querySelector(`[data-view="${name}"]`);
const views = new Map();
// The views that have not run since the key changed.
let outdated = new Set();

function show() {
  const { name, state } = readAddress();
  const current = views.has(name) ? name : "market";
  for (const link of document.querySelectorAll("nav a")) {
    const isCurrent = link.dataset.to === current;
    sectionOf(link.dataset.to).hidden = !isCurrent;
    if (isCurrent) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
    if (isCurrent) document.title = `${link.textContent} · booksum`;
  }
  views.get(current).open(state, outdated.delete(current));
}

// The formats, methods, models and file options on offer come from the API's own description.
function build(api) {
  const { schemas } = api.components;
  learnOptions(schemas);
  for (const select of document.querySelectorAll("[data-enum]")) {
    const { enum: name, without, initial } = select.dataset;
    const values = schemas[name].enum.filter((value) => value !== without);
    select.append(...values.map((value) => new Option(choiceText(value), value, value === initial, value === initial)));
  }
  for (const [name, builder] of Object.entries(BUILDERS)) views.set(name, builder(sectionOf(name), api));
  onNewKey(() => {
    outdated = new Set(views.keys());
    show();
  });
  addEventListener("hashchange", show);
  show();
}

async function start() {
  const loading = document.getElementById("loading");
  try {
    build(await json(await get("openapi.json")));
    loading.remove();
  } catch (error) {
    loading.replaceChildren(failureNotice(error, start));
  }
}

start();
