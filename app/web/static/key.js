// The API key. It is kept in memory only: never in the address, and gone when the page closes.

import { hasKey, setKey } from "./api.js";
import { clearErrors, showError } from "./messages.js";

const form = document.getElementById("key");

export function askForKey() {
  form.hidden = false;
  clearErrors(form);
  const message = hasKey() ? "That key was refused. Check it, and enter it again." : "This service needs an API key.";
  showError({ input: form.elements.key, message });
}

export function onNewKey(listener) {
  form.onsubmit = (event) => {
    event.preventDefault();
    // A header can hold nothing else.
    setKey(form.elements.key.value.trim().replace(/[^ -~]/g, "?"));
    form.hidden = true;
    listener();
  };
}
