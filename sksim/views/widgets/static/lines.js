// The layer of lines is a bitmap. After each stroke it goes to Python as a PNG, in the trait `_page`.

const NIBS = { Pen: { strokeStyle: "black", lineWidth: 3 }, Eraser: { strokeStyle: "white", lineWidth: 28 } };
const ERASER_END = 32; // of a stylus, in `buttons`
const FAINTEST_INK = 224; // of 255
const LARGEST_FILE = 8e6; // Jupyter's server drops the connection on a message of 10 MB

// `nib()` gives "Pen" or "Eraser". The sheet, which holds the layers, takes a loaded sketch's proportions.
// `tap(event)` tells whether a click was meant for something on the page, and so draws nothing.
function lineLayer(model, query, sheet, nib, tap) {
  const label = "Lines. Arrow keys move the pen, and Space lowers or lifts it.";
  const canvas = h("canvas", { tabindex: 0, role: "application", "aria-label": label });
  const ink = canvas.getContext("2d", { willReadFrequently: true });
  const cursor = h("span", { class: "sksim-cursor" });
  const blank = model.get("_blank_size");
  let page = null; // the one on the canvas
  let stroke = null;
  let keyboardAt = [0.5, 0.5];

  async function paint() {
    if (page === query.get("_page")) return;
    const [painted, image] = [(page = query.get("_page")), new Image()];
    if (painted) {
      image.src = painted;
      await image.decode();
      if (painted !== page) return;
    }
    [canvas.width, canvas.height] = painted ? [image.width, image.height] : blank;
    sheet.style.width = `${(100 * canvas.width) / blank[0]}%`;
    sheet.style.height = `${(100 * canvas.height) / blank[1]}%`;
    ink.fillStyle = "white";
    ink.fillRect(0, 0, canvas.width, canvas.height);
    if (painted) ink.drawImage(image, 0, 0);
  }

  function begin(at, id, using) {
    stroke = { id, at, from: at, reach: 0 };
    sheet.classList.add("sksim-drawing");
    Object.assign(ink, NIBS[using], { lineCap: "round", lineJoin: "round" });
    extend([at[0] + 1e-4, at[1]]);
  }

  function extend(to) {
    ink.beginPath();
    for (const [x, y] of [stroke.at, to]) ink.lineTo(x * canvas.width, y * canvas.height);
    ink.stroke();
    stroke.at = to;
    stroke.reach = Math.max(stroke.reach, Math.hypot(to[0] - stroke.from[0], to[1] - stroke.from[1]));
  }

  function end(event) {
    const isClick = event && stroke.reach < CLICK;
    stroke = null;
    sheet.classList.remove("sksim-drawing");
    if (isClick && tap(event)) {
      page = null;
      return paint();
    }
    const hasInk = ink.getImageData(0, 0, canvas.width, canvas.height).data.some((level) => level < FAINTEST_INK);
    if (hasInk) page = canvas.toDataURL("image/png");
    query.change({ _page: hasInk ? page : "" });
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (stroke || (event.button && !(event.buttons & ERASER_END))) return;
    canvas.setPointerCapture(event.pointerId);
    begin(fractions(canvas, event), event.pointerId, event.buttons & ERASER_END ? "Eraser" : nib());
  });
  canvas.addEventListener("pointermove", (event) => {
    if (stroke?.id !== event.pointerId) return;
    for (const each of [...(event.getCoalescedEvents?.() ?? []), event]) extend(fractions(canvas, each));
  });
  for (const name of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(name, (event) => stroke?.id === event.pointerId && end(event));
  }
  canvas.addEventListener("blur", () => stroke?.id === "keys" && end());
  canvas.addEventListener("keydown", (event) => {
    const to = nudged(keyboardAt, event);
    if (to) {
      keyboardAt = to;
      Object.assign(cursor.style, { left: `${to[0] * 100}%`, top: `${to[1] * 100}%` });
      if (stroke?.id === "keys") extend(to);
    } else if (event.key === " " || event.key === "Enter") {
      if (stroke) end();
      else begin(keyboardAt, "keys", nib());
    } else return;
    event.preventDefault();
  });

  query.watch(paint);
  return [canvas, cursor];
}

// Python reads and cleans the file, and sends the result back as the page.
function sketchLoader(model, query) {
  const problem = h("p", { class: "sksim-problem", role: "alert" });
  const file = h("input", { type: "file", accept: "image/*,.heic,.heif,.hif,.jxl,.ndjson", hidden: "", "aria-label": "Sketch file" });
  file.addEventListener("change", async () => {
    const [chosen] = file.files;
    if (!chosen) return;
    if (chosen.size > LARGEST_FILE) {
      problem.textContent = `${chosen.name} is over 8 MB. Assign its path to the canvas’s lines in Python.`;
    } else {
      problem.textContent = "";
      model.send({ name: chosen.name }, undefined, [await chosen.arrayBuffer()]);
      ask(model);
    }
    file.value = "";
  });
  model.on("msg:custom", (message) => message.problem && (problem.textContent = message.problem));
  query.watch(() => (problem.textContent = ""));
  return { controls: [button("Load a sketch…", () => file.click()), file], problem };
}
