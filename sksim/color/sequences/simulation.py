"""Simulated people who sketch several moments of a video."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np
import xarray as xr

from ...data.collection import Collection
from ...data.inputs.checks import InputError, positive, several, whole_number
from ...data.jobs import run_jobs
from ..measures import N_MEASURES, chosen_top_k, measure, standing
from ..rankers import THETA, RankerLike, as_ranker
from ..search import retrieve
from ..signatures import Signatures, checked_signatures
from ..simulation import build_cube
from ..sketching import (
    ErrorModel,
    Person,
    Stream,
    check_pixels,
    choose_targets,
    gaussian,
    generator,
    named_error,
)
from ..strategies import Strategy, named_strategy
from .search import WINDOW, Timeline

LAYOUTS = ("in order", "all in the first")
_LAST = np.finfo(np.float32).min  # the score of a keyframe that no circle matches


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
    error: str | ErrorModel = gaussian,
    pixels: Collection | None = None,
    top_k: int | None = None,
    theta: float = THETA,
    seed: int = 0,
) -> xr.Dataset:
    """Score where the search puts a keyframe, for sketches of it and of random keyframes that follow it.

    The target competes only with the keyframes that can begin the longest query. Any later sketch, however wrong,
    would lift it above photos and the last frames of videos, which nothing follows. For the same reason, keyframes
    that no circle matches share the last places instead of being left out.

    Parameters
    ----------
    n_sketches, n_circles
        The lengths of the queries, and the circles in each sketch.
    window
        As in `search_sequence`. The simulated person keeps to it.
    target_videos
        Targets come from the videos whose names fit this pattern, such as ``"clips/*"``.
    sigmas, n_targets, n_variations, strategy, ranker, error, pixels, top_k, theta, seed
        As in `simulate`, with N being the number of keyframes that compete.

    Returns
    -------
    A cube like `simulate`'s, over (layout, sigma, n_sketches). The layout "all in the first" is the control: as
    many circles, all in one sketch of the target.
    """
    checked_signatures(signatures)
    if pixels is not None:
        check_pixels(signatures, pixels)
    seed = whole_number("seed", seed, least=0)
    lengths = sorted({whole_number("n_sketches", n) for n in several(n_sketches)})
    errors = list(dict.fromkeys(positive("sigma", sigma) for sigma in several(sigmas)))
    if not (lengths and errors):
        raise InputError("n_sketches and sigmas each need at least one value.")
    k, variations = whole_number("n_circles", n_circles), whole_number("n_variations", n_variations)
    (strategy_name, strategy), (error_name, error) = named_strategy(strategy), named_error(error)
    person, chosen = Person(strategy, error, pixels), as_ranker(ranker)
    timeline, theta = Timeline(signatures, window), positive("theta", theta, infinite=True)

    longest = lengths[-1]
    room = timeline.chained([np.ones(len(signatures))] * longest)  # the longest run from each image
    competes = (room >= longest) & [bool(video) for video in signatures.videos]
    possible = np.flatnonzero(competes & [fnmatchcase(video, target_videos) for video in signatures.videos])
    if not len(possible):
        raise InputError(
            f"No video named like {target_videos!r} has {longest} keyframes in a row, {window:g} s apart or less."
        )
    targets = possible[choose_targets(len(possible), whole_number("n_targets", n_targets), seed)]
    cutoff = chosen_top_k(top_k, int(competes.sum()))

    def measures_of(sketches: list[np.ndarray], target: int, sigma: float) -> np.ndarray:
        """The measures of one variation, over (layout, n_sketches, measure)."""
        each = [retrieve(signatures, sketch[:k], chosen, sigma, theta) for sketch in sketches]
        in_order = [timeline.combined(each[:n]) for n in lengths]
        in_one = [retrieve(signatures, sketches[0][: k * n], chosen, sigma, theta) for n in lengths]
        ranked = [np.where(competes, np.maximum(scores, _LAST), -np.inf) for scores in in_order + in_one]
        places = [standing(scores, target) for scores in ranked]
        better, tied = np.transpose(places)
        return measure(better, tied, cutoff).T.reshape(len(LAYOUTS), len(lengths), N_MEASURES)

    def record_of(_: None, target: int) -> np.ndarray:
        frames, rng = [target], generator(seed, Stream.SEQUENCES, target)
        for needed in range(longest - 1, 0, -1):
            followers = timeline.followers(frames[-1])
            frames.append(int(rng.choice(followers[room[followers] >= needed])))
        record = np.full((len(LAYOUTS), len(errors), len(lengths), N_MEASURES), np.nan)
        for place, sigma in enumerate(errors):
            drawn = [
                person.sketches(signatures, f, sigma=sigma, n_variations=variations, seed=seed)
                for f in frames
            ]
            if all(sketches.size for sketches in drawn):
                by_variation = [measures_of(list(one), target, sigma) for one in zip(*drawn, strict=True)]
                record[:, place] = np.mean(by_variation, axis=0)
        return record

    records = dict(run_jobs(record_of, None, targets.tolist(), label="Simulating"))
    parameters = {
        "n_images": int(competes.sum()),
        "n_circles": k,
        "window": window,
        "n_variations": variations,
        "target_videos": target_videos,
        "strategy": strategy_name,
        "ranker": chosen.name,
        "error": error_name,
        "drawn_from": "tuples" if pixels is None else "pixels",
        "top_k": cutoff,
        "theta": theta,
        "seed": seed,
    }
    grid: dict[str, list] = {"layout": list(LAYOUTS), "sigma": errors, "n_sketches": lengths}
    measures = np.stack([records[target] for target in targets.tolist()], axis=-2)
    return build_cube(
        "sequences", measures, grid, signatures, signatures.target_coords(targets, pixels), parameters
    )
