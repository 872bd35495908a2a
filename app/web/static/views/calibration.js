import { stateOf } from "../address.js";
import { curl, curlField, get, json, post } from "../api.js";
import { acceptFiles, checkUnchanged, formData, nameReport } from "../calibration/files.js";
import { JOBS, changeLayout, layoutsFor, needsOf } from "../calibration/jobs.js";
import { buildOptions } from "../calibration/options.js";
import { columnsCard, figureCard, saveLink, sourceCard } from "../calibration/parts.js";
import { commandCard, el, empty } from "../dom.js";
import { controlOf, labelOf, warnings } from "../messages.js";
import { Mistake } from "../paste/cells.js";
import { connect } from "../view.js";

// The options that /columns takes, and the parts of the state that no operation does.
const READING = ["encoding", "decimal_mark", "header"];
const PAGE_ONLY = ["job", "example", "layout"];

export function calibrationView(section, api) {
  const form = section.querySelector("form");
  const [jobs, box, chosen] = ["jobs", "options", "chosen"].map((id) => document.getElementById(id));
  const radio = (value, i) => el("input", { type: "radio", name: "job", value, ...(i === 0 && { checked: "" }) });
  jobs.append(...Object.keys(JOBS).map((name, i) => el("label", {}, radio(name, i), JOBS[name].question)));
  const { job: jobName, example } = form.elements;
  const job = () => JOBS[jobName.value];
  // `table` is what /columns found in `files`, when they were read with the options `reading`.
  let [files, table, reading] = [[], null, ""];
  let update;
  const readingOptions = () => new URLSearchParams([...stateOf(form)].filter(([name]) => READING.includes(name)));

  function showOptions(state) {
    const layouts = layoutsFor(job(), table);
    if (state.has("layout") && !layouts.includes(state.get("layout"))) changeLayout(state, job(), layouts[0]);
    update = buildOptions(box, job(), api, table, state);
    box.parentElement.hidden = !files.length && !example.value;
    update();
  }

  function setFiles(given) {
    [files, table] = [given, null];
    const address = `static/examples/${job().example.file}`;
    const link = el("a", { href: address, download: job().example.file }, job().example.file);
    chosen.replaceChildren(...(example.value ? [link, ", simulated"] : [files.map((file) => file.name).join(", ")]));
  }

  function useExample() {
    example.value = "yes";
    setFiles([]);
    showOptions(new URLSearchParams(job().example.options));
  }

  function restore(state) {
    jobName.value = Object.hasOwn(JOBS, state.get("job")) ? state.get("job") : Object.keys(JOBS)[0];
    const keepsFiles = !example.value && !state.get("example");
    example.value = state.get("example") ?? "";
    if (!keepsFiles) setFiles([]);
    showOptions(new URLSearchParams(state));
  }

  function adjust(changed) {
    if (changed?.name === "job" && example.value) useExample();
    else if (changed?.name === "job") showOptions(readingOptions());
    else if (changed?.name === "layout") showOptions(changeLayout(stateOf(form), job(), changed.value));
    else update();
    if (changed?.name === "layout") form.elements.layout.focus();
  }

  async function describe(run) {
    const options = readingOptions();
    if (table && reading === `${options}`) return;
    run.progress("Reading the columns");
    [table, reading] = [await json(await post("columns", formData(files, options), run.signal)), `${options}`];
    const state = stateOf(form);
    // A published layout is used unless columns of these very files have been chosen instead.
    const named = [...state.values()].flatMap((value) => [value, ...value.split(/[=,]/)]);
    const hasChosen = table.columns.some(({ name }) => named.includes(name));
    if (table.layout && !hasChosen && state.get("layout") !== "published" && job().layouts.published) {
      changeLayout(state, job(), "published");
    }
    showOptions(state);
    view.save();
  }

  async function render(run) {
    const { path, example: sample, invitation, layouts, show, savedAs } = job();
    if (example.value && !files.length) {
      files = [new File([await get(`static/examples/${sample.file}`, run.signal)], sample.file)];
    }
    if (!files.length) {
      return empty(
        el("p", {}, `${invitation} Or try the example.`),
        el("p", { class: "hint" }, "The address keeps the options, but never your files."),
      );
    }
    await Promise.all(files.map(checkUnchanged));
    await describe(run);
    run.reading = async () => columnsCard(table);
    const state = stateOf(form);
    const missing = needsOf(layouts[state.get("layout")])
      .filter((name) => !state.get(name))
      .map((name) => controlOf(form, name))[0];
    if (missing) {
      throw new Mistake(`Choose the ${labelOf(missing).toLowerCase()} and the other columns, then press Run.`, missing);
    }

    const options = [...state].filter(([name]) => !PAGE_ONLY.includes(name));
    const fields = formData(files, options);
    const onUpload = (sent) => run.progress(sent < 1 ? "Uploading" : "Fitting", sent);
    const report = await post(path, fields, run.signal, onUpload);
    const result = await json(report);
    const name = nameReport(files, state.get("bookmaker"), savedAs);
    return [
      warnings(result, form),
      show(result, (alt) => figureCard(report, name, alt, run.signal)),
      sourceCard(result, saveLink("Save JSON", report, `${name}.json`)),
      commandCard(
        curl(path, ...[...fields].map(curlField), `-o ${name}.json`),
        curl("calibrate/plot", `-d @${name}.json -o ${name}.svg`),
      ),
    ];
  }

  const view = connect(section, { render, restore, adjust, live: false });
  acceptFiles(section, (given) => {
    const state = example.value ? new URLSearchParams() : stateOf(form);
    example.value = "";
    setFiles(given);
    showOptions(state);
    view.submit();
  });
  document.getElementById("try").onclick = () => {
    useExample();
    view.submit();
  };
  return view;
}
