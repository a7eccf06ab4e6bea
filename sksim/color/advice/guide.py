"""What the simulation is for: advice on how to draw for a collection."""

import pandas as pd
import xarray as xr

from ...data.inputs.checks import one_of, unknown
from ...data.storage.store import parameters_of
from ...stats import compare, summarize, wording
from ..people.errors import PEOPLE
from ..rankers import RankerLike, as_ranker
from ..search import DEFAULT_RANKER
from ..signatures import Signatures
from ..simulation import scores_of_one_run, simulate
from ..strategies import UNIONS

_TARGETS, _VARIATIONS = 200, 8  # of the simulation behind a guide for signatures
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


def drawing_guide(
    source: Signatures | xr.Dataset, *, sigma: float | None = None, ranker: RankerLike | None = None
) -> dict[str, str]:
    """Advice on how many circles to draw and which, as {heading: sentences}.

    Parameters
    ----------
    source
        Signatures, on which people are then simulated with the error that was fitted to real sketches. Or a
        cube from `simulate`, with an error model of your choice.
    sigma
        The size of the error. By default it is people's, or the cube's largest.
    ranker
        The ranker that the search uses. By default it is that of `search_color` or, if the cube lacks it, the
        cube's best.
    """
    if isinstance(source, Signatures):
        cube = simulate(
            source,
            sigmas=[sigma or PEOPLE.sigma],
            rankers=[ranker or DEFAULT_RANKER],
            n_targets=_TARGETS,
            n_variations=_VARIATIONS,
            error="people",
        )
        return drawing_guide(cube)
    scores = scores_of_one_run(source)
    sigma = float(scores.sigma.max()) if sigma is None else sigma
    if sigma not in scores.sigma:
        raise unknown("sigma", sigma, map(wording.label, scores.sigma.values))
    scores = scores.sel(sigma=sigma).sortby("n_circles").dropna("strategy", how="all")
    if not scores.size:
        return {}
    rankers = scores.ranker.values.tolist()
    if ranker is None:
        best = scores.mean(["strategy", "n_circles", "target"]).idxmax().item()
        ranker = DEFAULT_RANKER if DEFAULT_RANKER in rankers else best
    ranker = one_of("ranker", ranker if isinstance(ranker, str) else as_ranker(ranker).name, rankers)
    scores = scores.sel(ranker=ranker)
    setting = f"With {_error_in_words(parameters_of(source)['error'], sigma)} and the ranker {ranker}"

    advice = _how_many(scores.mean("strategy"), setting)
    sizes = scores.n_circles.values.tolist()
    for k in dict.fromkeys([sizes[-1], sizes[0]]):
        # With one circle a union is just its first part.
        names = [name for name in scores.strategy.values.tolist() if k > 1 or name not in UNIONS]
        advice |= _which_strategy(scores.sel(n_circles=k, strategy=names), setting)
    return advice


def _error_in_words(error: str, sigma: float) -> str:
    if error == "people" and sigma == PEOPLE.sigma:
        return "the errors that real people make"
    return f"the error model {error} at σ = {sigma:.3g}"


def _leads(scores: xr.DataArray, dim: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The means from the highest down, and the leader's paired lead over each other label.

    The leader was picked from the data, so the correction is over all pairs, not just over its own.
    """
    means = summarize(scores).sort_values("mean", ascending=False)
    leads = compare(scores.sel({dim: means.index}), dim).loc[means.index[0]]
    return means, leads.assign(
        is_shown=[wording.verdict(row) == wording.HIGHER for row in leads.itertuples()]
    )


def _how_many(scores: xr.DataArray, setting: str) -> dict[str, str]:
    if scores.sizes["n_circles"] < 2:
        return {}
    means, leads = _leads(scores, "n_circles")
    enough = min([means.index[0], *leads.index[~leads.is_shown]])
    steps = wording.listed(
        f"{wording.number(mean)} with {k}" for k, mean in means["mean"].sort_index().items()
    )
    if enough == means.index.max():
        heading = f"Draw {_circles(enough)} or more."
    else:
        heading = f"Drawing more than {_circles(enough)} is not shown to help."
    return {heading: f"{setting}, the mean score over all strategies is {steps} circles."}


def _which_strategy(scores: xr.DataArray, setting: str) -> dict[str, str]:
    if scores.sizes["strategy"] < 2:
        return {}
    means, leads = _leads(scores, "strategy")
    best, size = means.index[0], _circles(scores.n_circles.item())
    text = f"{setting}, {best} scores {wording.interval(means.loc[best])}"
    if not leads.is_shown.any():
        return {
            f"With {size}, draw what you remember best.": f"{text}, and no strategy is shown to be worse."
        }
    level = leads.index[~leads.is_shown]
    text += (
        f", not clearly above {wording.listed(level, 'or')}."
        if len(level)
        else ", above every other strategy."
    )
    worst = leads.index[leads.is_shown][-1]
    text += f" Avoid {_in_words(worst)} ({worst}): the lead over it is {wording.interval(leads.loc[worst])}."
    return {f"With {size}, draw {_in_words(best)}.": text}


def _in_words(strategy: str) -> str:
    return _IN_WORDS.get(strategy, f"what {strategy} picks")


def _circles(k: int) -> str:
    return "1 circle" if k == 1 else f"{k} circles"
