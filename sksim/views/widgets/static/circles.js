// The pad on which circles are placed, dragged, recoloured and deleted. The sketch is the trait `_circles`.

const PALETTE = {
  black: "#141414", "dark grey": "#555555", grey: "#9a9a9a", white: "#f4f4f0", brown: "#6b4528", sand: "#c9a97e",
  skin: "#e3ad8d", red: "#c62f26", orange: "#e8791e", yellow: "#ecc933", "light green": "#86a845",
  "dark green": "#35552b", teal: "#2f9199", "sky blue": "#8fbbe6", blue: "#3a6fc4", navy: "#1c2a55",
  purple: "#7a4a9e", pink: "#e08bb0",
};

function circlePad(model, send) {
  let circles = model.get("_circles");
  let history = [];
  let colour = PALETTE.blue;
  let selected = null;
  let gesture = null; // changes of one gesture are undone together

  const place = (x, y) => [x, y].map((value) => Math.round(clamp(value) * 1e4) / 1e4);
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

  function change(next, partOf = null) {
    if (!same(next, circles)) {
      if (partOf === null || partOf !== gesture) history.push(circles);
      gesture = partOf;
      send({ _circles: (circles = next) });
    }
    show();
  }

  function add(x, y, partOf) {
    selected = null;
    change([...circles, [...place(x, y), colour]], partOf);
    discs.lastChild.focus({ preventScroll: true });
  }

  const move = (i, x, y, partOf) => change(circles.with(i, [...place(x, y), circles[i][2]]), partOf);

  function remove(i) {
    if (i === null) return;
    selected = null;
    change(circles.toSpliced(i, 1));
  }

  function paint(chosen, partOf) {
    colour = chosen;
    change(selected === null ? circles : circles.with(selected, circles[selected].with(2, colour)), partOf);
  }

  function select(i) {
    selected = selected === i ? null : i;
    if (selected !== null) colour = circles[i][2];
    show();
  }

  function undo() {
    if (!history.length) return;
    [selected, gesture] = [null, null];
    send({ _circles: (circles = history.pop()) });
    show();
  }

  function onKey(event, i) {
    const to = nudged(circles[i], event);
    if (to) move(i, ...to, `keys ${i}`);
    else if (event.key === "Delete" || event.key === "Backspace") remove(i);
    else if (event.key === "Enter" || event.key === " ") select(i);
    else return;
    event.preventDefault();
  }

  let drag = null;
  const discs = h("div");
  const hint = h("p", { class: "sksim-hint" }, "Pick a colour, then click where the photo has it.");
  const pad = h("div", { class: "sksim-pad", role: "group", "aria-label": "Sketch" }, hint, discs);
  pad.addEventListener("pointerdown", (event) => {
    if (event.button || drag) return;
    event.preventDefault();
    pad.setPointerCapture(event.pointerId);
    const [x, y] = fractions(pad, event);
    const hit = [...discs.children].indexOf(event.target);
    drag = { id: event.pointerId, x, y, i: hit < 0 ? circles.length : hit, isClick: hit >= 0 };
    if (hit < 0) add(x, y, drag);
    else event.target.focus({ preventScroll: true });
    drag.from = circles[drag.i];
  });
  pad.addEventListener("pointermove", (event) => {
    if (drag?.id !== event.pointerId || !circles[drag.i]) return;
    const [x, y] = fractions(pad, event);
    if (drag.isClick && Math.hypot(x - drag.x, y - drag.y) < 0.01) return;
    drag.isClick = false;
    move(drag.i, drag.from[0] + x - drag.x, drag.from[1] + y - drag.y, drag);
  });
  pad.addEventListener("lostpointercapture", (event) => {
    if (drag?.id !== event.pointerId || event.target !== pad) return;
    if (drag.isClick && circles[drag.i]) select(drag.i);
    drag = null;
  });

  const swatches = Object.entries(PALETTE).map(([name, value]) =>
    button("", () => paint(value), { class: "sksim-swatch", title: name, "aria-label": name, value, style: `background:${value}` }),
  );
  const picker = h("input", { type: "color", input: () => paint(picker.value, picker), change: () => (gesture = null) });
  const addButton = button("Add circle", () => add(0.5, 0.5));
  const deleteButton = button("Delete", () => remove(selected));
  const undoButton = button("Undo", undo);
  const clearButton = button("Clear", () => change([]));
  const help = h("p", { class: "sksim-aside" });

  function show() {
    if (selected >= circles.length) selected = null;
    while (discs.children.length > circles.length) {
      if (discs.lastChild === document.activeElement) (discs.lastChild.previousSibling ?? addButton).focus({ preventScroll: true });
      discs.lastChild.remove();
    }
    circles.forEach(([x, y, fill], i) => {
      const attributes = { type: "button", class: "sksim-circle", "data-number": i + 1, keydown: (event) => onKey(event, i) };
      const disc = discs.children[i] ?? discs.appendChild(h("button", attributes));
      Object.assign(disc.style, { left: `${x * 100}%`, top: `${y * 100}%`, background: fill });
      disc.setAttribute("aria-label", `Circle ${i + 1}: ${fill}, ${Math.round(x * 100)}% across, ${Math.round(y * 100)}% down`);
      disc.setAttribute("aria-pressed", i === selected);
    });
    for (const swatch of swatches) swatch.setAttribute("aria-pressed", swatch.value === colour);
    picker.value = colour;
    hint.hidden = circles.length > 0;
    help.textContent =
      selected === null
        ? "Drag a circle or use the arrow keys. Click it to recolour or delete it."
        : `Circle ${selected + 1} is selected: pick its new colour, or delete it.`;
    enable(deleteButton, selected !== null);
    enable(undoButton, history.length > 0);
    enable(clearButton, circles.length > 0);
  }

  watch(model, ["_circles"], () => {
    if (!same(model.get("_circles"), circles)) {
      history.push(circles);
      [circles, gesture] = [model.get("_circles"), null];
    }
    show();
  });

  const element = h(
    "div",
    { class: "sksim-editor" },
    pad,
    h("div", { class: "sksim-palette", role: "group", "aria-label": "Palette" }, ...swatches),
    row(h("label", {}, "Colour", picker), addButton, deleteButton, undoButton, clearButton),
    help,
  );
  onUndoKey(element, undo);
  const forget = () => {
    history = [];
    show();
  };
  return { element, forget };
}
