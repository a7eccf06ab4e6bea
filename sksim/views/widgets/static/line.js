// The page is a bitmap. After each stroke it goes to Python as a PNG, in the trait `_page`.

const TOOLS = { Pen: { strokeStyle: "black", lineWidth: 3 }, Eraser: { strokeStyle: "white", lineWidth: 28 } };
const ERASER_END = 32; // of a stylus, in `buttons`
const LARGEST_FILE = 8e6; // Jupyter's server drops the connection on a message of 10 MB

function linePad(model) {
  const label = "Sketch. Arrow keys move the pen, and Space lowers or lifts it.";
  const canvas = h("canvas", { tabindex: 0, role: "application", "aria-label": label });
  const ink = canvas.getContext("2d", { willReadFrequently: true });
  const hint = h("p", { class: "sksim-hint" }, "Draw the outline of what you are looking for.");
  const cursor = h("span", { class: "sksim-cursor" });
  const problem = h("p", { class: "sksim-problem", role: "alert" });
  const history = [];
  let page = model.get("_page");
  let tool = "Pen";
  let stroke = null;
  let keyboardAt = [0.5, 0.5];

  async function paint() {
    const [painted, image] = [page, new Image()];
    if (painted) {
      image.src = painted;
      await image.decode();
      if (painted !== page) return;
    }
    [canvas.width, canvas.height] = painted ? [image.width, image.height] : model.get("_blank_size");
    canvas.style.width = `${(100 * canvas.width) / model.get("_blank_size")[0]}%`;
    ink.fillStyle = "white";
    ink.fillRect(0, 0, canvas.width, canvas.height);
    if (painted) ink.drawImage(image, 0, 0);
    show();
  }

  function turnTo(next) {
    page = next;
    problem.textContent = "";
    if (page !== model.get("_page")) ask(model, { _page: page });
    show();
  }

  function change(next) {
    if (next !== page) history.push(page);
    turnTo(next);
  }

  function undo() {
    if (!history.length) return;
    turnTo(history.pop());
    paint();
  }

  function begin(at, id, using) {
    stroke = { id, at };
    Object.assign(ink, TOOLS[using], { lineCap: "round", lineJoin: "round" });
    extend([at[0] + 1e-4, at[1]]);
    show();
  }

  function extend(to) {
    ink.beginPath();
    for (const [x, y] of [stroke.at, to]) ink.lineTo(x * canvas.width, y * canvas.height);
    ink.stroke();
    stroke.at = to;
  }

  function end() {
    stroke = null;
    const pixels = new Uint32Array(ink.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    change(pixels.some((pixel) => pixel !== 0xffffffff) ? canvas.toDataURL("image/png") : "");
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (stroke || (event.button && !(event.buttons & ERASER_END))) return;
    canvas.setPointerCapture(event.pointerId);
    begin(fractions(canvas, event), event.pointerId, event.buttons & ERASER_END ? "Eraser" : tool);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (stroke?.id !== event.pointerId) return;
    for (const each of [...(event.getCoalescedEvents?.() ?? []), event]) extend(fractions(canvas, each));
  });
  for (const name of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(name, (event) => stroke?.id === event.pointerId && end());
  }
  canvas.addEventListener("blur", () => stroke?.id === "keys" && end());
  canvas.addEventListener("keydown", (event) => {
    const to = nudged(keyboardAt, event);
    if (to) {
      keyboardAt = to;
      if (stroke?.id === "keys") extend(keyboardAt);
      show();
    } else if (event.key === " " || event.key === "Enter") {
      if (stroke) end();
      else begin(keyboardAt, "keys", tool);
    } else return;
    event.preventDefault();
  });

  const file = h("input", { type: "file", accept: "image/*", hidden: "", "aria-label": "Sketch file" });
  file.addEventListener("change", async () => {
    const [chosen] = file.files;
    if (!chosen) return;
    if (chosen.size > LARGEST_FILE) problem.textContent = `${chosen.name} is over 8 MB. Assign its path to the canvas’s sketch in Python.`;
    else model.send({ name: chosen.name }, undefined, [await chosen.arrayBuffer()]);
    file.value = "";
  });
  model.on("msg:custom", (message) => (problem.textContent = message.problem));

  const tools = Object.keys(TOOLS).map((name) =>
    button(name, () => {
      tool = name;
      show();
    }),
  );
  const undoButton = button("Undo", undo);
  const clearButton = button("Clear", () => {
    change("");
    paint();
  });

  function show() {
    for (const each of tools) each.setAttribute("aria-pressed", each.textContent === tool);
    hint.hidden = Boolean(page || stroke);
    const left = `calc(50% + ${keyboardAt[0] - 0.5} * ${canvas.style.width})`;
    const share = canvas.height / model.get("_blank_size")[1];
    Object.assign(cursor.style, { left, top: `${50 + (keyboardAt[1] - 0.5) * share * 100}%` });
    cursor.classList.toggle("sksim-down", Boolean(stroke));
    enable(undoButton, history.length > 0);
    enable(clearButton, Boolean(page));
  }

  model.on("change:_page", () => {
    if (model.get("_page") === page) return;
    change(model.get("_page"));
    paint();
  });
  paint();

  const element = h(
    "div",
    { class: "sksim-editor" },
    h("div", { class: "sksim-pad sksim-paper" }, canvas, hint, cursor),
    row(...tools, undoButton, clearButton, button("Load a sketch…", () => file.click()), file),
    row(choiceMenu(model, "Method")),
    h("p", { class: "sksim-aside" }, "Keys: arrows move the pen, and Space lowers or lifts it."),
    problem,
  );
  onUndoKey(element, undo);
  return element;
}

function render({ model, el }) {
  const results = resultsView(model, {
    sketchTrait: "_page",
    hint: "Draw a stroke, and the photos that fit appear here.",
    nothing: "Nothing was found.",
  });
  mount(el, "Line canvas", linePad(model), ...results);
}

export default { render };
