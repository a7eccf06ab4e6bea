// The traits that make up a query, with one history of changes to them, whether made here or in Python.

function queryHistory(model, names) {
  const read = () => Object.fromEntries(names.map((name) => [name, model.get(name)]));
  let [now, earlier] = [read(), []];
  let gesture = null; // the changes of one gesture are undone together
  let isAsking = false; // while the model changes because of this history
  const listeners = [];

  function turnTo(next, partOf = null) {
    [now, gesture] = [next, partOf];
    const changed = Object.entries(now).filter(([name, value]) => !same(value, model.get(name)));
    if (changed.length) {
      isAsking = true;
      ask(model, Object.fromEntries(changed));
      isAsking = false;
    }
    for (const listener of listeners) listener(partOf);
  }

  function change(values, partOf = null) {
    if (Object.entries(values).every(([name, value]) => same(value, now[name]))) return;
    if (partOf === null || partOf !== gesture) earlier.push(now);
    turnTo({ ...now, ...values }, partOf);
  }

  for (const name of names) model.on(`change:${name}`, () => isAsking || change(read()));

  const undo = () => earlier.length && turnTo(earlier.pop());
  const undoButton = button("Undo", undo);
  listeners.push(() => enable(undoButton, earlier.length > 0));
  enable(undoButton, false);

  return {
    change,
    undoButton,
    get: (name) => now[name],
    endGesture: () => (gesture = null),
    // Call `listener` now and after each change, with the gesture that made it.
    watch(listener) {
      listeners.push(listener);
      listener(null);
    },
    forget() {
      earlier = [];
      turnTo(now);
    },
    undoOnKeyIn(element) {
      element.addEventListener("keydown", (event) => {
        if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.target.type === "text") return;
        event.preventDefault();
        event.stopPropagation();
        undo();
      });
    },
  };
}
