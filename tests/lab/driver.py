"""A real JupyterLab on loopback, driven through Chromium. The tests and benchmarks/canvas.py share it."""

import itertools
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

PATIENCE = 300_000  # ms; only a failure waits this long
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}


@contextmanager
def jupyter_lab(folder):
    """A `Lab` whose notebooks, settings and state all lie in ``folder``."""
    root, token = folder / "root", secrets.token_hex(16)
    root.mkdir()
    for plugin, values in _SETTINGS.items():
        path = folder / f"config/lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    places = {f"JUPYTER_{name.upper()}_DIR": str(folder / name) for name in ("config", "data", "runtime")}
    places |= {"IPYTHONDIR": str(folder / "ipython"), "JUPYTER_TOKEN": token}
    places["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
    ]
    command += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
    with open(folder / "server.log", "w") as log:
        server = subprocess.Popen(command, cwd=root, env=os.environ | places, stdout=log, stderr=log)
    try:
        url = _address(server, folder)
        with sync_playwright() as playwright:
            yield Lab(playwright.chromium.launch(executable_path=shutil.which("chromium")), url, token, root)
    finally:
        server.terminate()
        server.wait()


def _address(server, folder):
    while not (folder / f"runtime/jpserver-{server.pid}-open.html").exists():  # written after the file below
        if server.poll() is not None:
            raise RuntimeError((folder / "server.log").read_text())
        time.sleep(0.1)
    return json.loads((folder / f"runtime/jpserver-{server.pid}.json").read_text())["url"]


class Lab:
    def __init__(self, browser, url, token, root):
        self.browser, self.url, self.token, self.root = browser, url, token, root
        self._numbers = itertools.count()

    @contextmanager
    def run(self, notebook, **context):
        """Open a notebook, or a list of code cells, and run it all. The browser can reach nothing but Lab."""
        if isinstance(notebook, list):
            notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, notebook)))
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        name = f"notebook{next(self._numbers)}"
        nbformat.write(notebook, self.root / f"{name}.ipynb")
        options = {"viewport": {"width": 1280, "height": 1000}, "has_touch": True} | context
        with self.browser.new_context(**options) as window:
            tab = Tab(window.new_page(), self.url)
            tab.page.goto(f"{self.url}doc/workspaces/{name}/tree/{name}.ipynb?token={self.token}")
            tab.run_all()
            yield tab
            tab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")


class Tab:
    """An open notebook. ``outside`` lists what the page tried to fetch from elsewhere, which is refused."""

    def __init__(self, page, url):
        self.page, self.outside, self.script_errors = page, [], []
        page.set_default_timeout(PATIENCE)
        page.route(lambda address: not address.startswith((url, "blob:", "data:")), self._refuse)
        page.on("pageerror", lambda error: self.script_errors.append(error.stack or error.message))

    def _refuse(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([n, a]) => void await jupyterapp.commands.execute(n, a)", [name, arguments]
        )

    def run_all(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        self.page.evaluate("async () => { await jupyterapp.restored; jupyterapp.shell.collapseLeft(); }")
        self._execute("notebook:run-all-cells")

    def show(self, code):
        """Put this code into the last cell, and run it."""
        self.page.evaluate(_REWRITE, code)
        self._execute("notebook:run-cell")

    def _execute(self, command):
        self.command(command)
        if failed := self.page.evaluate(f"({_OUTPUTS})().filter((output) => output.ename)"):
            raise RuntimeError("\n".join(failed[0]["traceback"]))

    def outputs(self):
        """Every cell's outputs, as nbformat has them."""
        return self.page.evaluate(_OUTPUTS)

    def python(self, code):
        """Run statements in the notebook's kernel, and give what they print."""
        return self.page.evaluate(_EXECUTE, code).strip()

    def widget(self, label):
        found = self.page.get_by_role("group", name=label)
        found.scroll_into_view_if_needed()
        return found

    def value(self, expression):
        """An expression's value in the kernel, once that has answered all that the widgets asked."""
        expect(self.page.locator(".sksim-widget[aria-busy=true]")).to_have_count(0)
        return json.loads(self.python(f"import json; print(json.dumps({expression}))"))

    @contextmanager
    def busy_kernel(self, gate):
        """Keep the kernel running a cell, for as long as the file ``gate`` exists."""
        gate.touch()
        self.page.evaluate(_START, f"import os, time\nwhile os.path.exists({str(gate)!r}): time.sleep(0.02)")
        try:
            yield
        finally:
            gate.unlink()

    @contextmanager
    def window(self, width, height):
        before = self.page.viewport_size
        self.page.set_viewport_size({"width": width, "height": height})
        try:
            yield
        finally:
            self.page.set_viewport_size(before)


def press(widget, name):
    widget.get_by_role("button", name=name, exact=True).click()


def first(canvas):
    """The file name of the first result."""
    return canvas.locator(".sksim-name").first


def place(widget, colour, x, y):
    """Place a circle, in one of the palette's colours or in "#rrggbb"."""
    if colour.startswith("#"):
        widget.get_by_label("Colour", exact=True).fill(colour)
    else:
        widget.get_by_label(colour, exact=True).click()
    stroke(widget.locator(".sksim-sheet"), [(x, y)])


def point(pad, x, y):
    """The page coordinates of a place on a pad, given in fractions."""
    box = pad.bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def stroke(pad, places, steps=1):
    """Press the mouse at the first place, move it through the others, and let go."""
    pad.hover()  # scrolls it into view, and waits until it stands still
    box, mouse = pad.bounding_box(), pad.page.mouse
    first, *rest = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in places]
    mouse.move(*first)
    mouse.down()
    for place in rest:
        mouse.move(*place, steps=steps)
    mouse.up()


_OUTPUTS = "() => jupyterapp.shell.currentWidget.model.toJSON().cells.flatMap((cell) => cell.outputs ?? [])"
_REWRITE = """(code) => {
  const notebook = jupyterapp.shell.currentWidget.content;
  notebook.activeCellIndex = notebook.widgets.length - 1;
  notebook.activeCell.model.sharedModel.setSource(code);
}"""
_START = (
    "(code) => void jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({ code })"
)
_EXECUTE = """async (code) => {
  const future = jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({ code });
  let printed = "";
  future.onIOPub = ({ content }) => { if (content.name === "stdout") printed += content.text; };
  const { content } = await future.done;
  if (content.status !== "ok") throw new Error(content.traceback.join("\\n"));
  return printed;
}"""
