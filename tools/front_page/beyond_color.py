"""What the colour paper leaves to future work."""

import pandas as pd

import sksim
from sksim import views
from sksim.color import STRATEGIES
from sksim.views import interval, number

from .section import COLLECTIONS, INTERVALS, Section, higher, require, stored


def strategies():
    tables, gains = {}, {}
    for name, folder in COLLECTIONS.items():
        scores = (
            stored(f"{folder}/people-scores.nc")
            .target_score.sel(ranker="calibrated", n_circles=4)
            .isel(sigma=0)
        )
        best = scores.sel(strategy=list(STRATEGIES)).mean("target").idxmax().item()
        shown = scores.sel(strategy=["Random", best, "Striking", "Distinctive"])
        tables[name] = sksim.summarize(shown).rename({best: "the paper's best"})
        gains[name] = sksim.compare(shown, "strategy", pairs=[("Striking", best)])
    require(higher(pd.concat(gains)).all(), "Striking beats the paper's best on every collection")
    table = pd.concat(tables, names=["collection"])
    require(table["mean"].unstack().eval("Distinctive > Striking").all(), "Distinctive is better still")
    title = "Score with four circles and real people's errors"
    return Section(
        "Is there a better way to draw?",
        "Draw what is vivid, dark above or light below, each colour unlike the earlier ones.",
        "In simulation this rule, `Striking`, beats the best of the paper's 15 strategies. Its constants were chosen "
        f"on Flickr15K. On the keyframes, which had no part in that, it gains {interval(gains['keyframes'])}. "
        "`Distinctive` knows the whole collection, so no person can follow it.",
        views.dots(table, "strategy", "collection", title=title, subtitle=INTERVALS, axis="Score"),
        "Each row lies further right than the one above it, on all three collections.",
        "v3c/01_color_sketches.html",
    )


def people():
    ours, wide = "calibrated, refitted", "idf, θ = ∞"
    scores = stored("people/replay.nc").score
    means = sksim.summarize(scores).loc[[ours, wide, "grid", "idf", "minmax"]]
    gain = sksim.compare(scores, "ranker", baseline="idf").loc[[ours]]
    beyond_range = sksim.compare(scores, "ranker", pairs=[(ours, wide)])
    require(higher(gain).all() and beyond_range.p.item() >= 0.05, "the gain for people comes from the range")
    return Section(
        "Which ranker serves real people?",
        "People draw far less exactly than the paper assumes, so a circle needs a wider range.",
        f"We replayed {scores.sizes['sketch']} sketches from a search contest. Our ranker `calibrated`, fitted "
        f"without the clip that it is scored on, gains {interval(gain)} over `idf`. It does not differ significantly "
        "from `idf` with no limit θ on the range. `grid` is a baseline of mean colours.",
        views.dots(means, title="Score of real sketches", subtitle=INTERVALS, axis="Score"),
        "The three rankers with a wide range lead the paper's two. The bars are wide because the clips differ.",
        "people/11_people_rankers.html",
        headline={
            "ours": means["mean"][ours],
            "idf": means["mean"]["idf"],
            "sketches": scores.sizes["sketch"],
        },
    )


def settings():
    cube, setting = stored("parameters/parameters.nc"), {"position_weight": 0.3, "ranker": "idf"}
    kinds = {
        "simulated, from pixels": cube.pixel_score.mean(["strategy", "sigma", "n_circles"]),
        "real": cube.people_score.rename(sketch_target="target"),
    }
    table = pd.concat(
        {name: sksim.summarize(each.sel(setting)) for name, each in kinds.items()}, names=["sketches"]
    )
    means = table["mean"].unstack("theta")
    require((means.diff(axis=1).iloc[:, 1:] > 0).all(axis=None), "a wider range always helps")
    finest = means.loc["simulated, from pixels"].idxmax() == cube.merge_distance.min().item()
    require(finest.all(), "the finest signatures suit sketches of pixels")
    real = means.loc["real"].loc[18]
    return Section(
        "Which settings should the search have?",
        "A wider range θ helps at every setting shown. Finer signatures help the simulated people most.",
        f"With the default signatures, real sketches score {number(real[40], 2)} at the paper's θ = 40, and "
        f"{number(real[80], 2)} at 80. A smaller merge distance gives finer signatures, "
        "and a wider range a slower search.",
        views.lines(
            table, "theta", "merge_distance", title="Score by range", subtitle=INTERVALS, axis="Score"
        ),
        "Every line rises. For real sketches, the lines meet at the widest range.",
        "parameters/05_parameters.html",
    )


def refinement():
    found = stored("sessions/sessions.nc").found
    table, last = sksim.summarize(found), found.isel(screen=-1)
    shares = sksim.summarize(last)["mean"]
    others = [("add_and_pick", name) for name in shares.index.drop("add_and_pick")]
    require(
        higher(sksim.compare(last, "policy", pairs=others)).all(),
        "adding and picking beats each other policy",
    )
    require(shares.idxmin() == "page", "paging is worst")
    return Section(
        "Which kind of query refinement helps most?",
        "After each screen without the target, add a circle and pick the closest result.",
        f"From two circles, a simulated person who does both finds {shares.add_and_pick:.0%} of the targets within "
        f"{last.screen.item()} screens. Adding circles alone finds {shares.add_circle:.0%}, "
        f"and paging {shares.page:.0%}.",
        views.lines(
            table,
            "screen",
            "policy",
            title="Targets found, by screen",
            subtitle=INTERVALS,
            axis="Share found",
        ),
        "All policies share the first screen. Paging gains least from there.",
        "sessions/07_sessions.html",
        headline={"both": shares.add_and_pick, "page": shares.page},
    )
