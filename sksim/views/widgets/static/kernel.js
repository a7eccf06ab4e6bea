// Talking to the kernel, and showing when it is behind or has gone.

const GONE = ["restarting", "autorestarting", "dead"];
const WAITING = "Waiting for the kernel. What is faded is out of date.";

// ipywidgets keeps one change in flight and merges all later ones, so the kernel only ever sees the newest.
function ask(model, values = {}) {
  model.set("_asked", model.get("_asked") + 1);
  for (const [name, value] of Object.entries(values)) model.set(name, value);
  model.save_changes();
}

const isWaiting = (model) => model.get("_asked") !== model.get("_answered");

// Show the widget. Its parts of the class sksim-answer fade while they are stale.
// `loss()` says what goes with the kernel. The result is the function that cleans up.
function mount({ model, el }, label, children, loss = () => "") {
  // JupyterLab would take plain keys for its own commands, and D D would delete the cell.
  const keydown = (event) => event.ctrlKey || event.metaKey || event.altKey || event.stopPropagation();
  const waiting = model.waiting ?? WAITING;
  const notice = h("span", {}, waiting);
  const body = h("div", { class: "sksim-body" }, ...children);
  const attributes = { class: "sksim-widget", role: "group", "aria-label": label, keydown };
  const widget = h("div", attributes, h("div", { class: "sksim-notice" }, notice), body);
  el.append(widget);
  watch(model, ["_asked", "_answered"], () => {
    widget.setAttribute("aria-busy", isWaiting(model) && !body.inert);
    if (!body.inert && !isWaiting(model)) setText(notice, waiting);
  });
  model.on("msg:custom", ({ progress }) => progress && isWaiting(model) && setText(notice, progress));

  function retire() {
    if (body.inert) return;
    body.inert = true;
    widget.classList.add("sksim-gone");
    widget.setAttribute("aria-busy", false);
    notice.setAttribute("role", "alert");
    notice.textContent = `The kernel has restarted or stopped. ${loss()} Run the cells again.`;
  }

  // ipywidgets notices a restart that was asked for, but neither a crash nor a shutdown.
  const kernel = model.widget_manager?.kernel;
  const onStatus = (_, status) => GONE.includes(status) && retire();
  kernel?.statusChanged.connect(onStatus);
  kernel?.disposed.connect(retire);
  if (el.classList.contains("jupyter-widgets-disconnected")) retire();
  return () => {
    kernel?.statusChanged.disconnect(onStatus);
    kernel?.disposed.disconnect(retire);
  };
}
