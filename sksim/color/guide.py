"""What the simulation is for: advice on how to draw for this collection, computed from its cube."""

from itertools import combinations

import pandas as pd
import xarray as xr

from .claims import weigh_contrasts, with_interval
from .strategies import UNIONS

_IN_WORDS = {
    "Random": "any colours, anywhere",
    "Dominant": "the main colours",
    "Saturated": "the most vivid colours",
    "Border": "any colours near the border",
    "Center": "any colours in the middle",
    "BorDom": "the main colours near the border",
    "BorSat": "the most vivid colours near the border",
    "CenDom": "the main colours in the middle",
    "CenSat": "the most vivid colours in the middle",
    "Bor&Cen": "the border and the middle by turns",
    "Dom&Sat": "main and vivid colours by turns",
    "Bor&Dom": "border colours and main colours by turns",
    "Bor&Sat": "border colours and vivid ones by turns",
    "Cen&Dom": "central colours and main colours by turns",
    "Cen&Sat": "central colours and vivid ones by turns",
}


def drawing_guide(cube: xr.Dataset, *, sigma: float | None = None) -> dict[str, str]:
    """Advice as {heading: sentences}, for people whose error is ``sigma``.

    By default that is the cube's largest σ, since real people err by more than any σ of the paper.
    """
    sigma = float(cube.sigma.max()) if sigma is None else sigma
    cells = cube.sel(sigma=sigma).sortby("n_circles").dropna("strategy", subset=["score"])
    if not cells.sizes["strategy"]:
        return {}
    ranker, advice = _best_ranker(cells, sigma)
    cells = cells.sel(ranker=ranker)
    sizes = cells.n_circles.values.tolist()
    for k in dict.fromkeys([sizes[0], sizes[-1]]):
        advice = advice | _best_strategy(cells.sel(n_circles=k), k, sigma)
    return _how_many(cells, sigma) | dict(reversed(advice.items()))


def best_strategies(cube: xr.Dataset) -> pd.DataFrame:
    """The strategy and ranker with the highest mean score, for each σ and size."""
    frame = cube.score.to_dataframe().dropna().reset_index()
    frame = frame[~(frame.strategy.isin(list(UNIONS)) & (frame.n_circles == 1))]
    best = frame.loc[frame.groupby(["sigma", "n_circles"]).score.idxmax()]
    best = best.assign(
        cell=best.strategy + best.score.map(" ({:.2f})".format), sigma=best.sigma.map("{:g}".format)
    )
    wide = best.pivot(index="sigma", columns="n_circles", values="cell").reindex(best.sigma.unique())
    return wide.rename(columns=_circles).rename_axis(index="σ", columns=None)


def _ranking(cells: xr.Dataset, scores: xr.DataArray, dim: str) -> tuple[str, pd.DataFrame]:
    """The label on ``dim`` with the highest mean, and its paired lead over each other one, closest first.

    The leader was picked from the data, so the correction is over all pairs, not just over its own.
    """
    labels = scores.mean("target").to_series().sort_values(ascending=False).index.tolist()
    pairs = list(combinations(labels, 2))
    if not pairs:
        return labels[0], pd.DataFrame()
    by_label = {label: scores.sel({dim: label}).values for label in labels}
    table = weigh_contrasts(cells, {f"{a} − {b}": by_label[a] - by_label[b] for a, b in pairs})
    return labels[0], table[: len(labels) - 1].set_axis(labels[1:])


def _best_ranker(cells: xr.Dataset, sigma: float) -> tuple[str, dict[str, str]]:
    several = (
        cells.target_score.sel(n_circles=cells.n_circles > 1)
        if cells.n_circles.max() > 1
        else cells.target_score
    )
    best, leads = _ranking(cells, several.mean(["strategy", "n_circles"]), "ranker")
    if leads.empty:
        return best, {}
    second = leads.iloc[0]
    lead = with_interval(second.effect, second.low, second.high)
    text = f"At σ = {sigma:g}, over all strategies, {best} minus {second.name} is {lead} in score."
    return best, {
        f"Rank with {best}." if second.outcome == "shown" else f"{best} or {second.name} will do.": text
    }


def _best_strategy(cells: xr.Dataset, k: int, sigma: float) -> dict[str, str]:
    names = [name for name in cells.strategy.values.tolist() if k > 1 or name not in UNIONS]
    if len(names) < 2:
        return {}
    best, leads = _ranking(cells, cells.target_score.sel(strategy=names), "strategy")
    level, worst = leads.index[leads.outcome != "shown"].tolist(), leads.iloc[-1]
    score = f"{best} scores {float(cells.score.sel(strategy=best)):.2f} at σ = {sigma:g}"
    if len(level) == len(leads):
        return {
            f"With {_circles(k)}, draw what you remember best.": f"{score}, and no strategy is shown to be worse."
        }
    text = score + (f", not clearly above {', '.join(level)}." if level else ", above every other strategy.")
    if worst.outcome == "shown":
        gap = with_interval(worst.effect, worst.low, worst.high)
        text += f" Avoid {_IN_WORDS.get(str(worst.name), 'this')} ({worst.name}): the lead over it is {gap}."
    return {f"With {_circles(k)}, draw {_IN_WORDS.get(best, f'as {best} does')}.": text}


def _how_many(cells: xr.Dataset, sigma: float) -> dict[str, str]:
    if cells.sizes["n_circles"] < 2:
        return {}
    scores = cells.target_score.mean("strategy")
    best, leads = _ranking(cells, scores, "n_circles")
    enough = min([best, *leads.index[leads.outcome != "shown"]])
    steps = ", ".join(f"{score:.2f} with {k}" for k, score in scores.mean("target").to_series().items())
    more = " or more" if enough == cells.n_circles.max() else ""
    return {
        f"Draw {_circles(enough)}{more}.": f"At σ = {sigma:g} the mean score over all strategies is {steps} circles."
    }


def _circles(k: object) -> str:
    return "1 circle" if k == 1 else f"{k} circles"
