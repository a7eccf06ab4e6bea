// The screen of results, with its feedback, and the explanation of the selected one.

// The path of the selected result's file and, for a video, its player.
function fileControls(model) {
  const path = h("input", { type: "text", readonly: "", "aria-label": "Path" });
  const copy = button("Copy the path", () => {
    path.select();
    navigator.clipboard?.writeText(path.value).catch(() => {}); // if the browser forbids that, it is selected
  });
  const play = button("", once(() => {
    model.send({ play: model.get("_detail").name });
    ask(model);
  }));
  const [bar, player] = [row(path, copy, play), h("div")];
  bar.classList.add("sksim-file");
  let shown = null;
  watch(model, ["_detail"], () => {
    const detail = model.get("_detail");
    [path.value, bar.hidden, play.hidden] = [detail.path ?? "", !detail.path, !detail.plays];
    play.textContent = `Play ${detail.plays} s from here`;
    if (shown !== detail.name) player.replaceChildren();
    shown = detail.name;
  });
  model.on("msg:custom", ({ played, clip, failure }) => {
    if (!played || played !== shown) return;
    const video = () => Object.assign(h("video", { src: clip, controls: "", autoplay: "" }), { muted: true });
    player.replaceChildren(clip ? video() : h("p", { class: "sksim-problem", role: "alert" }, failure));
  });
  return [bar, player];
}

function resultsView(model, query, { isEmpty, hint }) {
  const found = () => model.get("_answer").found;

  // A screen is passed over once, however often it is clicked before the next one arrives.
  function passOver(chosen) {
    const [feedback, shown] = [query.get("_feedback"), found().map(({ name }) => name)];
    if (!same(feedback.at(-1)?.[1], shown)) query.change({ _feedback: [...feedback, [chosen, shown]] });
  }

  function tile(i) {
    const explain = () => {
      isOpening = found()[i].name !== model.get("selected");
      ask(model, { selected: isOpening ? found()[i].name : null });
    };
    const parts = { image: h("img", { alt: "" }), rank: h("b") };
    for (const name of ["name", "time", "folder", "score"]) parts[name] = h("span", { class: `sksim-${name}` });
    const caption = (...spans) => h("span", { class: "sksim-caption" }, ...spans);
    parts.result = button("", explain, { class: "sksim-result" });
    parts.result.append(parts.image, caption(parts.rank, parts.name), parts.folder, caption(parts.time, parts.score));
    parts.closer = button("Closer to this one", once(() => passOver(found()[i].name)), { class: "sksim-closer" });
    return { ...parts, element: h("div", { class: "sksim-tile" }, parts.result, parts.closer) };
  }

  // Tiles are reused, so that they keep the focus and do not flicker.
  const [tiles, grid] = [[], h("div", { class: "sksim-grid sksim-answer" })];
  watch(model, ["_answer", "selected"], () => {
    while (tiles.length > found().length) tiles.pop().element.remove();
    found().forEach(({ name, file, folder, time, score, picture }, i) => {
      if (!tiles[i]) grid.append((tiles[i] = tile(i)).element);
      const parts = tiles[i];
      if (parts.result.title !== name) [parts.result.title, parts.image.src] = [name, picture];
      for (const [part, text] of Object.entries({ rank: `${i + 1}`, name: file, folder, time, score })) setText(parts[part], text);
      parts.result.setAttribute("aria-label", `Result ${i + 1}: ${name}, score ${score}`);
      parts.result.setAttribute("aria-pressed", name === model.get("selected"));
      parts.closer.setAttribute("aria-label", `Closer to this one: ${name}`);
    });
  });

  const status = h("p", { role: "status" });
  const nextButton = button("Next page", once(() => passOver(null)));
  const forgetButton = button("", () => query.change({ _feedback: [] }), { title: "Forget the picks and the pages" });

  function statusText() {
    if (found().length) return "Click a photo to see why it was found.";
    if (isEmpty()) return hint;
    if (isWaiting(model)) return "";
    if (model.get("_answer").has_shown_all) return "Every photo has been shown.";
    return query.get("_feedback").length ? "All that fit have been shown." : "No photo has these colours near these places. Move a circle, or widen θ.";
  }

  function showStatus() {
    const { problem } = model.get("_answer");
    const passed = new Set(query.get("_feedback").flatMap(([, shown]) => shown)).size;
    setText(status, problem || statusText());
    status.classList.toggle("sksim-problem", Boolean(problem));
    setText(forgetButton, `Bring back ${passed} passed over`);
    forgetButton.hidden = !passed;
    enable(nextButton, found().length > 0);
  }
  watch(model, ["_answer", "_answered"], showStatus);
  query.watch(showStatus);

  // The name comes with its explanation, so that the two always belong together.
  let isOpening = false;
  const [title, body] = [h("strong"), h("div", { class: "sksim-explanation" })];
  const close = button("Close", () => {
    grid.querySelector("[aria-pressed=true]")?.focus();
    ask(model, { selected: null });
  });
  const attributes = { class: "sksim-detail sksim-answer", role: "region", "aria-label": "Why it was found" };
  const detail = h("div", attributes, row(title, close), ...fileControls(model), body);
  watch(model, ["_detail"], () => {
    title.textContent = model.get("_detail").name ?? "";
    setHtml(body, model.get("_detail").html ?? "");
  });
  watch(model, ["_detail", "selected"], () => {
    detail.hidden = model.get("_detail").name !== model.get("selected");
    if (detail.hidden || !isOpening) return;
    isOpening = false;
    detail.scrollIntoView({ block: "nearest" });
  });

  const bar = row(status, forgetButton, nextButton);
  return [h("div", { class: "sksim-results", role: "group", "aria-label": "Results" }, bar, grid), detail];
}
