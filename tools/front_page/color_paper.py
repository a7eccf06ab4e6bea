"""The colour paper's experiment, repeated."""

import altair as alt
import pandas as pd

import sksim
from sksim import views
from sksim.color import STRATEGIES
from sksim.views import interval, listed, number

from .section import COLLECTIONS, INTERVALS, Section, higher, require, stored

REPORT = "paper-scale/01_color_sketches.html"
FIVE = ["Random", "Dominant", "Saturated", "Border", "Center"]
UNIONS = [name for name in STRATEGIES if "&" in name]
AXES = {"subtitle": INTERVALS, "axis": "Score"}


def scores(**cell):
    return stored("paper-scale/scores.nc").target_score.sel(**cell)


def error():
    one_circle = scores(strategy=[*FIVE, "CenDom", "CenSat"], n_circles=1, ranker="idf")
    table = sksim.summarize(one_circle)
    means = table["mean"].unstack("sigma")
    lead = sksim.compare(one_circle.sel(sigma=4), "strategy", pairs=[("CenSat", "Center")])
    require((means.diff(axis=1).iloc[:, 1:] < 0).all(axis=None), "every step in σ lowers every score")
    require(
        higher(lead).all() and set(means[8].nlargest(2).index) == {"CenSat", "Saturated"}, "saturation wins"
    )
    return Section(
        "What does a drawing error cost?",
        "Error costs a great deal, and saturated colours bear it best.",
        f"One random circle scores {number(means.loc['Random', 2], 2)} at σ = 2, and "
        f"{number(means.loc['Random', 8], 2)} at σ = 8. `Center` is not the best at low error: at σ = 4, "
        f"`CenSat` leads it by {interval(lead)}.",
        views.lines(table, "sigma", "strategy", title="Score by error, with one circle", **AXES),
        "All lines fall, and the two that pick saturated colours stay highest.",
        REPORT,
        paper="Figure 2, left: all seven scores fall with σ. `Center` is best up to σ = 4, `CenSat` is the most "
        "robust, and `Saturated` is promising at σ = 8 and 16.",
    )


def rankers():
    two_circles = scores(strategy=FIVE + UNIONS, n_circles=2, sigma=8)
    table, leads = sksim.summarize(two_circles), sksim.compare(two_circles, "ranker", baseline="minmax")
    means = table["mean"].xs("idf", level="ranker")
    require(higher(leads).all(), "idf beats minmax for every strategy")
    require(
        means.idxmin() == "Dominant" and "Sat" in means.idxmax(), "Dominant is last, and saturation first"
    )
    return Section(
        "Which of the two rankers is better?",
        "The probabilistic ranker, `idf`, is slightly better under every strategy.",
        f"Paired by target, its lead over `minmax` is {number(leads.difference.min())} to "
        f"{number(leads.difference.max())}, and always significant. That needs our reading of its formula, which as "
        "printed would reward an image for missing a circle.",
        views.dots(table, "strategy", "ranker", title="Score with two circles, at σ = 8", **AXES),
        f"The strategy matters more than the ranker. {means.idxmax()} comes first, and Dominant last. The paper's "
        "text does not list its eleven strategies, so these are our choice.",
        REPORT,
        paper="Figure 2, right: `idf` is slightly ahead for all eleven strategies. `Center` scores highest, and "
        "`Dominant` is a poor choice.",
    )


def circles():
    table = sksim.summarize(scores(strategy=FIVE, sigma=[8, 16], ranker="idf"))
    means = table["mean"].unstack("n_circles")
    factor = means.loc["Random", 8][2] / means.loc["Random", 8][1]
    require((means.diff(axis=1).iloc[:, 1:] > 0).all(axis=None) and factor > 2, "each circle helps")
    require((means.xs(16, level="sigma").idxmax() == "Saturated").all(), "Saturated leads at σ = 16")
    return Section(
        "What does each further circle gain?",
        "Each circle helps, and the second more than doubles the score of random picks at σ = 8.",
        "So far we agree with the paper. But at σ = 16 saturated colours keep their lead up to four circles.",
        views.lines(table, "n_circles", "strategy", title="Score by number of circles", **AXES),
        "At σ = 8, the strategies draw together as circles are added. At σ = 16, Saturated stays ahead.",
        REPORT,
        paper="Figure 3: each circle helps, the second more at σ = 8 than at 16. `Saturated` loses its lead, and "
        "`Random` and `Center` do well.",
    )


def claims():
    judged = [sksim.judge_claims(stored(f"{folder}/scores.nc")).verdicts for folder in COLLECTIONS.values()]
    verdicts = judged[0].verdict
    require(all(each.verdict.equals(verdicts) for each in judged), "the collections agree on the claims")
    folders = {"Flickr15K": "claims", "keyframes": "v3c"}
    readings = pd.concat(stored(f"{folder}/readings.nc").verdict.to_pandas() for folder in folders.values())
    holding, tested = (readings == "holds").sum(), (readings != "").sum()
    scope = [
        "all" if held == n else "some" if held else "none" for held, n in zip(holding, tested, strict=True)
    ]

    points = pd.concat({name: _crowding(folder) for name, folder in folders.items()}, names=["collection"])
    crowding = points.crowding.unstack("strategy")
    vivid, central = crowding.Saturated / crowding.Random, crowding.Center / crowding.Border
    fit = points.groupby("collection").apply(lambda rows: rows.corr("spearman").iloc[0, 1])
    require(
        (vivid < central).all() and (central < 1).all() and (fit < -0.8).all(), "crowding explains the scores"
    )
    failed = verdicts.index[verdicts == "does not hold"]
    require(list(failed) == [3, 4, 6, 9], "the claims about the centre and saturation fail")
    held = (verdicts == "holds").sum()
    return Section(
        "Which of the paper's claims hold, and why do the others fail?",
        f"On each of three collections, the same {held} of 9 claims hold. The others underrate saturated colours.",
        "A circle is worth more where fewer other images have a patch like it. We call their share *crowding*. On "
        f"{listed(crowding.index)}, the centre has {listed(f'{each:.0%}' for each in central)} of the border's "
        f"crowding, but saturated colours have only {listed(f'{each:.0%}' for each in vivid)} of a random pick's. "
        "The table also says under which other readings of the paper a claim holds, such as another size of the "
        "centre. What made the centre win in the paper remains open.",
        _scatter(points),
        "The points fall from left to right: the more crowded a strategy's pick, the lower its score.",
        "claims/08_failed_claims.html",
        table=pd.DataFrame(
            {
                "claim": [f"{claim}. {text}" for claim, text in judged[0].statement.items()],
                "verdict": verdicts.values,
                "holds under readings": scope,
            }
        ),
        headline={"held": held, "images": sksim.parameters_of(stored("paper-scale/scores.nc"))["n_images"]},
    )


def _crowding(folder):
    logarithms = stored(f"{folder}/crowding.nc").log10_crowding.sel(variant="original")
    cell = {
        "variant": "original",
        "strategy": logarithms.strategy.values,
        "sigma": 8,
        "n_circles": 1,
        "ranker": "idf",
    }
    score = stored(f"{folder}/variants.nc").target_score.sel(cell)
    return pd.DataFrame(
        {"crowding": 10 ** sksim.summarize(logarithms)["mean"], "score": sksim.summarize(score)["mean"]}
    )


def _scatter(points):
    rows = points.reset_index()
    chart = alt.Chart(rows, width=290, height=220).mark_point(filled=True, size=70, opacity=1)
    chart = chart.encode(
        alt.X("crowding:Q", title="Crowding around the circle")
        .scale(zero=False)
        .axis(format="%", tickCount=5),
        alt.Y("score:Q", title="Score with one circle, σ = 8").scale(zero=False),
        *views.series("strategy", rows.strategy),
    )
    panels = chart.facet(alt.Facet("collection:N", title=None), columns=2, title="Score against crowding")
    return panels.resolve_scale(x="independent", y="independent")
