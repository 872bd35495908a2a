// Building the page. Text is only ever added as text nodes, never parsed as HTML.

// Children may be nested in lists. A child that is null, undefined or false is left out.
export const nodes = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...nodes(children));
  return node;
}

export const words = (name) => name.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const hint = (text) => el("span", { class: "hint" }, text);
export const note = (text) => el("p", { class: "hint" }, text);
export const badge = (text) => el("span", { class: "badge" }, text);
export const warning = (text) => el("p", { class: "warning" }, text);
export const pair = (...cards) => el("div", { class: "pair" }, cards);
export const empty = (...content) => el("div", { class: "empty" }, content);

export function button(text, onclick) {
  return Object.assign(el("button", { type: "button" }, text), { onclick });
}

export function card(title, content, actions = []) {
  return el("div", { class: "card" }, el("div", { class: "bar" }, el("h2", {}, title), actions), content);
}

export function figures(entries) {
  const items = entries.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value)));
  return el("dl", { class: "card figures" }, items);
}

// Only content that is too wide scrolls in a box of its own, so other headings can stick to the window.
const widths = new ResizeObserver((entries) => {
  for (const { target: box } of entries) {
    if (!box.isConnected) widths.unobserve(box);
    else requestAnimationFrame(() => markWide(box));
  }
});

function markWide(box) {
  const wide = box.scrollWidth > box.clientWidth + 1;
  box.classList.toggle("wide", wide);
  box.tabIndex = wide ? 0 : -1;
  box.previousSibling.hidden = !wide;
}

export function scroller(label, content) {
  const box = el("div", { class: "scroll", role: "region", "aria-label": label }, content);
  widths.observe(box);
  return el("div", {}, el("p", { class: "hint more", hidden: "" }, "Scroll sideways for more →"), box);
}

// A row is its heading and then its cells, each given as content or as a ready <td>.
export function table(label, headings, rows, { kind = "", total } = {}) {
  const cell = (content) => (content?.tagName === "TD" ? content : el("td", {}, content));
  const line = ([heading, ...cells]) => el("tr", {}, el("th", { scope: "row" }, heading), cells.map(cell));
  const head = el(
    "thead",
    {},
    el(
      "tr",
      {},
      headings.map((text) => el("th", { scope: "col" }, text)),
    ),
  );
  const foot = total && el("tfoot", {}, line(total));
  return scroller(label, el("table", { class: kind }, head, el("tbody", {}, rows.map(line)), foot));
}

export const cell = (kind, ...content) => el("td", { class: kind }, content);

// A cell of the kind "shaded" is filled as deeply as `share`, and one of the kind "meter" as far.
export function gauge(kind, share, ...content) {
  const node = cell(kind, content);
  node.style.setProperty("--share", share || 0);
  return node;
}

export function commandCard(...commands) {
  const text = el("pre", {}, commands.join("\n"));
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(text.textContent);
      copy.textContent = "Copied";
    } catch {
      // Browsers offer the clipboard only on HTTPS and localhost.
      getSelection().selectAllChildren(text);
      copy.textContent = "Selected: now copy it";
    }
  });
  copy.ariaLive = "polite";
  return card("The same call with curl", text, copy);
}
