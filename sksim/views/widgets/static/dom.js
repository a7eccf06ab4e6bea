// Helpers for every widget. Text always goes in as text; only `setHtml` takes markup, which Python has escaped.

function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const CLICK = 0.01; // of a pad: a pointer that moves less has clicked

const row = (...children) => h("div", { class: "sksim-row" }, ...children);
const clamp = (value) => Math.min(1, Math.max(0, value));
const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

function button(text, act, attributes = {}) {
  const click = (event) => made.getAttribute("aria-disabled") === "true" || act(event);
  const made = h("button", { type: "button", click, ...attributes }, text);
  return made;
}

// For an action that changes what lies under the pointer: a double click is one click.
const once = (act) => (event) => event.detail > 1 || act();

// A `disabled` button would lose the focus, and the next key would go to the notebook.
function enable(control, enabled) {
  control.setAttribute("aria-disabled", !enabled);
}

// Setting the same text again would make a screen reader repeat it.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function setHtml(element, html) {
  element.innerHTML = html;
}

// Call `show` now and whenever one of the traits changes.
function watch(model, names, show) {
  for (const name of names) model.on(`change:${name}`, show);
  show();
}

function menu(label, change) {
  const select = h("select", { "aria-label": label, change: () => change(select.selectedIndex) });
  const show = (options, chosen) => {
    const texts = options.map((option) => String(typeof option === "number" ? Number(option.toPrecision(4)) : option));
    if (!same([...select.options].map((option) => option.textContent), texts)) {
      select.replaceChildren(...texts.map((text) => h("option", {}, text)));
    }
    select.selectedIndex = options.indexOf(chosen);
  };
  return { element: h("label", {}, label, select), show };
}

// The pointer's place as fractions of an element.
function fractions(element, event) {
  const box = element.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

// Where an arrow key moves a place to, or null for another key.
function nudged([x, y], event) {
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  return way ? [x, y].map((value, i) => clamp(value + way[i] * (event.shiftKey ? 0.1 : 0.02))) : null;
}
