// A view's state lives in the address, as in "#race?odds=2+3+6&model=stern". Browsers send that
// part to no server.

export function readAddress() {
  const [name, ...query] = location.hash.slice(1).split("?");
  return { name, state: new URLSearchParams(query.join("?")) };
}

// A blank is kept only where the control would otherwise start with a value.
export function stateOf(form) {
  const kept = (input) =>
    input.type === "radio"
      ? input.checked
      : input.type !== "file" && (input.value || (input.type !== "hidden" && input.defaultValue));
  const inputs = [...form.elements].filter((input) => input.name && kept(input));
  return new URLSearchParams(inputs.map((input) => [input.name, input.value]));
}

export function writeAddress(name, state) {
  const link = document.querySelector(`nav [data-to="${name}"]`);
  link.hash = state.size ? `${name}?${state}` : name;
  try {
    if (link.hasAttribute("aria-current")) history.replaceState(null, "", link.hash);
  } catch {
    // Browsers limit how often the address may change. It is written again with the request.
  }
}

// A value that a list lacks is added to it, so that it is refused by name and never swapped for another.
export function setValue(input, value) {
  if (input.options && ![...input.options].some((option) => option.value === value)) {
    input.add(new Option(value, value));
  }
  input.value = value;
}

export function restoreForm(form, state) {
  form.reset();
  for (const input of form.elements) {
    if (!state.has(input.name) || input.type === "file") continue;
    if (input.type === "radio") input.checked ||= input.value === state.get(input.name);
    else setValue(input, state.get(input.name));
  }
}
