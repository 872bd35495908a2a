// The order models and their parameters, from the API's description.

import { capital, el, note, words } from "../dom.js";
import { reword } from "../messages.js";
import { asNumber } from "../numbers.js";
import { required } from "../view.js";

// Each parameter has one control, shared by the models that take it, so its value outlasts a change of model.
export function modelControls(form, schemas) {
  const select = form.elements.model;
  const references = Object.entries(schemas.OrderingRequest.properties.model.discriminator.mapping);
  const models = new Map(references.map(([name, reference]) => [name, schemas[reference.split("/").pop()]]));
  const parameters = Object.assign({}, ...[...models.values()].map((model) => model.properties));
  delete parameters.name;
  select.append(
    ...[...models.keys()].map((name) => new Option(words(name), name, name === "henery", name === "henery")),
  );
  form.append(...Object.entries(parameters).map(([name, schema]) => parameterField(name, schema, form)));
  const applies = (name) => name in (models.get(select.value)?.properties ?? {});

  function valueOf(name) {
    const input = form.elements[name];
    const value = input.defaultValue ? required(input) : input.value;
    if (parameters[name].type !== "array" || !value.trim()) return asNumber(value);
    return value
      .trim()
      .split(/[,;]?\s+|;/)
      .map(asNumber);
  }

  return {
    adjust() {
      select.nextElementSibling.textContent = reword(models.get(select.value)?.description ?? "", form);
      for (const name in parameters) form.elements[name].closest(".field").hidden = !applies(name);
    },
    chosen() {
      const given = Object.keys(parameters)
        .filter(applies)
        .map((name) => [name, valueOf(name)]);
      return { name: select.value, ...Object.fromEntries(given) };
    },
  };
}

function parameterField(name, schema, form) {
  const { minimum, maximum } = schema.items ?? schema.anyOf?.[0] ?? schema;
  const input = el("input", { id: `model-${name}`, name, value: [schema.default ?? []].flat().join(" ") });
  const about = `${reword(schema.description, form)} From ${minimum} to ${maximum}.`;
  return el("div", { class: "field" }, el("label", { for: input.id }, capital(name)), input, note(about));
}
