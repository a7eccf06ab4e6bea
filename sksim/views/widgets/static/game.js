// A round goes from "look" over "draw" back to "ready". Python holds the phase, and sends only what a player may know.

const PROMPTS = {
  join: "You will see a photo for a few seconds. Then draw it from memory, in coloured circles.",
  done: "That was the last round. Thank you!",
  ready: "You will see a photo for a few seconds.",
  look: "Remember this photo.",
  draw: "Draw what you remember, then press Find it.",
};
const IN_VIEW = 0.95; // the share of the stage that must be on screen

function guideView(model) {
  const element = h("div", { role: "note", "aria-label": "Drawing guide" });
  const list = (texts) => h("ul", {}, ...texts.map((text) => h("li", {}, text)));
  let advice;
  watch(model, ["_round"], () => {
    if (same(advice, model.get("_round").guide)) return;
    advice = model.get("_round").guide;
    const reasons = advice.map(([, reason]) => reason).filter(Boolean);
    element.hidden = !advice.length;
    element.replaceChildren(
      h("h4", {}, "How to draw for this collection"),
      list(advice.map(([lead]) => lead)),
      reasons.length ? h("details", {}, h("summary", {}, "Why"), list(reasons)) : "",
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
    if (round.phase !== "draw") return tell("start", { name: name.value });
    editor.inert = true; // what is on the pad is what gets saved
    tell("finish", { circles: query.get("_circles") });
  }

  const nextPlayer = () => tell("player", { name: name.value });
  const [heading, status, note] = [h("h4"), h("p", { role: "status", class: "sksim-verdict sksim-answer" }), h("p")];
  const problem = h("p", { class: "sksim-problem", role: "alert" });
  const detail = h("div", { class: "sksim-detail sksim-explanation sksim-answer" });
  const next = button("", once(advance), { class: "sksim-primary" });
  const skip = button("Skip", once(() => tell("skip")), { title: "Go on to the next photo" });
  const keydown = (event) => event.key === "Enter" && !event.isComposing && (round.phase === "join" ? advance : nextPlayer)();
  const name = h("input", { type: "text", "aria-label": "Name", placeholder: "Name (optional)", maxlength: 60, autocomplete: "off", keydown });
  const handOver = button("Next player", once(nextPlayer));
  const [players, intro] = [row(name, handOver), h("p", { class: "sksim-intro" })];

  function enter(state) {
    const isNewTurn = state.turn !== round?.turn;
    const { phase, player } = (round = state);
    const isPlaying = phase === "look" || phase === "draw";
    if (isNewTurn && !round.verdict) {
      query.change({ _circles: [] });
      query.forget();
    }
    if (isNewTurn) name.value = round.name ?? "";
    editor.hidden = phase !== "draw" && !round.verdict;
    editor.inert = phase !== "draw";
    stage.element.hidden = phase !== "look";
    intro.textContent = round.intro ?? "";
    heading.textContent = [player, round.round].filter(Boolean).join(", ");
    heading.hidden = !player;
    status.textContent = round.verdict ?? PROMPTS[phase];
    note.textContent = round.verdict && phase === "done" ? PROMPTS.done : (round.note ?? "");
    problem.textContent = round.problem ?? "";
    setHtml(detail, round.detail ?? "");
    detail.hidden = !round.detail;
    next.textContent = isPlaying ? "Find it" : round.round ? "Next round" : "Start";
    [next.hidden, skip.hidden, handOver.hidden] = [phase === "done", !isPlaying, phase === "join"];
    players.hidden = phase !== "join" && (isPlaying || !model.get("_is_shared"));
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
  watch(model, ["_round"], () => {
    const state = model.get("_round");
    if (state.turn !== round?.turn) enter(state);
    else if (state.attempt !== round.attempt) enter({ ...round, problem: state.problem, attempt: state.attempt });
  });
  query.watch(showSketchState);

  const side = h("div", { class: "sksim-side" }, intro, heading, status, note, players, row(next, skip), problem, guideView(model));
  const loss = () => (["look", "draw"].includes(round.phase) ? "All finished rounds were saved, and this one will go on." : "");
  const unmount = mount({ model, el }, "Find-it game", [stage.element, editor, side, detail], loss);
  return () => {
    stage.clear();
    unmount();
  };
}

export default { render };
