"""Simulated sessions for many targets, under each policy."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from ...color.people.errors import PEOPLE, HumanError
from ...color.people.log import Log, log_on
from ...color.signatures import Signatures
from ...color.sketching import Person, Stream, check_pixels, choose_targets, generator
from ...color.space import to_circles
from ...data.collection import Collection
from ...data.inputs.checks import InputError, one_of, positive, several, whole_number
from ...data.jobs import run_jobs
from ...data.storage.cache import digest
from ...data.storage.declarations import PLACE, SHARE
from ...data.storage.store import provenance
from ..search import Searcher
from .likeness import likeness_vectors, moment_of
from .person import POLICIES, play, recall


def simulate_sessions(
    photos: Collection,
    *,
    policies: Sequence[str] = tuple(POLICIES),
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
    names = _policy_names(policies)
    rounds, screen = whole_number("rounds", rounds), whole_number("screen", screen)
    n_targets, n_circles = whole_number("n_targets", n_targets), whole_number("n_circles", n_circles)
    noise, seed = 0.0 if noise == 0 else positive("noise", noise), whole_number("seed", seed, least=0)
    if not isinstance(error, HumanError):
        raise InputError(f"error must be a HumanError, such as fit_error gives, not {error!r}.")
    if signatures is None and isinstance(sketches, Log):
        signatures = sketches.signatures
    searcher = Searcher(photos, signatures, embeddings=embeddings)
    signatures = searcher.signatures
    check_pixels(signatures, photos)
    log = None if sketches is None else log_on(signatures, sketches)
    vectors = likeness_vectors(photos, likeness)

    def first_screens(_: None, unit: int) -> list[float]:
        rng = generator(seed, Stream.SESSIONS, unit)
        frames = np.array([unit]) if log is None else log.sketches[unit].frames
        memory = recall(
            Person(error=error, photos=photos), signatures, int(rng.choice(frames)), vectors, noise, rng
        )
        sketch = to_circles(memory.circles[:n_circles] if log is None else log.sketches[unit].circles)
        sought = frames if len(frames) > 1 else moment_of(photos, frames[0])
        return [
            play(searcher, POLICIES[name], memory, sketch, sought, rounds=rounds, screen=screen)
            for name in names
        ]

    if log is None:
        units = choose_targets(len(photos), n_targets, seed).tolist()
        dim, coords = "target", signatures.target_coords(np.array(units), photos)
    else:
        units = list(range(len(log.sketches)))
        dim, coords = "sketch", log.sketch_coords()
    outcomes = dict(run_jobs(first_screens, None, units, label="Simulating sessions"))
    first = xr.DataArray([outcomes[unit] for unit in units], coords | {"policy": names}, (dim, "policy")).T
    screens = xr.DataArray(np.arange(1, rounds + 1), {"screen": np.arange(1, rounds + 1)}, "screen")
    found = (first <= screens).astype(float).transpose("policy", "screen", dim)

    parameters = {
        "n_images": len(photos),
        "screen": screen,
        "n_circles": n_circles if log is None else None,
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


def _policy_names(policies: Sequence[str]) -> list[str]:
    names = [one_of("policy", name, POLICIES) for name in several(policies)]
    if not names:
        raise InputError(f"Give at least one policy. Choose from: {', '.join(POLICIES)}.")
    return list(dict.fromkeys(names))


def _stored(given: str | ArrayLike | None) -> str | None:
    """A name as it is, and vectors as their hash."""
    return given if isinstance(given, str | None) else digest(np.asarray(given))
