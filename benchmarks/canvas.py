"""Time the canvases in real JupyterLab, from a pointer event until the new thumbnails are decoded and drawn.

    python benchmarks/canvas.py DATA SIGNATURES.nc

DATA holds flickr15k/images, photos1k and sketchy20/photos, and SIGNATURES.nc is from large_collection.py.
It needs `chromium` on the PATH.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from large_collection import FOLDERS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from lab.driver import jupyter_lab, point, stroke

REPEATS = 30
COLORS = ["sky blue", "dark green", "sand"]

SETUP = """
import sksim
from sksim.views.widgets import ColorCanvas, LineCanvas
photos = sksim.open_collection({folders!r})
small, large = sksim.extract_signatures(photos), sksim.Signatures.load({signatures!r})
display(ColorCanvas(small, photos), ColorCanvas(large, photos), LineCanvas(photos))
"""

# `settled()` gives the milliseconds from the last pointer event to the frame after its answer.
PROBE = """(widget) => {
  const results = widget.querySelector(".sksim-results");
  let last, finish, answer;
  const note = (event) => {
    if (event.type === "pointerup" !== Boolean(widget.querySelector("canvas"))) return;
    last = event.timeStamp;
    answer = new Promise((resolve) => (finish = resolve));
  };
  for (const name of ["pointermove", "pointerup"]) widget.addEventListener(name, note, true);
  new MutationObserver(async () => {
    if (results.getAttribute("aria-busy") === "true") return;
    const [since, done] = [last, finish];
    await Promise.allSettled([...results.querySelectorAll("img")].map((image) => image.decode()));
    requestAnimationFrame(() => setTimeout(() => done?.(performance.now() - since)));
  }).observe(results, { attributeFilter: ["aria-busy"] });
  window.settled = () => answer;
}"""


def drags(widget, rng):
    """With three circles: one jump of a circle, and the end of a sweep of 15 moves."""
    page, pad = widget.page, widget.locator(".sksim-pad")
    for i, colour in enumerate(COLORS):
        widget.get_by_label(colour, exact=True).click()
        stroke(pad, [(0.25 * (i + 1), 0.25 * (i + 1))])
    widget.evaluate(PROBE)
    page.mouse.down()
    for label, steps, repeats in [("one move", 1, REPEATS), ("end of a fast drag", 15, REPEATS // 2)]:
        times = []
        for place in rng.uniform(0.05, 0.95, (repeats, 2)):
            page.mouse.move(*point(pad, *place), steps=steps)
            times.append(page.evaluate("settled()"))
        yield label, times
    page.mouse.up()


def strokes(widget, rng):
    """Sketches of up to five strokes."""
    widget.evaluate(PROBE)
    times = []
    for i in range(REPEATS):
        if i % 5 == 0 < i:
            widget.get_by_role("button", name="Clear").click()
        stroke(widget.locator("canvas"), rng.uniform(0.1, 0.9, (3, 2)))
        times.append(widget.page.evaluate("settled()"))
    yield "end of a stroke", times


def main(data, signatures):
    folders = [str(Path(data, folder).resolve()) for folder in FOLDERS]
    setup = SETUP.format(folders=folders, signatures=str(Path(signatures).resolve()))
    with tempfile.TemporaryDirectory() as folder, jupyter_lab(Path(folder)) as lab, lab.run([setup]) as tab:
        small, large = tab.python("print(f'{len(small):,} {len(large):,}')").split()
        colour, lines = (tab.page.get_by_role("group", name=f"{name} canvas") for name in ("Colour", "Line"))
        cases = [
            (f"colour | {small}", drags, colour.first),
            (f"colour | {large}", drags, colour.last),
            (f"line | {small}", strokes, lines),
        ]
        print("| canvas | images | event | n | median, ms | 95th percentile, ms |\n|---|--:|---|--:|--:|--:|")
        for case, measure, widget in cases:
            for event, times in measure(widget, np.random.default_rng(0)):
                median, high = np.percentile(times, [50, 95])
                print(f"| {case} | {event} | {len(times)} | {median:.0f} | {high:.0f} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
