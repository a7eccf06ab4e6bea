"""Simulated people who sketch several moments of a video."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import xarray as xr

from ..data.errors import InputError, positive, whole_number
from ..data.jobs import run_jobs
from ..data.store import provenance
from ..stats import mean_interval
from ._engine.positions import standing_in
from .grid import THETA
from .measures import chance_score, chosen_top_k, measure, position_cap
from .rankers import RankerLike, as_ranker
from .search import retrieve
from .sequences import WINDOW, Timeline
from .signatures import Signatures
from .sketching import ErrorModel, choose_targets, gaussian, simulated_sketches
from .strategies import Strategy

LAYOUTS = ("in order", "all in the first")


def simulate_sequences(
    signatures: Signatures,
    *,
    n_sketches: Sequence[int] = (1, 2, 3),
    n_circles: int = 2,
    sigmas: Sequence[float] = (8, 16),
    window: float = WINDOW,
    target_videos: str = "*",
    n_targets: int = 200,
    n_variations: int = 4,
    strategy: str | Strategy = "Random",
    ranker: RankerLike = "idf",
    error: ErrorModel = gaussian,
    top_k: int | None = None,
    theta: float = THETA,
    seed: int = 0,
) -> xr.Dataset:
    """Score where the search puts a keyframe, for sketches of it and of random keyframes that follow it.

    Parameters
    ----------
    n_sketches, n_circles
        The lengths of the queries, and the circles in each sketch.
    window
        As in `search_sequence`. The simulated person keeps to it.
    target_videos
        Targets come from the videos whose names fit this pattern, such as ``"clips/*"``.
    sigmas, n_targets, n_variations, strategy, ranker, error, top_k, theta, seed
        As in `simulate`.

    Returns
    -------
    ``score`` over (layout, sigma, n_sketches), with a 95% interval over videos in ``score_low`` and
    ``score_high``, and ``target_score``. The layout "all in the first" is the control: as many circles, all in
    one sketch of the target.
    """
    lengths = sorted({whole_number("n_sketches", n) for n in n_sketches})
    errors = list(dict.fromkeys(positive("sigma", sigma) for sigma in sigmas))
    if not (lengths and errors):
        raise InputError("n_sketches and sigmas each need at least one value.")
    k, variations = whole_number("n_circles", n_circles), whole_number("n_variations", n_variations)
    top_k = chosen_top_k(top_k, len(signatures))
    timeline, chosen, theta = (
        Timeline(signatures, window),
        as_ranker(ranker),
        positive("theta", theta, infinite=True),
    )
    room = timeline.chained([np.ones(len(signatures))] * lengths[-1])  # the longest chain from each keyframe
    fits = [bool(video) and fnmatchcase(video, target_videos) for video in signatures.videos]
    possible = np.flatnonzero((room >= lengths[-1]) & fits)
    if not len(possible):
        raise InputError(
            f"No video named like {target_videos!r} has {lengths[-1]} keyframes in a row, {window:g} s apart or less."
        )
    targets = possible[choose_targets(len(possible), whole_number("n_targets", n_targets), seed)].tolist()

    def scores_of(_: None, target: int) -> np.ndarray:
        frames, rng = [target], np.random.default_rng([seed, 5, target])
        for left in range(lengths[-1] - 1, 0, -1):
            followers = timeline.followers(frames[-1])
            frames.append(int(rng.choice(followers[room[followers] >= left])))
        found = np.full((len(LAYOUTS), len(errors), len(lengths), variations), np.nan)
        for s, sigma in enumerate(errors):
            how: dict[str, Any] = {"strategy": strategy, "error": error, "sigma": sigma, "seed": seed}
            drawn = [
                simulated_sketches(
                    signatures, frame, n_circles=k * lengths[-1], n_variations=variations, **how
                )
                for frame in frames
            ]
            for v in range(variations if all(sketch.size for sketch in drawn) else 0):
                each = [retrieve(signatures, sketch[v, :k], chosen, sigma, theta) for sketch in drawn]
                for i, n in enumerate(lengths):
                    one = retrieve(signatures, drawn[0][v, : k * n], chosen, sigma, theta)
                    places = [
                        standing_in(x, target, position_cap(top_k))
                        for x in (timeline.combined(each[:n]), one)
                    ]
                    better, tied = np.transpose(places)
                    found[:, s, i, v] = measure(better, tied, top_k)[0]
        return found.mean(axis=-1)

    records = dict(run_jobs(scores_of, None, targets, label="Simulating"))
    scores, videos = np.stack([records[t] for t in targets], axis=-1), [signatures.videos[t] for t in targets]
    dims, means = ("layout", "sigma", "n_sketches"), mean_interval(scores, groups=videos, seed=seed)
    made: dict[str, Any] = {
        "n_images": len(signatures),
        "n_circles": k,
        "window": window,
        "n_variations": variations,
    }
    made |= {"target_videos": target_videos, "ranker": chosen.name, "theta": theta, "seed": seed}
    made |= {
        "strategy": getattr(strategy, "__name__", strategy),
        "error": getattr(error, "__name__", repr(error)),
    }
    return xr.Dataset(
        {f"score{end}": (dims, values) for end, values in zip(("", "_low", "_high"), means, strict=True)}
        | {"target_score": ((*dims, "target"), scores)},
        {"layout": list(LAYOUTS), "sigma": errors, "n_sketches": lengths, "target": targets}
        | {"target_source": ("target", videos)},
        provenance("sequences", made, signatures.fingerprint)
        | {"top_k": top_k, "chance": chance_score(len(signatures), top_k), "ceiling": (top_k - 1) / top_k},
    )
