"""The paper's user study: its rounds, the test of whether the guide helped, and that test's power."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import ndtr

from ...data.game_events import PRACTICE_TARGET, SHOWN, read_events
from ...data.inputs.checks import InputError, whole_number
from ...data.jobs import run_jobs
from ...data.storage.declarations import SHARE, unit_coords
from ...data.tables import wording
from ...stats import compare
from ..measures import chosen_top_k, measure, standing
from ..rankers import THETA
from ..search import DEFAULT_RANKER, SIGMA, checked_ranking, retrieve
from ..signatures import Signatures
from ..sketching import choose_targets, simulated_sketches
from .errors import PEOPLE
from .log import open_log
from .replay import replay

GROUPS = ("informed", "uninformed")


def study_rounds(path: str | Path, signatures: Signatures, *, top_k: int | None = None) -> pd.DataFrame:
    """A row for each round of a game's log, with its ``player``, ``group``, ``target``, ``score`` and ``points``.

    A round that was skipped or left unfinished has no points and scores 0, so that nobody gains by dropping the
    hard targets. Practice rounds are left out.
    """
    log, events = open_log(path, signatures), read_events(Path(path).expanduser())
    scores = replay(log, signatures, top_k=top_k).score.values
    rows = {
        sketch.name: (sketch.player, sketch.group.lower(), target, score, sketch.seconds, sketch.circles)
        for sketch, target, score in zip(log.sketches, log.targets, scores, strict=True)
    }
    left_out = {event.target for event in events if event.event == PRACTICE_TARGET}
    units = {sketch.target: target for sketch, target in zip(log.sketches, log.targets, strict=True)}
    for event in events:
        if event.event == SHOWN and event.target in signatures.positions and event.target not in left_out:
            target = units.get(event.target, event.target)
            rows.setdefault(event.sketch, (event.player, event.group, target, 0.0, np.nan, np.empty((0, 5))))
    columns = ["player", "group", "target", "score", "seconds", "points"]
    return pd.DataFrame(list(rows.values()), pd.Index(rows, name="sketch"), columns)


def as_record(rounds: pd.DataFrame, column: str = "score") -> xr.DataArray:
    """One column of `study_rounds` for `summarize` and `compare`, with players and targets as what belongs together."""
    groups = {name: rounds[name].to_numpy(object) for name in ("player", "target")}
    coords = unit_coords("sketch", rounds.index.to_numpy(), "0", groups) | {
        "group": ("sketch", rounds.group.to_numpy(object))
    }
    return xr.DataArray(
        rounds[column].to_numpy(float), coords, "sketch", attrs=SHARE if column == "score" else {}
    )


def guide_effect(rounds: pd.DataFrame, column: str = "score") -> pd.Series:
    """The informed less the uninformed, as a row of `compare`."""
    return compare(as_record(rounds, column), along="group", pairs=[GROUPS]).iloc[0]


def simulated_scores(
    signatures: Signatures,
    strategy: str,
    n_circles: int,
    *,
    n_targets: int = 200,
    n_variations: int = 20,
    top_k: int | None = None,
    seed: int = 0,
) -> np.ndarray:
    """(targets, variations): the score of each single sketch, by simulated people who err as real ones do."""
    ranking, cutoff = checked_ranking(DEFAULT_RANKER, SIGMA, THETA), chosen_top_k(top_k, len(signatures))
    person = {"strategy": strategy, "n_circles": n_circles, "error": PEOPLE, "sigma": PEOPLE.sigma}

    def score(target: int, variation: int) -> float:
        """Each variation has a seed of its own, as people differ in what they pick too."""
        [sketch] = simulated_sketches(signatures, target, **person, seed=seed * n_variations + variation)  # type: ignore[arg-type]
        return (
            measure(*standing(retrieve(signatures, sketch, *ranking), target), cutoff)[0]
            if len(sketch)
            else 0
        )

    def scores(variations: range, target: int) -> list[float]:
        return [score(target, variation) for variation in variations]

    targets = choose_targets(len(signatures), n_targets, seed).tolist()
    rows = dict(run_jobs(scores, range(n_variations), targets, label="Simulating"))
    return np.array([rows[target] for target in targets])


def study_power(
    following: np.ndarray,
    unguided: np.ndarray,
    *,
    players: int,
    rounds: int,
    follows: float = 1.0,
    correlation: float = 0.0,
    trials: int = 200,
    seed: int = 0,
) -> float:
    """The share of simulated studies in which `guide_effect` is significantly above 0.

    Parameters
    ----------
    following, unguided
        The `simulated_scores` of the same targets, with and without the guide.
    players, rounds
        In all, and for each.
    follows
        The share of the informed who follow the guide.
    correlation
        How much people differ: the correlation between two rounds of one player, beyond what their targets explain.
    """
    if not (0 <= follows <= 1 and 0 <= correlation < 1):
        raise InputError(f"follows and correlation must lie from 0 to 1, not at {follows} and {correlation}.")
    if whole_number("rounds", rounds, least=2) > len(unguided):
        raise InputError(f"{rounds} rounds need more than the {len(unguided)} targets that were simulated.")
    pools, rng = np.sort([unguided, following], axis=2), np.random.default_rng(seed)
    player, turn = np.indices((whole_number("players", players, least=4), rounds)).reshape(2, -1)
    design = pd.DataFrame({"player": player, "target": turn, "group": np.array(GROUPS)[player % 2]})
    found = 0
    for _ in range(trials):
        targets = rng.choice(len(unguided), rounds, replace=False)
        is_following = (np.arange(players) % 2 == 0) & (rng.random(players) < follows)
        skill = np.sqrt(correlation) * rng.standard_normal(players)
        luck = np.sqrt(1 - correlation) * rng.standard_normal(len(player))
        place = (ndtr(skill[player] + luck) * pools.shape[2]).astype(int)  # among the target's sorted scores
        effect = guide_effect(
            design.assign(score=pools[is_following[player].astype(int), targets[turn], place])
        )
        found += wording.verdict(effect) == wording.HIGHER
    return found / trials
