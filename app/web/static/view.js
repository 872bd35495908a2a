// What the views share: running the latest request, and never passing off an old answer as its own.

import { restoreForm, stateOf, writeAddress } from "./address.js";
import { Failure, Refusal } from "./api.js";
import { button, el, empty, nodes } from "./dom.js";
import { askForKey } from "./key.js";
import { clearErrors, explain, labelOf, showError } from "./messages.js";
import { Mistake } from "./paste/cells.js";

const TYPING_MS = 200;
const NOTICED_MS = 400;
const SLOW_MS = 4000;
const isAboutInput = (error) => error instanceof Mistake || error instanceof Refusal;

// Left out of a request, an option would take the service's default, which the form does not show.
export function required(input) {
  if (!input.value.trim()) throw new Mistake(`${labelOf(input)} is empty. Give a number.`, input);
  return input.value;
}

export function failureNotice(error, retry, opening = "") {
  const expected = error instanceof Failure || error instanceof Refusal;
  if (!expected) console.error(error);
  const text = expected ? error.message : "The page could not show the service's reply.";
  return el(
    "div",
    { class: "notice failed", role: "alert" },
    el("p", {}, `${opening} ${text}`.trim()),
    button("Try again", retry),
  );
}

// `render(run)` resolves to the answer's nodes. It may call `run.progress(stage, fraction)`, and set
// `run.locate` (see `explain`) and `run.reading`, an async function for nodes to show with a refusal.
// `restore(state)` fills the form, and `adjust()` suits the form to its values. A view that is not
// `live` waits to be told to run again.
export function connect(section, { render, restore, adjust, live = true }) {
  const form = section.querySelector("form");
  const status = el("div", { class: "status", role: "status" });
  const output = el("div", { class: "output" });
  section.querySelector(".split").append(el("div", { class: "answer" }, status, output));
  let latest,
    timers = [],
    shown = null;

  const say = (...content) => status.replaceChildren(el("div", { class: "notice" }, content));
  const later = (action, ms) => timers.push(setTimeout(action, ms));
  const earlier = () => (output.querySelector(".card") ? " The answer below is for the earlier input." : "");
  const save = () => writeAddress(section.dataset.view, (shown = stateOf(form)));

  function settle(stale) {
    timers.splice(0).forEach(clearTimeout);
    status.replaceChildren();
    output.classList.toggle("stale", stale);
    output.inert = stale;
  }

  async function refresh() {
    latest?.abort();
    settle(true);
    const { signal } = (latest = new AbortController());
    const [stage, bar, actions] = [
      el("p", {}, `Working…${earlier()}`),
      el("progress", { "aria-label": "Progress" }),
      el("div"),
    ];
    later(() => say(stage, bar, actions), live ? NOTICED_MS : 0);
    later(() => actions.append("This is taking a while. ", button("Try again", refresh)), SLOW_MS);
    const progress = (text, fraction = 1) => {
      stage.textContent = `${text}…${earlier()}`;
      if (fraction < 1) bar.value = fraction;
      else bar.removeAttribute("value");
    };
    const run = { signal, progress };
    let answer, error;
    try {
      answer = await render(run);
    } catch (thrown) {
      error = thrown;
      if (isAboutInput(error)) answer = await run.reading?.().catch(() => null);
    }
    if (signal.aborted) return;
    settle(false);
    clearErrors(form);
    output.replaceChildren(...nodes([error && report(error), answer]));
    if (isAboutInput(error)) mark(error, run);
  }

  function report(error) {
    if (error.code === "unauthorized") return empty("There is no answer without an API key.");
    if (isAboutInput(error)) return empty("There is no answer yet. See the message in the form.");
    return failureNotice(error, refresh);
  }

  function mark(error, run) {
    if (error.code === "unauthorized") askForKey();
    else if (error instanceof Refusal) showError(explain(error, form, run.locate));
    else showError({ input: error.input ?? form.querySelector("[data-main]"), message: error.message });
  }

  function submit() {
    save();
    refresh();
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  form.oninput = (event) => {
    if (event.target.type === "file") return;
    adjust?.(event.target);
    save();
    latest?.abort();
    settle(true);
    if (live || event.target.type === "radio") later(submit, TYPING_MS);
    else say(el("p", {}, `The options have changed.${earlier()}`), button("Run again", submit));
  };

  return {
    submit,
    save,
    // Shows the state in the address, unless it is the one on the screen.
    open(state, again) {
      if (`${state}` !== `${shown}`) {
        (restore ?? ((given) => restoreForm(form, given)))(state);
        adjust?.();
        writeAddress(section.dataset.view, (shown = state));
      } else if (!again) return;
      refresh();
    },
  };
}
