// The canvas. `_parts` says which of circles, lines and text it offers.

const EMPTY = { _circles: [], _page: "", _text: "", _feedback: [] };
const GLANCED = 4;
const NO_LIMIT = 155; // the last stop of θ's slider
const FORMS = {
  circles: { label: "Colour canvas", hint: "Pick a colour, then click where the photo has it.", start: "Place a circle" },
  lines: { label: "Line canvas", hint: "Draw the outline of what you are looking for.", start: "Draw a stroke" },
  all: { label: "Search canvas", hint: "Place circles of colour, or draw with the pen.", start: "Draw or type" },
};

function choiceMenu(model, label, trait, choices) {
  const { element, show } = menu(label, (i) => ask(model, { [trait]: model.get(choices)[i] }));
  watch(model, [trait, choices], () => show(model.get(choices), model.get(trait)));
  return element;
}

// A trait that is null stands for infinity.
function slider(model, label, name, title, range) {
  const trait = `_${name}`;
  const input = () => ask(model, { [trait]: control.valueAsNumber < NO_LIMIT ? control.valueAsNumber : null });
  const control = h("input", { type: "range", "aria-label": label, input, ...range });
  const value = h("span", { class: "sksim-value" });
  watch(model, [trait, "_unused"], () => {
    control.value = model.get(trait) ?? NO_LIMIT;
    control.disabled = model.get("_unused").includes(name);
    value.textContent = control.disabled ? "not used" : (model.get(trait) ?? "∞");
    control.setAttribute("aria-valuetext", value.textContent);
  });
  return h("label", { title }, label, control, value);
}

function rankingControls(model, has) {
  const menus = [];
  if (has("circles")) menus.push(choiceMenu(model, "Ranker", "_ranker", "_rankers"));
  if (has("lines")) menus.push(choiceMenu(model, "Method", "_method", "_methods"));
  if (!has("circles")) return [row(...menus)];
  const theta = slider(model, "Range θ", "theta", "A circle matches a tuple that is at most this far away", { min: 5, max: NO_LIMIT, step: 5 });
  const sigma = slider(model, "Error σ", "sigma", "How far off the ranker expects a circle to be", { min: 1, max: 64 });
  return [row(...menus), row(theta, sigma)];
}

// Only Enter or the button searches, because the first search by words can take long.
function wordsControls(model, query) {
  const search = () => query.change({ _text: field.value.trim() });
  const keydown = (event) => event.key === "Enter" && !event.isComposing && search();
  const input = () => field.value.trim() || search();
  const field = h("input", { type: "text", "aria-label": "Words", placeholder: "Words, such as: a red boat", keydown, input });
  const note = h("p", { class: "sksim-aside" });
  let shown = null;
  query.watch(() => shown === query.get("_text") || (field.value = shown = query.get("_text")));
  watch(model, ["_words_note"], () => (note.textContent = model.get("_words_note")));
  return { field, controls: [row(field, button("Search words", search)), note] };
}

// Under each circle, the share of the photos that it fits.
function showShares(layer, shares) {
  const isCurrent = shares.length === layer.children.length;
  [...layer.children].forEach((disc, i) => {
    const percent = shares[i] > 0 && shares[i] < 0.01 ? "<1%" : `${Math.round(100 * shares[i])}%`;
    disc.dataset.share = isCurrent ? `fits ${percent}` : "";
    disc.title = isCurrent ? `It fits ${percent} of the photos. The fewer, the more it tells.` : "";
    disc.classList.toggle("sksim-low", parseFloat(disc.style.top) > 80);
  });
}

// The first results, for a window so narrow that the others lie out of sight below the controls.
function glance(model) {
  const strip = h("div", { class: "sksim-glance sksim-answer", "aria-hidden": true });
  const show = () => {
    if (strip.isConnected && !strip.offsetParent) return; // the window is wide
    strip.replaceChildren(...model.get("_answer").found.slice(0, GLANCED).map(({ picture }) => h("img", { src: picture, alt: "" })));
  };
  watch(model, ["_answer"], show);
  new ResizeObserver(show).observe(strip);
  return strip;
}

function render({ model, el }) {
  const parts = model.get("_parts");
  const has = (part) => parts.includes(part);
  const form = FORMS[parts.length > 1 ? "all" : parts[0]];
  const query = queryHistory(model, Object.keys(EMPTY));
  const isEmpty = () => Object.keys(EMPTY).every((name) => !query.get(name).length);

  const hint = h("p", { class: "sksim-hint" }, form.hint);
  const sheet = h("div", { class: "sksim-sheet" });
  const toolNames = [...(has("circles") ? ["Circles"] : []), ...(has("lines") ? ["Pen", "Eraser"] : [])];
  const tools = toolNames.length > 1 ? toolNames.map((name) => button(name, () => take(name))) : [];
  const circles = has("circles") && circleLayer(query, () => take("Circles"));
  const loader = has("lines") && sketchLoader(model, query);
  const words = has("text") && wordsControls(model, query);
  let tool;

  function take(name) {
    sheet.dataset.tool = tool = name;
    for (const each of tools) each.setAttribute("aria-pressed", each.textContent === tool);
    if (circles && tool !== "Circles") circles.deselect();
  }

  if (has("lines")) {
    const tap = (event) => circles && tool === "Pen" && circles.selectAt(event);
    sheet.append(...lineLayer(model, query, sheet, () => (tool === "Eraser" ? tool : "Pen"), tap));
  }
  if (circles) sheet.append(circles.layer);
  sheet.append(hint);
  if (circles) watch(model, ["_shares", "_answered"], () => showShares(circles.layer, model.get("_shares")));
  if (circles) query.watch(() => showShares(circles.layer, model.get("_shares")));
  take(toolNames[0]);

  const clearButton = button("Clear", () => {
    query.change(EMPTY);
    if (words) words.field.value = "";
  });
  query.watch(() => {
    const hasLines = Boolean(query.get("_page"));
    hint.hidden = hasLines || query.get("_circles").length > 0;
    enable(clearButton, !isEmpty());
    if (has("lines")) enable(tools.at(-1), hasLines);
    if (tool === "Eraser" && !hasLines) take("Pen");
  });

  const editor = h(
    "div",
    { class: "sksim-editor" },
    row(...tools, query.undoButton, clearButton, ...(loader ? loader.controls : [])),
    ...(loader ? [loader.problem] : []),
    h("div", { class: "sksim-pad" }, sheet),
    glance(model),
    ...(circles ? circles.controls : []),
    ...(words ? words.controls : []),
    ...rankingControls(model, has),
  );
  const results = resultsView(model, query, { isEmpty, hint: `${form.start}, and the photos that fit appear here.` });
  if (circles) results[0].addEventListener("click", circles.deselect);
  for (const element of [editor, ...results]) query.undoOnKeyIn(element);
  return mount({ model, el }, form.label, [editor, ...results]);
}

export default { render };
