"""Simulated sessions for many targets, under each policy."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from ...color.people.errors import PEOPLE, HumanError
from ...color.people.log import Log, log_on
from ...color.rankers import Ranker, RankerLike, as_ranker
from ...color.search import DEFAULT_RANKER
from ...color.signatures import Signatures
from ...color.sketching import Person, Stream, check_pixels, choose_targets, generator
from ...color.space import Circle, to_circles
from ...data.collection import Collection
from ...data.inputs.arrays import numbers_of
from ...data.inputs.checks import InputError, labelled, positive, whole_number
from ...data.inputs.own_code import named
from ...data.jobs import run_jobs
from ...data.storage.cache import digest
from ...data.storage.declarations import PLACE, SHARE
from ...data.storage.store import provenance
from ..search import Searcher
from .likeness import likeness_vectors, moment_of
from .person import recall
from .policies import POLICIES
from .session import Session, System, play


def simulate_sessions(
    photos: Collection,
    *,
    policies: Iterable[str | Callable] | Mapping[str, str | Callable] = tuple(POLICIES),
    ranker: RankerLike | None = None,
    system: System | str | None = None,
    rounds: int = 10,
    screen: int = 12,
    n_targets: int = 200,
    n_circles: int = 2,
    sketches: str | Path | Log | None = None,
    error: HumanError = PEOPLE,
    likeness: str | ArrayLike = "pixels_and_edges",
    noise: float = 1.0,
    signatures: Signatures | None = None,
    embeddings: ArrayLike | None = None,
    seed: int = 0,
    client: Any = None,
) -> xr.Dataset:
    """Let a simulated person look for photos with `search`, and record on which screen each is shown.

    The person starts with a few circles, and never sees a photo twice. Every policy meets the same person: the
    same first sketch, further circles and judgements of likeness. A keyframe is found once its moment is shown:
    the keyframe itself, or one in the unbroken run around it that looks the same.

    Parameters
    ----------
    policies
        What the person does after a screen without the target: "page" (nothing), "add_circle", "marked_circle"
        (adds one where the search marks a place), "pick_similar" (names the closest photo) or "add_and_pick".
        Your own is a function of the session (see the manual), or ``file.py:name``.
    ranker
        For the built-in search, as in `search`.
    system
        Your own search in its place: ``system(circles, feedback, top_k)`` gives the names to show. The arguments
        are as in `search`. Several sessions call it at once, in threads.
    rounds, screen
        The most screens in a session, and the photos on each.
    n_targets, n_circles
        How many random photos are looked for, and the circles in the first sketch.
    sketches
        A log of real sketches, as in `replay`, to start from instead. A video counts by any of its keyframes,
        and the person then goes on from a random one.
    error
        How the person errs in drawing the photo's pixels. The default was fitted to real people.
    likeness
        What the person judges the closest photo by: "pixels" (a 16 × 12 thumbnail), "edges" (HOG),
        "pixels_and_edges", or your own (photos, length) vectors.
    noise
        The error in that judgement, in standard deviations of the target's cosines with all photos.
    signatures, embeddings
        What the search goes by, as in `Searcher`.
    client
        A Dask client, to simulate on its workers.

    Returns
    -------
    ``found`` over (policy, screen, target), which is 1 from the screen that shows the target, and
    ``first_screen`` over (policy, target), NaN where none does. With ``sketches``, the unit is ``sketch``.

    Examples
    --------
    >>> import sksim
    >>> photos = sksim.open_collection(sksim.demo_folder() / "photos" / "star")
    >>> sessions = simulate_sessions(photos, policies=["page", "add_circle"], rounds=3, n_targets=5)
    >>> dict(sessions.found.sizes)
    {'policy': 2, 'screen': 3, 'target': 5}
    """
    chosen = labelled("policies", policies, partial(_named, "policy", built_in=POLICIES))
    if system is not None and (ranker is not None or embeddings is not None):
        raise InputError(
            "ranker and embeddings are for the built-in search, which a system takes the place of."
        )
    system_name, system = (None, None) if system is None else _named("system", system, {})
    ranker = as_ranker(DEFAULT_RANKER if ranker is None else ranker)
    rounds, screen = whole_number("rounds", rounds), whole_number("screen", screen)
    n_targets, n_circles = whole_number("n_targets", n_targets), whole_number("n_circles", n_circles)
    noise, seed = 0.0 if noise == 0 else positive("noise", noise), whole_number("seed", seed, least=0)
    if not isinstance(error, HumanError):
        raise InputError(f"error must be a HumanError, such as fit_error gives, not {error!r}.")
    if signatures is None and isinstance(sketches, Log):
        signatures = sketches.signatures
    signatures = Searcher(photos, signatures).signatures
    check_pixels(signatures, photos)
    log = None if sketches is None else log_on(signatures, sketches)
    plan = _Plan(
        photos=photos,
        signatures=signatures,
        search=system or _BuiltIn(photos, signatures, ranker, embeddings),
        policies=list(chosen.values()),
        recall=partial(
            recall,
            Person(error=error, photos=photos),
            vectors=likeness_vectors(photos, likeness),
            noise=noise,
        ),
        log=log,
        n_circles=n_circles,
        rounds=rounds,
        screen=screen,
        seed=seed,
    )
    if log is None:
        units = choose_targets(len(photos), n_targets, seed).tolist()
        dim, coords = "target", signatures.target_coords(np.array(units), photos)
    else:
        units = list(range(len(log.sketches)))
        dim, coords = "sketch", log.sketch_coords()
    with threadpool_limits(1, "blas"):  # the jobs use every core already
        outcomes = dict(run_jobs(_first_screens, plan, units, label="Simulating sessions", client=client))
    first = xr.DataArray(
        [outcomes[unit] for unit in units], coords | {"policy": list(chosen)}, (dim, "policy")
    ).T
    screens = xr.DataArray(np.arange(1, rounds + 1), {"screen": np.arange(1, rounds + 1)}, "screen")
    found = (first <= screens).astype(float).transpose("policy", "screen", dim)

    parameters = {
        "n_images": len(photos),
        "screen": screen,
        "n_circles": n_circles if log is None else None,
        "ranker": None if system else ranker.name,
        "system": system_name,
        "error": repr(error),
        "likeness": _stored(likeness),
        "noise": noise,
        "embeddings": _stored(embeddings),
        "seed": seed,
    }
    attrs = provenance("sessions", parameters, signatures.fingerprint)
    return xr.Dataset(
        {
            "found": found.assign_attrs(SHARE),
            "first_screen": first.where(first <= rounds).assign_attrs(PLACE),
        },
        attrs=attrs,
    )


class _Plan(NamedTuple):
    photos: Collection
    signatures: Signatures
    search: System
    policies: list[Callable]
    recall: Callable
    log: Log | None
    n_circles: int
    rounds: int
    screen: int
    seed: int


def _first_screens(plan: _Plan, unit: int) -> list[float]:
    """For one target or logged sketch, the screen on which each policy finds it."""
    rng = generator(plan.seed, Stream.SESSIONS, unit)
    logged = plan.log.sketches[unit] if plan.log else None
    frames = logged.frames if logged else np.array([unit])
    memory = plan.recall(plan.signatures, int(rng.choice(frames)), rng=rng)
    sketch = to_circles(logged.circles if logged else memory.circles[: plan.n_circles])
    sought = {
        plan.photos.names[i] for i in (frames if len(frames) > 1 else moment_of(plan.photos, frames[0]))
    }
    return [
        play(Session(plan.search, plan.signatures, memory, sketch), policy, sought, plan.rounds, plan.screen)
        for policy in plan.policies
    ]


@dataclass
class _BuiltIn:
    """`search` as a system. Each worker builds its own searcher."""

    photos: Collection
    signatures: Signatures
    ranker: Ranker
    embeddings: ArrayLike | None

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.photos, self.signatures, embeddings=self.embeddings)

    def __call__(self, circles: list[Circle], feedback: list, top_k: int) -> Any:
        return self._searcher.search(circles=circles, feedback=feedback, top_k=top_k, ranker=self.ranker)


def _named(kind: str, given: Any, built_in: Mapping) -> tuple[str, Callable]:
    return (
        (getattr(given, "__name__", type(given).__name__), given)
        if callable(given)
        else named(kind, given, built_in)
    )


def _stored(given: str | ArrayLike | None) -> str | None:
    """A name as it is, and vectors as their hash."""
    return given if isinstance(given, str | None) else digest(numbers_of(given))
