"""Verdicts on the nine claims of Lokoč, Nguyen, Vomlelová and Ngo, computed from a cube.

A claim is a family of contrasts: differences in score, paired by target, that the claim says are above 0.
It *holds* where all are significant, after Holm's correction; *does not hold* where one is significantly the other
way; and is otherwise *unclear*. It is *not tested* where the cube lacks its cells.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ..data.inputs.checks import one_of
from ..data.tables import wording
from ..stats import compare
from .simulation import SIGMAS, scores_of_one_run
from .strategies import BASIC, STRATEGIES

FIVE = ("Random", "Dominant", "Saturated", "Border", "Center")  # the strategies of the paper's Figure 3
ALIKE = 0.1  # the margin within which claim 7 counts two scores as the same
AS_CLAIMED, OTHER_WAY, UNCLEAR = "significant", "significantly the other way", "not significant"
OUTCOMES = {
    wording.LOWER: OTHER_WAY,
    wording.NOT_SIGNIFICANT: UNCLEAR,
    wording.HIGHER: AS_CLAIMED,
}  # worst first

Contrasts = dict[str, np.ndarray]


class MissingCell(Exception):
    """The cube lacks a cell that a claim needs."""


class Scores(NamedTuple):
    """``s(strategy, sigma, n_circles)`` gives each target's score in that cell, under the judged ranker."""

    by_target: xr.DataArray
    ranker: str

    def __call__(self, strategy: str, sigma: float, n_circles: int, ranker: str | None = None) -> np.ndarray:
        cell = {"ranker": ranker or self.ranker, "strategy": strategy, "sigma": sigma, "n_circles": n_circles}
        for dim, label in cell.items():
            if label not in self.by_target.indexes[dim]:
                raise MissingCell(f"The cube has no cell with {wording.title(dim)} = {wording.label(label)}.")
        return self.by_target.sel(cell).values


def _error_lowers(s: Scores) -> Contrasts:
    return {
        f"{a}'s drop from σ = {lo:g} to {hi:g}": s(a, lo, 1) - s(a, hi, 1)
        for a in BASIC
        for lo, hi in pairwise(SIGMAS)
    }


def _center_at_low_error(s: Scores) -> Contrasts:
    others = [a for a in BASIC if a != "Center"]
    return {
        f"Center − {a} at σ = {sigma}": s("Center", sigma, 1) - s(a, sigma, 1)
        for sigma in (1, 2, 4)
        for a in others
    }


def _robustness(s: Scores) -> Contrasts:
    drop = {a: s(a, 1, 1) - s(a, 16, 1) for a in BASIC}
    drops = {
        f"{a}'s drop from σ = 1 to 16 minus CenSat's": drop[a] - drop["CenSat"]
        for a in BASIC
        if a != "CenSat"
    }
    return drops | {
        f"Saturated − Random at σ = {x}": s("Saturated", x, 1) - s("Random", x, 1) for x in (8, 16)
    }


def _beats_minmax(s: Scores) -> Contrasts:
    strategies = s.by_target.strategy.values
    return {f"{s.ranker} − minmax for {a}": s(a, 8, 2) - s(a, 8, 2, "minmax") for a in strategies}


def _center_with_two(s: Scores) -> Contrasts:
    best = {f"Center − {a}": s("Center", 8, 2) - s(a, 8, 2) for a in STRATEGIES if a != "Center"}
    return best | {"Random − Dominant": s("Random", 8, 2) - s("Dominant", 8, 2)}


def _two_like_one(s: Scores) -> Contrasts:
    differences = pd.DataFrame([s(a, 8, 2) - s(a, 4, 1) for a in BASIC])
    return {"two circles at σ = 8 minus one at σ = 4": differences.mean().to_numpy()}


def _circles_help(s: Scores) -> Contrasts:
    gain = {(a, x, k): s(a, x, k + 1) - s(a, x, k) for a in FIVE for x in (8, 16) for k in (1, 2, 3)}
    each = {f"{a}'s gain from circle {k + 1} at σ = {x}": values for (a, x, k), values in gain.items()}
    return each | {
        f"{a}'s gain from the second circle at σ = 8 minus that at 16": gain[a, 8, 1] - gain[a, 16, 1]
        for a in FIVE
    }


def _saturated_fades(s: Scores) -> Contrasts:
    found = {}
    for x in (8, 16):
        lead = [s("Saturated", x, k) - s("Random", x, k) for k in (1, 4)]
        found[f"Saturated's loss against Random from one circle to four at σ = {x}"] = lead[0] - lead[1]
        found |= {
            f"{a} − Saturated with four circles at σ = {x}": s(a, x, 4) - s("Saturated", x, 4)
            for a in ("Random", "Center")
        }
    return found


class Claim(NamedTuple):
    statement: str
    contrasts: Callable[[Scores], Contrasts] | None  # None for the claim that is true by construction
    is_equivalence: bool = False


CLAIMS = {
    1: Claim("Error lowers the score", _error_lowers),
    2: Claim("With one circle {ranker} and minmax agree", None),
    3: Claim("Center is best at low error", _center_at_low_error),
    4: Claim("CenSat is the most robust, and Saturated is promising at high error", _robustness),
    5: Claim("{ranker} beats minmax{reading}", _beats_minmax),
    6: Claim("With two circles Center is best and Dominant is poor", _center_with_two),
    7: Claim("Two circles at σ = 8 are like one at σ = 4", _two_like_one, is_equivalence=True),
    8: Claim("Each circle helps, the second more at σ = 8 than at 16", _circles_help),
    9: Claim("With more circles Saturated fades, and Random and Center do well", _saturated_fades),
}


class Judgement(NamedTuple):
    verdicts: pd.DataFrame  # by claim: statement, verdict, evidence
    contrasts: pd.DataFrame  # by claim and contrast: the columns of `compare`, and the outcome


def judge_claims(cube: xr.Dataset, *, ranker: str | None = None) -> Judgement:
    """Test the paper's claims on a cube from `simulate`, with one of its rankers in the place of ``idf``."""
    by_target = scores_of_one_run(cube)
    rankers = by_target.ranker.values.tolist()
    scores = Scores(by_target, "idf" if ranker is None else one_of("ranker", ranker, rankers))
    verdicts, tables = {}, {}
    for number, claim in CLAIMS.items():
        try:
            if scores.ranker == "minmax" and "minmax" in claim.statement:
                verdict, evidence = "not tested", "It compares another ranker with minmax."
            elif claim.contrasts is None:
                verdict, evidence = _rankers_agree(scores, int(cube.top_k))
            else:
                tables[number] = _tested(claim.contrasts(scores), cube, claim.is_equivalence)
                verdict, evidence = _verdict(tables[number]), _evidence(tables[number])
        except MissingCell as reason:
            verdict, evidence = "not tested", str(reason)
        reading = ", in our reading of its formula" if scores.ranker == "idf" else ""
        statement = claim.statement.format(ranker=scores.ranker, reading=reading)
        verdicts[number] = {"statement": statement, "verdict": verdict, "evidence": evidence}
    return Judgement(
        pd.DataFrame.from_dict(verdicts, orient="index").rename_axis("claim"),
        pd.concat(tables, names=["claim"]) if tables else pd.DataFrame(),
    )


def _tested(contrasts: Contrasts, cube: xr.Dataset, is_equivalence: bool) -> pd.DataFrame:
    targets = {name: each.variable for name, each in cube.coords.items() if each.dims == ("target",)}
    coords = {"contrast": list(contrasts)} | targets
    table = compare(xr.DataArray(list(contrasts.values()), coords, ("contrast", "target")))
    if not is_equivalence:
        return table.assign(outcome=[OUTCOMES[wording.verdict(row)] for row in table.itertuples()])
    inside = (table.low > -ALIKE) & (table.high < ALIKE)
    outside = (table.low > ALIKE) | (table.high < -ALIKE)
    return table.assign(outcome=np.select([inside, outside], [AS_CLAIMED, OTHER_WAY], UNCLEAR))


def _verdict(tested: pd.DataFrame) -> str:
    if (tested.outcome == OTHER_WAY).any():
        return "does not hold"
    return "holds" if (tested.outcome == AS_CLAIMED).all() else "unclear"


def _evidence(tested: pd.DataFrame) -> str:
    """The counts, and the contrast that is worst for the claim."""
    severity = tested.outcome.map(list(OUTCOMES.values()).index)
    worst = tested.assign(severity=severity).sort_values(["severity", "difference"]).iloc[0]
    example = f"{worst.name} is {wording.interval(worst)}."
    if len(tested) == 1:
        return f"The difference for {example}"
    agree, oppose = (tested.outcome == AS_CLAIMED).sum(), (tested.outcome == OTHER_WAY).sum()
    return (
        f"Of {len(tested)} contrasts, {agree} are significant, and {oppose} the other way. Weakest: {example}"
    )


def _rankers_agree(s: Scores, top_k: int) -> tuple[str, str]:
    """Both rankers fall with the one distance, so only rounding at a near-tie can part them."""
    cells = [(a, sigma) for a in s.by_target.strategy.values for sigma in s.by_target.sigma.values]
    gaps = np.abs([s(a, sigma, 1) - s(a, sigma, 1, "minmax") for a, sigma in cells])
    places = np.nan_to_num(gaps).max() * top_k
    if places < 1e-9:
        return "holds", "Every target has the same mean position under both."
    sentence = f"A target's mean position differs by at most {places:.2g} places"
    if places <= 1:
        return "holds", f"{sentence}, which rounding at near-ties can explain."
    return "does not hold", f"{sentence}."
