// A round goes from "look" over "draw" to "reveal". Python holds the phase, and the target's name until the end.

const PROMPTS = {
  ready: "You will see a photo for a few seconds. Then draw it from memory, in coloured circles.",
  look: "Remember this photo.",
  draw: "Draw what you remember, then press Find it.",
};

function render({ model, el }) {
  const tell = (step, more = {}) => model.send({ step, time: Date.now() / 1000, ...more });
  const pad = circlePad(model, (values) => save(model, values));
  const stage = h("div", { class: "sksim-pad sksim-stage" });
  const [heading, status, note] = [h("h4"), h("p", { role: "status", class: "sksim-verdict" }), h("p")];
  const problem = h("p", { class: "sksim-problem", role: "alert" });
  const detail = h("div", { class: "sksim-detail sksim-explanation" });
  const advice = model.get("_guide");
  const list = (texts) => h("ul", {}, ...texts.map((text) => h("li", {}, text)));
  const guide = h(
    "div",
    { role: "note", "aria-label": "Drawing guide" },
    h("h4", {}, "How to draw for this collection"),
    list(advice.map(([lead]) => lead)),
    h("details", {}, h("summary", {}, "Why"), list(advice.map(([, reason]) => reason))),
  );
  const next = button("", () => {
    if (round.phase === "draw" && model.get("_circles").length) tell("finish", { circles: model.get("_circles") });
    else if (round.phase === "ready" || round.phase === "reveal") tell("start");
  }, { class: "sksim-primary" });
  let round, timer;

  function showTarget() {
    const seconds = model.get("_seconds");
    const load = () => {
      stage.append(h("div", { class: "sksim-countdown", style: `animation-duration:${seconds}s` }));
      timer = setTimeout(() => {
        tell("hide");
        enter({ phase: "draw", number: round.number }); // at once, however busy the kernel is
      }, seconds * 1000);
    };
    stage.replaceChildren(h("img", { src: round.picture, alt: "The photo to remember", load }));
  }

  function enter(state) {
    const { phase, number } = (round = state);
    clearTimeout(timer);
    stage.replaceChildren(...(phase === "ready" ? [h("p", { class: "sksim-hint" }, "The photo will appear here.")] : []));
    if (phase === "look") showTarget();
    else if (phase === "draw" && pad.element.hidden) pad.forget();
    pad.element.hidden = !(stage.hidden = phase === "draw" || phase === "reveal");
    pad.element.inert = phase !== "draw";
    heading.textContent = number ? `Round ${number}` : "Find it";
    status.textContent = round.verdict ?? PROMPTS[phase];
    note.textContent = round.note ?? "";
    problem.textContent = round.problem ?? "";
    setHtml(detail, round.detail ?? "");
    detail.hidden = !round.detail;
    next.textContent = { ready: "Start", reveal: "Next round" }[phase] ?? "Find it";
    enableNext();
  }

  function enableNext() {
    enable(next, round.phase === "draw" ? model.get("_circles").length > 0 : round.phase !== "look");
  }

  watch(model, ["_round"], () => enter(model.get("_round")));
  model.on("change:_circles", enableNext);
  const side = h("div", { class: "sksim-side" }, heading, status, note, row(next), problem, ...(advice.length ? [guide] : []));
  mount(el, "Find-it game", stage, pad.element, side, detail);
  return () => clearTimeout(timer);
}

export default { render };
