// vl-convert joins this with its own copy of Vega, and defines `vegaEmbed`.

const DIMENSIONS = { strategy: "Strategy", sigma: "Error σ", n_circles: "Circles", ranker: "Ranker" };

async function render({ model, el }) {
  const labels = model.get("_labels");
  const choose = (part) => save(model, { cell: { ...model.get("cell"), ...part } });
  const menus = Object.entries(DIMENSIONS).map(([dim, label]) => [dim, menu(label, (i) => choose({ [dim]: labels[dim][i] }))]);
  const chart = h("div", { class: "sksim-chart" });
  const targets = h("div", { class: "sksim-targets", role: "region", "aria-label": "Targets" });
  mount(el, "Cube explorer", h("div", { class: "sksim-wide" }, row(...menus.map(([, { element }]) => element)), chart), targets);

  const { view, finalize } = await vegaEmbed(chart, structuredClone(model.get("_spec")), { actions: false, renderer: "svg" });
  view.addEventListener("click", (_, item) => {
    if (item?.datum?.strategy) choose(Object.fromEntries(menus.map(([dim]) => [dim, item.datum[dim]])));
  });
  watch(model, ["cell"], () => {
    for (const [dim, { show }] of menus) {
      show(labels[dim], model.get("cell")[dim]);
      view.signal(`chosen_${dim}`, model.get("cell")[dim]);
    }
    view.runAsync();
  });
  watch(model, ["_detail"], () => setHtml(targets, model.get("_detail")));
  return finalize;
}

export default { render };
