"""What the simulation is for: advice on how to draw for a collection."""

import pandas as pd
import xarray as xr

from ...data.inputs.checks import one_of, unknown
from ...data.storage.store import parameters_of
from ...data.tables import wording
from ...stats import compare, summarize
from ..people.errors import PEOPLE
from ..rankers import RankerLike, as_ranker, rankers_by_name
from ..search import DEFAULT_RANKER
from ..signatures import Signatures
from ..simulation import scores_of_one_run, simulate
from ..strategies import STRATEGIES, UNIONS

_TARGETS, _VARIATIONS = 200, 8  # of the simulation behind a guide for signatures
_RANKERS = {name: name for name in (DEFAULT_RANKER, "idf", "minmax")}
RANKER_ADVICE = "Which ranker"  # is for whoever sets the search up, not for those who draw
_NO_DIFFERENCE = "no significant difference"
_IN_WORDS = {
    "Striking": "what is vivid, dark above or light below, each colour unlike the earlier ones",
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
    """Advice as {heading: reason}: how many circles to draw, which colours, and which ranker to search with.

    Only a significant difference becomes advice. A question that the cube has only one answer for is left out.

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
            strategies=[*STRATEGIES, "Striking"],
            rankers=_RANKERS | ({} if ranker is None else rankers_by_name([ranker])),
            n_targets=_TARGETS,
            n_variations=_VARIATIONS,
            error="people",
        )
        return drawing_guide(cube, ranker=ranker)
    scores = scores_of_one_run(source)
    sigma = float(scores.sigma.max()) if sigma is None else sigma
    if sigma not in scores.sigma:
        raise unknown("sigma", sigma, map(wording.label, scores.sigma.values))
    scores = scores.sel(sigma=sigma).sortby("n_circles").dropna("strategy", how="all")
    scores = scores.drop_sel(strategy="Distinctive", errors="ignore")  # no person can follow it
    if not scores.size:
        return {}
    rankers = scores.ranker.values.tolist()
    if ranker is None:
        best = scores.mean(["strategy", "n_circles", "target"]).idxmax().item()
        ranker = DEFAULT_RANKER if DEFAULT_RANKER in rankers else best
    ranker = one_of("ranker", ranker if isinstance(ranker, str) else as_ranker(ranker).name, rankers)
    person = f"With {_error_in_words(parameters_of(source)['error'], sigma)}"
    setting = f"{person} and the ranker {ranker}"

    size, advice = _how_many(scores.sel(ranker=ranker).mean("strategy"), setting)
    # With one circle a union is just its first part.
    names = [name for name in scores.strategy.values.tolist() if size > 1 or name not in UNIONS]
    advice |= _which_colours(scores.sel(ranker=ranker, n_circles=size, strategy=names), setting)
    return advice | _which_ranker(scores.sel(n_circles=size).mean("strategy"), person)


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
        is_significant=[wording.verdict(row) == wording.HIGHER for row in leads.itertuples()]
    )


def _how_many(scores: xr.DataArray, setting: str) -> tuple[int, dict[str, str]]:
    """The fewest circles that are not significantly worse than any number, and the advice."""
    if scores.sizes["n_circles"] < 2:
        return scores.n_circles.item(), {}
    means, leads = _leads(scores, "n_circles")
    enough = (
        min([means.index[0], *leads.index[~leads.is_significant]])
        if leads.is_significant.any()
        else means.index.max()
    )
    answer = f"{enough} or more" if enough == means.index.max() else f"{enough}; more make {_NO_DIFFERENCE}"
    steps = wording.listed(
        f"{wording.number(mean)} with {k}" for k, mean in means["mean"].sort_index().items()
    )
    heading = f"How many circles: {answer if leads.is_significant.any() else _NO_DIFFERENCE}."
    return enough, {heading: f"{setting}, the mean score over all strategies is {steps} circles."}


def _which_colours(scores: xr.DataArray, setting: str) -> dict[str, str]:
    """The best strategy, if it beats `Random`, or without that the second best."""
    if scores.sizes["strategy"] < 2:
        return {}
    means, leads = _leads(scores, "strategy")
    best, rival = means.index[0], leads.index[0]
    if "Random" in leads.index:
        rival, leads = "Random", compare(scores, "strategy", baseline="Random")
    lead = leads.loc[best if rival == "Random" else rival]
    reason = (
        f"{setting}, at {_circles(scores.n_circles.item())}, the highest score is {best}'s, "
        f"{wording.interval(means.loc[best])}. Its lead over {rival} is {wording.interval(lead)}."
    )
    if wording.verdict(lead) != wording.HIGHER:
        return {f"Which colours: {_NO_DIFFERENCE}.": f"{reason} That is not significant."}
    return {f"Which colours: {_in_words(best)}.": reason}


def _which_ranker(scores: xr.DataArray, person: str) -> dict[str, str]:
    """The best ranker, with those that it does not beat significantly."""
    if scores.sizes["ranker"] < 2:
        return {}
    means, leads = _leads(scores, "ranker")
    level = [means.index[0], *leads.index[~leads.is_significant]]
    answer = wording.listed(level, "or") if leads.is_significant.any() else _NO_DIFFERENCE
    reason = (
        f"{person}, at {_circles(scores.n_circles.item())}, the mean scores are: {wording.listed(means)}."
    )
    return {f"{RANKER_ADVICE}: {answer}.": reason}


def _in_words(strategy: str) -> str:
    return _IN_WORDS.get(strategy, f"what {strategy} picks")


def _circles(k: int) -> str:
    return "1 circle" if k == 1 else f"{k} circles"
