// In place of the widget's model: steps go to the server in order, each again and again until it is answered.

const RETRY = 1000; // ms
const traits = { _circles: [], _asked: 0, _answered: 0, _is_shared: false };
const listeners = new EventTarget();
let queue = Promise.resolve();

async function request(options) {
  for (;;) {
    try {
      const response = await fetch("state", options);
      return response.ok ? await response.json() : { turn: traits._round?.turn, problem: "The server refused that. Reload the page." };
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY));
    }
  }
}

const serverModel = {
  waiting: "Waiting for the server. Keep this page open.",
  get: (name) => traits[name],
  on: (event, listener) => listeners.addEventListener(event, listener),
  set(name, value) {
    traits[name] = value;
    listeners.dispatchEvent(new Event(`change:${name}`));
  },
  save_changes() {
    const asked = traits._asked;
    queue = queue.then(() => serverModel.set("_answered", asked));
  },
  send(message) {
    queue = queue.then(async () => {
      const view = await request({ method: "POST", body: JSON.stringify(message) });
      serverModel.set("_round", view.phase ? view : { ...traits._round, ...view, attempt: traits._asked });
    });
  },
};

traits._round = await request();
render({ model: serverModel, el: document.querySelector("main") });
