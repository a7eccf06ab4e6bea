// A round goes from "look" over "draw" to "reveal". Python holds the phase, and the target's name until the end.

const PROMPTS = {
  ready: "You will see a photo for a few seconds. Then draw it from memory, in coloured circles.",
  look: "Remember this photo.",
  draw: "Draw what you remember, then press Find it.",
};
const IN_VIEW = 0.95; // the share of the stage that must be on screen

function guideView(model) {
  const element = h("div", { role: "note", "aria-label": "Drawing guide" });
  const list = (texts) => h("ul", {}, ...texts.map((text) => h("li", {}, text)));
  watch(model, ["_guide"], () => {
    const advice = model.get("_guide");
    element.hidden = !advice.length;
    element.replaceChildren(
      h("h4", {}, "How to draw for this collection"),
      list(advice.map(([lead]) => lead)),
      h("details", {}, h("summary", {}, "Why"), list(advice.map(([, reason]) => reason))),
    );
  });
  return element;
}

// The photo appears, and its time starts, only once the stage is on screen.
function stageView(onTimeUp) {
  const element = h("div", { class: "sksim-pad sksim-stage" });
  let observer, timer;

  function clear() {
    observer?.disconnect();
    clearTimeout(timer);
    element.replaceChildren(h("p", { class: "sksim-hint" }, "The photo will appear here."));
  }

  function show(picture, seconds) {
    const load = () => {
      if (!photo.isConnected) return;
      element.append(h("div", { class: "sksim-countdown", style: `animation-duration:${seconds}s` }));
      timer = setTimeout(onTimeUp, seconds * 1000);
    };
    const photo = h("img", { alt: "The photo to remember", load });
    const onView = (entries) => {
      if (entries.at(-1).intersectionRatio < IN_VIEW) return;
      observer.disconnect();
      element.replaceChildren(photo);
      photo.src = picture;
    };
    observer = new IntersectionObserver(onView, { threshold: IN_VIEW });
    observer.observe(element);
    element.scrollIntoView({ block: "nearest" });
  }

  return { element, clear, show };
}

function render({ model, el }) {
  let round;
  // Python ignores a step of an earlier turn, such as a second click while the kernel is busy.
  function tell(step, more = {}) {
    model.send({ step, turn: round.turn, time: Date.now() / 1000, ...more });
    ask(model);
  }

  const query = queryHistory(model, ["_circles"]);
  const circles = circleLayer(query);
  const hint = h("p", { class: "sksim-hint" }, "Pick a colour, then click where the photo had it.");
  const clearButton = button("Clear", () => query.change({ _circles: [] }));
  const pad = h("div", { class: "sksim-pad" }, h("div", { class: "sksim-sheet" }, circles.layer, hint));
  const editor = h("div", { class: "sksim-editor" }, pad, ...circles.controls, row(query.undoButton, clearButton));
  query.undoOnKeyIn(editor);
  const stage = stageView(() => {
    tell("hide");
    enter({ ...round, phase: "draw" }); // at once, however busy the kernel is
  });

  function advance() {
    if (round.phase !== "draw") return tell("start");
    editor.inert = true; // what is on the pad is what gets saved
    tell("finish", { circles: query.get("_circles") });
  }

  function nextPlayer() {
    tell("player", { name: name.value });
    name.value = "";
  }

  const [heading, status, note] = [h("h4"), h("p", { role: "status", class: "sksim-verdict sksim-answer" }), h("p")];
  const problem = h("p", { class: "sksim-problem", role: "alert" });
  const detail = h("div", { class: "sksim-detail sksim-explanation sksim-answer" });
  const next = button("", advance, { class: "sksim-primary" });
  const skip = button("Skip", () => tell("skip"), { title: "Go on to another photo, and save nothing" });
  const keydown = (event) => event.key === "Enter" && !event.isComposing && nextPlayer();
  const name = h("input", { type: "text", "aria-label": "Name", placeholder: "Name (optional)", keydown });
  const players = row(name, button("Next player", nextPlayer));

  function enter(state) {
    const { phase, number, player } = (round = state);
    const isPlaying = phase === "look" || phase === "draw";
    if (phase === "look") {
      query.change({ _circles: [] });
      query.forget();
    }
    editor.hidden = phase === "ready" || phase === "look";
    editor.inert = phase !== "draw";
    stage.element.hidden = !editor.hidden;
    heading.textContent = number ? `${player}, round ${number}` : player;
    status.textContent = round.verdict ?? PROMPTS[phase];
    note.textContent = round.note ?? "";
    problem.textContent = round.problem ?? "";
    setHtml(detail, round.detail ?? "");
    detail.hidden = !round.detail;
    next.textContent = { ready: "Start", reveal: "Next round" }[phase] ?? "Find it";
    [skip.hidden, players.hidden] = [!isPlaying, isPlaying];
    showSketchState();
    stage.clear();
    if (phase === "look") stage.show(round.picture, round.seconds);
  }

  function showSketchState() {
    const hasCircles = query.get("_circles").length > 0;
    hint.hidden = hasCircles;
    enable(clearButton, hasCircles);
    enable(next, round.phase === "draw" ? hasCircles : round.phase !== "look");
  }

  // The kernel's word that the photo is hidden may come late, and must not unlock a sketch that was handed in.
  watch(model, ["_round"], () => model.get("_round").turn === round?.turn || enter(model.get("_round")));
  query.watch(showSketchState);

  const side = h("div", { class: "sksim-side" }, heading, status, note, row(next, skip), players, problem, guideView(model));
  const loss = () => (["look", "draw"].includes(round.phase) ? "This round was not saved, but all earlier ones were." : "");
  const unmount = mount({ model, el }, "Find-it game", [stage.element, editor, side, detail], loss);
  return () => {
    stage.clear();
    unmount();
  };
}

export default { render };
