// Python draws the charts as HTML. A mark that can be chosen carries its part of the cell in `data-cell`.

const DIMENSIONS = { strategy: "Strategy", sigma: "Error σ", n_circles: "Circles", ranker: "Ranker" };

function render({ model, el }) {
  const labels = model.get("_labels");
  const choose = (part) => ask(model, { cell: { ...model.get("cell"), ...part } });
  const menus = Object.entries(DIMENSIONS).map(([dim, label]) => {
    const { element, show } = menu(label, (i) => choose({ [dim]: labels[dim][i] }));
    watch(model, ["cell"], () => show(labels[dim], model.get("cell")[dim]));
    return element;
  });

  const charts = h("div", { class: "sksim-charts sksim-answer", role: "region", "aria-label": "Charts" });
  charts.addEventListener("click", (event) => {
    const mark = event.target.closest("[data-cell]");
    if (mark) choose(JSON.parse(mark.dataset.cell));
  });
  watch(model, ["_charts"], () => {
    const focused = charts.contains(document.activeElement) && document.activeElement.dataset.cell;
    setHtml(charts, model.get("_charts"));
    [...charts.querySelectorAll("[data-cell]")].find((mark) => mark.dataset.cell === focused)?.focus({ preventScroll: true });
  });

  const targets = h("div", { class: "sksim-targets sksim-answer", role: "region", "aria-label": "Targets" });
  watch(model, ["_detail"], () => setHtml(targets, model.get("_detail")));
  return mount({ model, el }, "Cube explorer", [h("div", { class: "sksim-wide" }, row(...menus)), charts, targets]);
}

export default { render };
