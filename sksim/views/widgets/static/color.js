const NO_LIMIT = 155; // the slider's last stop

function thetaSlider(model) {
  const input = () => ask(model, { _theta: slider.valueAsNumber < NO_LIMIT ? slider.valueAsNumber : null });
  const slider = h("input", { type: "range", min: 5, max: NO_LIMIT, step: 5, "aria-label": "Range θ", input });
  const value = h("span");
  watch(model, ["_theta", "_theta_note"], () => {
    const [theta, note] = [model.get("_theta"), model.get("_theta_note")];
    slider.value = theta ?? NO_LIMIT;
    slider.disabled = Boolean(note);
    value.textContent = note || (theta ?? "∞");
    slider.setAttribute("aria-valuetext", value.textContent);
  });
  return h("label", { title: "A circle matches a tuple that is at most this far away" }, "Range θ", slider, value);
}

function render({ model, el }) {
  const { element } = circlePad(model, (values) => ask(model, values));
  element.append(row(choiceMenu(model, "Ranker"), thetaSlider(model)));
  const results = resultsView(model, {
    sketchTrait: "_circles",
    hint: "Place a circle, and the photos that fit appear here.",
    nothing: "No photo has these colours near these places. Move a circle, or widen θ.",
  });
  mount(el, "Colour canvas", element, ...results);
}

export default { render };
