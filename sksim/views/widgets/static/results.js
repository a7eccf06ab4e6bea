// The half that both canvases share: the menu of rankers or methods, the thumbnails, and the chosen one's detail.

// ipywidgets keeps one change in flight and merges all later ones, so the kernel only ever sees the newest.
function ask(model, values) {
  save(model, { ...values, _ticket: model.get("_ticket") + 1 });
}

function choiceMenu(model, label) {
  const { element, show } = menu(label, (i) => ask(model, { _choice: model.get("_choices")[i] }));
  watch(model, ["_choices", "_choice"], () => show(model.get("_choices"), model.get("_choice")));
  return element;
}

function resultsView(model, { sketchTrait, hint, nothing }) {
  const status = h("p", { role: "status" });
  const waiting = h("span", { class: "sksim-waiting" }, "Waiting for the kernel. A new choice indexes the collection first.");
  const grid = h("div", { class: "sksim-grid" });
  const element = h("div", { class: "sksim-results", role: "group", "aria-label": "Results" }, row(status, waiting), grid);
  const isEmpty = () => !model.get(sketchTrait).length;

  function tile() {
    const toggle = () => save(model, { selected: made.title === model.get("selected") ? null : made.title });
    const caption = h("span", { class: "sksim-caption" }, h("b"), h("span", { class: "sksim-name" }), h("span"));
    const made = h("button", { type: "button", class: "sksim-result", click: toggle }, h("img", { alt: "" }), caption);
    return made;
  }

  // Tiles are reused, so that they keep the focus and do not flicker.
  watch(model, ["_answer", "selected"], () => {
    const { found } = model.get("_answer");
    while (grid.children.length > found.length) grid.lastChild.remove();
    found.forEach(({ name, score, picture }, i) => {
      const made = grid.children[i] ?? grid.appendChild(tile());
      const [image, caption] = made.children;
      if (made.title !== name) [made.title, image.src] = [name, picture];
      [i + 1, name, score].forEach((text, k) => (caption.children[k].textContent = text));
      made.setAttribute("aria-label", `Result ${i + 1}: ${name}, score ${score}`);
      made.setAttribute("aria-pressed", name === model.get("selected"));
    });
  });

  watch(model, ["_answer", "_ticket", sketchTrait], () => {
    const { ticket, problem, found } = model.get("_answer");
    const stale = ticket !== model.get("_ticket");
    grid.hidden = !found.length || (stale && isEmpty());
    let text = "Click a result to see why it was found.";
    if (grid.hidden) text = isEmpty() ? hint : stale ? "" : nothing;
    if (status.textContent !== (problem || text)) status.textContent = problem || text;
    status.classList.toggle("sksim-problem", Boolean(problem));
    element.setAttribute("aria-busy", stale);
  });

  const [title, body] = [h("strong"), h("div", { class: "sksim-explanation" })];
  const close = button("Close", () => {
    grid.querySelector("[aria-pressed=true]")?.focus();
    save(model, { selected: null });
  });
  const detail = h("div", { class: "sksim-detail", role: "region", "aria-label": "Why it was found" }, row(title, close), body);
  watch(model, ["_detail", "selected", sketchTrait], () => {
    detail.hidden = !model.get("_detail") || !model.get("selected") || isEmpty();
  });
  watch(model, ["selected"], () => (title.textContent = model.get("selected")));
  watch(model, ["_detail"], () => setHtml(body, model.get("_detail")));
  return [element, detail];
}
