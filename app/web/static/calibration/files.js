// Choosing files, sending them, and naming what is made from them.

import { Mistake } from "../paste/cells.js";

export function acceptFiles(section, choose) {
  const [input, drop] = ["files", "drop"].map((id) => document.getElementById(id));
  input.onchange = () => {
    const files = [...input.files];
    // So that choosing the same file again, after mending it, counts as a change.
    input.value = "";
    if (files.length) choose(files);
  };
  section.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.add("over");
  };
  section.ondragleave = () => drop.classList.remove("over");
  section.ondrop = (event) => {
    drop.classList.remove("over");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    choose([...event.dataTransfer.files]);
  };
}

// A browser will not send a file that has changed since it was chosen, and calls that a network error.
export async function checkUnchanged(file) {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    throw new Mistake(`"${file.name}" has changed or moved since you chose it. Choose it again.`);
  }
}

// Such as "season-B365-bias". It goes into a shell command, so it has only letters, digits and hyphens.
export function nameReport([first, ...others], ...parts) {
  const name = [first.name.replace(/\.\w+$/, ""), others.length ? `and ${others.length} more` : "", ...parts].join(" ");
  return name.match(/[\p{L}\d]+/gu).join("-");
}

export function formData(files, options) {
  const fields = new FormData();
  for (const file of files) fields.append("files", file);
  for (const [name, value] of options) fields.append(name, value);
  return fields;
}
