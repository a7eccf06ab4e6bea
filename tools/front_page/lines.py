"""The edge paper's experiment, repeated, and the methods that follow from its future work."""

import pandas as pd
import yaml

import sksim
from sksim import views
from sksim.edges import paper
from sksim.views import interval, number

from .section import INTERVALS, ROOT, Section, higher, require, stored

ORIGINALS, QUICKDRAW = "flickr15k/1_sketches=none", "flickr15k/2_sketches=quickdraw"


def audit():
    sweep, theirs = stored(f"{ORIGINALS}/map.nc").sel(bins=8), pd.Series(paper.TABLE_1["EOH"])
    by_grid = sksim.summarize(sweep.ap)
    over_grids = sweep[["ap", "precision_at_5", "hit_at_1"]].sel(blocks=theirs.index.values).mean("blocks")
    readings = sksim.summarize(over_grids.to_dataarray("reading"))
    fits = (readings.low <= theirs.mean()) & (theirs.mean() <= readings.high)
    require(
        fits.tolist() == [False, True, True], "MAP does not fit the paper's figures, and the other two do"
    )
    total = sum(paper.FIGURE_3.values())
    return Section(
        "Does the edge orientation histogram (EOH) reach the reported MAP?",
        f"No. The paper's {paper.HEADLINE} is very likely another measure.",
        f"With {sweep.sizes['query']} of the benchmark's {paper.SKETCHES} sketches, its own setting reaches a MAP of "
        f"{interval(by_grid.loc[8])}. The paper's values by class (Figure 3) are all fifths and sum to {total:g}, and "
        f"{total:g} / {paper.CLASSES} = {total / paper.CLASSES:.4f}. Average precision over thousands of photos does "
        f"not come in fifths. Over its grids the paper reports {number(theirs.mean(), 2)} on average. Precision at 5, "
        f"which is {interval(readings.loc['precision_at_5'], 2)} here, fits that, and so does a hit in first place.",
        views.lines(
            paper.by_grid(by_grid), "blocks", "series", title="MAP by grid", subtitle=INTERVALS, axis="MAP"
        ),
        "The paper's line lies far above the band of what we measure. “blocks” are the cells along each side.",
        f"{ORIGINALS}/02_edge_histograms.html",
        paper=f"Figure 4 and Table 1: EOH has a MAP of {paper.HEADLINE} on Flickr15K with 8 × 8 cells, far above "
        "PH-HOG's. That baseline and the eight others in its Table 2 are quoted from other papers.",
        headline={"eoh": by_grid["mean"][8]},
    )


def methods():
    tuned = yaml.safe_load((ROOT / "reports/flickr15k/study.yaml").read_text("utf-8"))["tuned_classes"]
    drawn, originals = (stored(f"{folder}/methods.nc").ap for folder in (QUICKDRAW, ORIGINALS))
    held_out = drawn.where(~drawn.label.isin(tuned), drop=True)
    parts = {"Quick, Draw!, held out": held_out, "Flickr15K's own": originals}
    table = pd.concat({name: sksim.summarize(ap) for name, ap in parts.items()}, names=["sketches"])
    means, gain = sksim.summarize(held_out), sksim.compare(held_out, "system", pairs=[("best", "eoh")])
    require(table["mean"].unstack().eval("deep > best > 4 * eoh").all(), "best and deep are far ahead")
    is_significant = [higher(sksim.compare(ap, "system").abs())["eoh", "best"] for ap in parts.values()]
    require(is_significant == [False, True], "best's lead is significant on Flickr15K's own sketches alone")
    return Section(
        "How much better can line search be?",
        "Several times better, even without training.",
        "Our method `best` does what the paper leaves to future work, such as scale, foreground and edge strength, "
        f"and re-ranks by diffusion. On {held_out.sizes['query']} Quick, Draw! sketches of "
        f"{len(set(held_out.label.values))} classes that it was not tuned on, "
        f"its MAP is {interval(means.loc['best'], 2)}, "
        f"against {interval(means.loc['eoh'], 2)} for EOH: a paired gain of {interval(gain, 2)}. "
        "After Holm's correction, that lead is significant on Flickr15K's own sketches, but not on these. "
        "`deep` adds a pretrained model, and reaches "
        f"{interval(means.loc['deep'], 2)}.",
        views.dots(table, "system", "sketches", title="MAP by method", subtitle=INTERVALS, axis="MAP"),
        "EOH and HOG stay low on both sets of sketches. The bars are wide because there are few classes.",
        f"{QUICKDRAW}/03_edge_methods.html",
        headline=means["mean"].to_dict(),
    )
