"""Time the canvases in real JupyterLab, from a pointer event until the new thumbnails are decoded and drawn.

It needs `chromium` on the PATH.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import data

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from lab.driver import jupyter_lab, point, press, stroke

REPEATS = 30
COLORS = ["sky blue", "dark green", "sand"]

SETUP = """
import sksim
from sksim.views.widgets import Canvas, ColorCanvas
photos = sksim.open_collection({folder!r})
large = sksim.Signatures.load({signatures!r})
display(Canvas(photos), ColorCanvas(large, sksim.open_collection({sources!r})))
"""

# `settled()` gives the milliseconds from the last pointer event to the frame after its answer.
PROBE = """(widget, kind) => {
  let last, finish, answer;
  widget.addEventListener(kind, (event) => {
    last = event.timeStamp;
    answer = new Promise((resolve) => (finish = resolve));
    window.settled = () => answer;
  }, true);
  new MutationObserver(async () => {
    if (widget.getAttribute("aria-busy") === "true") return;
    const [since, done] = [last, finish];
    await Promise.allSettled([...widget.querySelectorAll(".sksim-results img")].map((image) => image.decode()));
    requestAnimationFrame(() => setTimeout(() => done?.(performance.now() - since)));
  }).observe(widget, { attributeFilter: ["aria-busy"] });
}"""


def drags(widget, rng):
    """With three circles: one jump of a circle, and the end of a sweep of 15 moves."""
    page, pad = widget.page, widget.locator(".sksim-pad")
    for i, colour in enumerate(COLORS):
        widget.get_by_label(colour, exact=True).click()
        stroke(pad, [(0.25 * (i + 1), 0.25 * (i + 1))])
    widget.evaluate(PROBE, "pointermove")
    page.mouse.down()
    for label, steps, repeats in [("one move", 1, REPEATS), ("end of a fast drag", 15, REPEATS // 2)]:
        times = []
        for place in rng.uniform(0.05, 0.95, (repeats, 2)):
            page.mouse.move(*point(pad, *place), steps=steps)
            times.append(page.evaluate("settled()"))
        yield label, times
    page.mouse.up()


def strokes_and_picks(widget, rng):
    """Beside the circles: sketches of up to five strokes, and after each stroke a pick."""
    press(widget, "Pen")
    widget.evaluate(PROBE, "pointerup")
    strokes, picks = [], []
    for i in range(REPEATS):
        if i % 5 == 0 < i:
            for _ in range(10):
                press(widget, "Undo")
        stroke(widget.locator(".sksim-sheet"), rng.uniform(0.1, 0.9, (3, 2)))
        strokes.append(widget.page.evaluate("settled()"))
        widget.locator(".sksim-closer").nth(rng.integers(12)).click()
        picks.append(widget.page.evaluate("settled()"))
    yield "end of a stroke", strokes
    yield "a pick", picks


def main():
    sources = [str(data(name)) for name in ("flickr15k/images", "photos1k", "sketchy20/photos")]
    setup = SETUP.format(
        folder=sources[0], sources=sources, signatures=str(data("paper-scale/signatures.nc"))
    )
    with tempfile.TemporaryDirectory() as folder, jupyter_lab(Path(folder)) as lab, lab.run([setup]) as tab:
        small, large = tab.python("print(f'{len(photos):,} {len(large):,}')").split()
        whole, colour = (
            tab.page.get_by_role("group", name=f"{name} canvas") for name in ("Search", "Colour")
        )
        cases = [
            (f"Canvas | {small}", drags, whole),
            (f"Canvas | {small}", strokes_and_picks, whole),
            (f"ColorCanvas | {large}", drags, colour),
        ]
        print("| canvas | images | event | n | median, ms | 95th percentile, ms |\n|---|--:|---|--:|--:|--:|")
        for case, measure, widget in cases:
            for event, times in measure(widget, np.random.default_rng(0)):
                median, high = np.percentile(times, [50, 95])
                print(f"| {case} | {event} | {len(times)} | {median:.0f} | {high:.0f} |", flush=True)


if __name__ == "__main__":
    main()
