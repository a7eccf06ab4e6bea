// The layer on which circles are placed, dragged, recoloured and deleted. They are the trait `_circles`.

const PALETTE = {
  black: "#141414", "dark grey": "#555555", grey: "#9a9a9a", white: "#f4f4f0", brown: "#6b4528", sand: "#c9a97e",
  skin: "#e3ad8d", red: "#c62f26", orange: "#e8791e", yellow: "#ecc933", "light green": "#86a845",
  "dark green": "#35552b", teal: "#2f9199", "sky blue": "#8fbbe6", blue: "#3a6fc4", navy: "#1c2a55",
  purple: "#7a4a9e", pink: "#e08bb0",
};

// `onUse` is called when a colour is picked or a circle is added.
function circleLayer(query, onUse = () => {}) {
  const circles = () => query.get("_circles");
  const change = (next, gesture) => query.change({ _circles: next }, gesture);
  const place = (x, y) => [x, y].map((value) => Math.round(clamp(value) * 1e4) / 1e4);
  let colour = PALETTE.blue;
  let selected = null; // lasts for one action, so that a later one never hits this circle by surprise

  function add(x, y, gesture) {
    onUse();
    change([...circles(), [...place(x, y), colour]], gesture);
    layer.lastChild.focus({ preventScroll: true });
  }

  const move = (i, x, y, gesture) => change(circles().with(i, [...place(x, y), circles()[i][2]]), gesture);
  const remove = (i) => change(circles().toSpliced(i, 1));

  function paint(chosen, gesture) {
    colour = chosen;
    onUse();
    if (selected !== null) change(circles().with(selected, circles()[selected].with(2, colour)), gesture);
    select(gesture ? selected : null);
  }

  function select(i) {
    selected = i;
    if (selected !== null) colour = circles()[i][2];
    show();
  }

  const toggle = (i) => select(selected === i ? null : i);

  function onKey(event, i) {
    const to = nudged(circles()[i], event);
    if (to) move(i, ...to, `keys ${i}`);
    else if (event.key === "Delete" || event.key === "Backspace") remove(i);
    else if (event.key === "Enter" || event.key === " ") toggle(i);
    else if (event.key === "Escape") select(null);
    else return;
    event.preventDefault();
  }

  let drag = null;
  const layer = h("div", { class: "sksim-circles", role: "group", "aria-label": "Circles" });
  layer.addEventListener("pointerdown", (event) => {
    if (event.button || drag) return;
    event.preventDefault();
    layer.setPointerCapture(event.pointerId);
    const [x, y] = fractions(layer, event);
    const hit = [...layer.children].indexOf(event.target);
    drag = { id: event.pointerId, x, y, i: hit < 0 ? circles().length : hit, isClick: hit >= 0 };
    if (hit < 0) add(x, y, drag);
    else event.target.focus({ preventScroll: true });
    drag.from = circles()[drag.i];
  });
  layer.addEventListener("pointermove", (event) => {
    if (drag?.id !== event.pointerId || !circles()[drag.i]) return;
    const [x, y] = fractions(layer, event);
    if (drag.isClick && Math.hypot(x - drag.x, y - drag.y) < CLICK) return;
    drag.isClick = false;
    move(drag.i, drag.from[0] + x - drag.x, drag.from[1] + y - drag.y, drag);
  });
  layer.addEventListener("lostpointercapture", (event) => {
    if (drag?.id !== event.pointerId || event.target !== layer) return;
    if (drag.isClick && circles()[drag.i]) toggle(drag.i);
    drag = null;
  });

  const swatches = Object.entries(PALETTE).map(([name, value]) =>
    button("", () => paint(value), { class: "sksim-swatch", title: name, "aria-label": name, value, style: `background:${value}` }),
  );
  const picker = h("input", { type: "color", input: () => paint(picker.value, picker) });
  picker.addEventListener("change", () => {
    query.endGesture();
    select(null);
  });
  const addButton = button("Add circle", () => add(0.5, 0.5));
  const deleteButton = button("Delete", () => remove(selected));
  const help = h("span", { class: "sksim-aside" });

  function show() {
    while (layer.children.length > circles().length) {
      if (layer.lastChild === document.activeElement) (layer.lastChild.previousSibling ?? addButton).focus({ preventScroll: true });
      layer.lastChild.remove();
    }
    circles().forEach(([x, y, fill], i) => {
      const attributes = { type: "button", class: "sksim-circle", "data-number": i + 1, keydown: (event) => onKey(event, i) };
      const disc = layer.children[i] ?? layer.appendChild(h("button", attributes));
      Object.assign(disc.style, { left: `${x * 100}%`, top: `${y * 100}%`, background: fill });
      disc.setAttribute("aria-label", `Circle ${i + 1}: ${fill}, ${Math.round(x * 100)}% across, ${Math.round(y * 100)}% down`);
      disc.setAttribute("aria-pressed", i === selected);
    });
    for (const swatch of swatches) swatch.setAttribute("aria-pressed", swatch.value === colour);
    picker.value = colour;
    help.textContent = selected === null ? "Click a circle to change it." : `Recolour or delete circle ${selected + 1}.`;
    enable(deleteButton, selected !== null);
  }

  query.watch((gesture) => select(gesture === picker ? selected : null));
  const controls = [
    h("div", { class: "sksim-palette", role: "group", "aria-label": "Palette" }, ...swatches),
    row(h("label", {}, "Colour", picker), addButton, deleteButton, help),
  ];
  function selectAt({ clientX, clientY }) {
    const hit = [...layer.children].findLastIndex((disc) => {
      const box = disc.getBoundingClientRect();
      return Math.hypot(clientX - box.left - box.width / 2, clientY - box.top - box.height / 2) <= box.width / 2;
    });
    if (hit < 0) return false;
    onUse();
    select(hit);
    layer.children[hit].focus({ preventScroll: true });
    return true;
  }

  return { layer, controls, selectAt, deselect: () => select(null) };
}
