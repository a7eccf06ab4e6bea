"""Verdicts on the nine claims of Lokoč, Nguyen, Vomlelová and Ngo, computed from a cube.

A claim is a family of contrasts: differences in score, paired by target, that the claim says are above 0.
It *holds* where all are shown, after Holm's correction; *does not hold* where one is shown false; and is
otherwise *unclear*. It is *not tested* where the cube lacks its cells.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ..stats import estimate, holm
from .grid import SIGMAS
from .strategies import BASIC, STRATEGIES

FIVE = ("Random", "Dominant", "Saturated", "Border", "Center")
ALIKE = 0.1  # the margin within which claim 7 counts two scores as the same

Contrasts = dict[str, np.ndarray]
Cell = Callable[[str, float, int], np.ndarray]


def _error_lowers(s: Cell) -> Contrasts:
    return {
        f"{a}'s drop from σ = {lo:g} to {hi:g}": s(a, lo, 1) - s(a, hi, 1)
        for a in BASIC
        for lo, hi in pairwise(SIGMAS)
    }


def _center_at_low_error(s: Cell) -> Contrasts:
    others = [a for a in BASIC if a != "Center"]
    return {
        f"Center − {a} at σ = {sigma}": s("Center", sigma, 1) - s(a, sigma, 1)
        for sigma in (1, 2, 4)
        for a in others
    }


def _robustness(s: Cell) -> Contrasts:
    drop = {a: s(a, 1, 1) - s(a, 16, 1) for a in BASIC}
    drops = {
        f"{a}'s drop from σ = 1 to 16 minus CenSat's": drop[a] - drop["CenSat"]
        for a in BASIC
        if a != "CenSat"
    }
    return drops | {
        f"Saturated − Random at σ = {x}": s("Saturated", x, 1) - s("Random", x, 1) for x in (8, 16)
    }


def _center_with_two(s: Cell) -> Contrasts:
    best = {f"Center − {a}": s("Center", 8, 2) - s(a, 8, 2) for a in STRATEGIES if a != "Center"}
    return best | {"Random − Dominant": s("Random", 8, 2) - s("Dominant", 8, 2)}


def _two_like_one(s: Cell) -> Contrasts:
    differences = pd.DataFrame([s(a, 8, 2) - s(a, 4, 1) for a in BASIC])
    return {"two circles at σ = 8 minus one at σ = 4": differences.mean().to_numpy()}


def _circles_help(s: Cell) -> Contrasts:
    gain = {(a, x, k): s(a, x, k + 1) - s(a, x, k) for a in FIVE for x in (8, 16) for k in (1, 2, 3)}
    each = {f"{a}'s gain from circle {k + 1} at σ = {x}": values for (a, x, k), values in gain.items()}
    return each | {
        f"{a}'s gain from the second circle at σ = 8 minus that at 16": gain[a, 8, 1] - gain[a, 16, 1]
        for a in FIVE
    }


def _saturated_fades(s: Cell) -> Contrasts:
    found = {}
    for x in (8, 16):
        lead = [s("Saturated", x, k) - s("Random", x, k) for k in (1, 4)]
        found[f"Saturated's loss against Random from one circle to four at σ = {x}"] = lead[0] - lead[1]
        found |= {
            f"{a} − Saturated with four circles at σ = {x}": s(a, x, 4) - s("Saturated", x, 4)
            for a in ("Random", "Center")
        }
    return found


CLAIMS = {
    1: "Error lowers the score",
    2: "With one circle the rankers agree",
    3: "Center is best at low error",
    4: "CenSat is the most robust, and Saturated is promising at high error",
    5: "idf beats minmax",
    6: "With two circles Center is best and Dominant is poor",
    7: "Two circles at σ = 8 are like one at σ = 4",
    8: "Each circle helps, the second more at σ = 8 than at 16",
    9: "With more circles Saturated fades, and Random and Center do well",
}
_ON_ONE_RANKER = {
    1: _error_lowers,
    3: _center_at_low_error,
    4: _robustness,
    6: _center_with_two,
    7: _two_like_one,
    8: _circles_help,
    9: _saturated_fades,
}


class Judgement(NamedTuple):
    verdicts: pd.DataFrame  # by claim: statement, verdict, evidence
    contrasts: pd.DataFrame  # claim, contrast, effect, low, high, p_holm, targets, outcome


def judge_claims(cube: xr.Dataset, *, ranker: str = "idf") -> Judgement:
    """Test the paper's claims on a cube from `simulate`, with ``ranker`` as its IDF ranker."""
    verdicts, tables = {}, []
    for number, statement in CLAIMS.items():
        try:
            if number == 2:
                verdicts[number] = (statement, *_rankers_agree(cube, ranker))
                continue
            if number == 5:
                table = compare_rankers(cube, ranker=ranker)
            else:
                table = weigh_contrasts(cube, _ON_ONE_RANKER[number](_cell(cube, ranker)), alike=number == 7)
        except KeyError:
            verdicts[number] = (statement, "not tested", "The cube lacks some of its cells.")
        else:
            verdicts[number] = (statement, verdict(table), evidence(table))
            tables.append(table.assign(claim=number)[["claim", *table.columns]])
    summary = pd.DataFrame.from_dict(verdicts, orient="index", columns=["statement", "verdict", "evidence"])
    return Judgement(
        summary.rename_axis("claim"), pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    )


def compare_rankers(
    cube: xr.Dataset, *, ranker: str = "idf", other: str = "minmax", sigma: float = 8
) -> pd.DataFrame:
    """Claim 5's contrasts: ``ranker`` − ``other`` with two circles, for each of the cube's strategies."""
    first, second = _cell(cube, ranker), _cell(cube, other)
    strategies = cube.strategy.values.tolist()
    return weigh_contrasts(
        cube, {f"{ranker} − {other} for {a}": first(a, sigma, 2) - second(a, sigma, 2) for a in strategies}
    )


def weigh_contrasts(cube: xr.Dataset, contrasts: Contrasts, *, alike: bool = False) -> pd.DataFrame:
    """One family of differences by target, each tested for being above 0, or for lying within ±`ALIKE`."""
    differences = np.array(list(contrasts.values()))
    found = estimate(differences, groups=cube.target_source.values)
    (low, high), p = found.interval(), holm(found.p_value())
    if alike:
        shown, false = (low > -ALIKE) & (high < ALIKE), (low > ALIKE) | (high < -ALIKE)
    else:
        shown, false = (p < 0.05) & (found.mean > 0), (p < 0.05) & (found.mean < 0)
    columns = {"contrast": list(contrasts), "effect": found.mean, "low": low, "high": high, "p_holm": p}
    outcome = np.select([shown, false], ["shown", "shown false"], "unclear")
    return pd.DataFrame(columns | {"targets": np.isfinite(differences).sum(axis=1), "outcome": outcome})


def verdict(contrasts: pd.DataFrame) -> str:
    """What a family of tested contrasts says of its claim."""
    if (contrasts.outcome == "shown false").any():
        return "does not hold"
    return "holds" if (contrasts.outcome == "shown").all() else "unclear"


def evidence(contrasts: pd.DataFrame) -> str:
    """A sentence or two on a family of tested contrasts: the counts, and the one that is worst for the claim."""
    counts = contrasts.outcome.value_counts()
    order = contrasts.outcome.map({"shown false": 0, "unclear": 1, "shown": 2})
    worst = contrasts.assign(order=order).sort_values(["order", "effect"]).iloc[0]
    example = f"{worst.contrast} is {with_interval(worst.effect, worst.low, worst.high)}."
    if len(contrasts) == 1:
        return example[0].upper() + example[1:]
    tally = f"{counts.get('shown', 0)} of {len(contrasts)} contrasts shown, {counts.get('shown false', 0)} shown false."
    return f"{tally} Weakest: {example}"


def with_interval(effect: float, low: float, high: float) -> str:
    """Such as "+0.031 (0.020 to 0.042)", with a fourth decimal for a tiny effect."""
    digits = 3 if abs(effect) >= 0.002 else 4
    interval = f" ({low:z.{digits}f} to {high:z.{digits}f})" if np.isfinite(low) else ""
    return f"{effect:+z.{digits}f}{interval}".replace("-", "−") if np.isfinite(effect) else "undefined"


def _cell(cube: xr.Dataset, ranker: str) -> Cell:
    scores = cube.target_score.sel(ranker=ranker)
    return lambda strategy, sigma, k: scores.sel(strategy=strategy, sigma=sigma, n_circles=k).values


def _rankers_agree(cube: xr.Dataset, ranker: str) -> tuple[str, str]:
    """Both rankers fall with the one distance, so only float32 rounding at a near-tie can part them."""
    one = cube.target_score.sel(n_circles=1)
    places = float(abs(one.sel(ranker=ranker) - one.sel(ranker="minmax")).max()) * cube.top_k
    if places < 1e-9:
        return "holds", "Every target has the same mean position under both."
    sentence = f"A target's mean position differs by at most {places:.2g} places"
    return (
        ("holds", f"{sentence}, through float32 rounding at near-ties.")
        if places <= 1
        else ("does not hold", f"{sentence}.")
    )
