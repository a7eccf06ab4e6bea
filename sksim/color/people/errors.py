"""An error model with what the paper's lacks: unequal axes, bias, vivid colours, a palette and stray circles."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from skimage import color

from ...data.inputs.checks import InputError, positive
from ..space import HEIGHT, WIDTH, to_points


@dataclass(frozen=True)
class HumanError:
    """How a person draws a tuple. Pass it as ``error=`` to `simulate`, with ``sigmas=[error.sigma]``.

    a* and b* are multiplied by ``gain``, and each axis gets its bias and Gaussian noise. The circle is then
    moved onto the canvas, and to the nearest colour of the palette. At another σ than `sigma`, the noise
    grows or shrinks in proportion.

    Parameters
    ----------
    spread, bias
        The noise's standard deviation and mean on (x, y, L*, a*, b*).
    gain
        How many times as saturated colours are drawn as they are.
    stray
        The share of circles that have nothing to do with the target. They lie anywhere, in any colour of the
        palette, or else of sRGB.
    palette
        The colours on offer, as names or ``#rrggbb``. One that is listed twice is twice as likely in a stray.

    Examples
    --------
    >>> round(HumanError(spread=(30, 30, 10, 10, 10), gain=1.5, stray=0.1).sigma, 1)
    20.5
    """

    spread: tuple[float, ...]
    bias: tuple[float, ...] = (0.0,) * 5
    gain: float = 1.0
    stray: float = 0.0
    palette: tuple[str, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if np.shape(self.spread) != (5,) or np.shape(self.bias) != (5,):
            raise InputError("spread and bias each need a number for each of x, y, L*, a* and b*.")
        if not 0 <= self.stray <= 1:
            raise InputError(f"stray is a share from 0 to 1, not {self.stray!r}.")
        for name, value in [("gain", self.gain), *(("spread", spread) for spread in self.spread)]:
            positive(name, value)
        for name in ("spread", "bias"):
            object.__setattr__(self, name, tuple(getattr(self, name)))

    @cached_property
    def _colours(self) -> np.ndarray | None:
        return to_points([(0, 0, name) for name in self.palette])[:, 2:] if self.palette else None

    @property
    def sigma(self) -> float:
        """The root mean square of the five spreads."""
        return float(np.sqrt(np.mean(np.square(self.spread))))

    def __call__(self, points: np.ndarray, sigma: float, rng: np.random.Generator) -> np.ndarray:
        shape, colours = points.shape[:-1], self._colours
        noise, strays = rng.standard_normal(points.shape), rng.random(shape) < self.stray
        spread = np.multiply(self.spread, sigma / self.sigma)
        drawn = points * (1, 1, 1, self.gain, self.gain) + self.bias + noise * spread
        drawn[..., :2] = np.clip(drawn[..., :2], 0, (WIDTH, HEIGHT))
        drawn[strays, :2] = rng.uniform(0, (WIDTH, HEIGHT), (strays.sum(), 2))
        if colours is None:
            drawn[strays, 2:] = color.rgb2lab(rng.random((strays.sum(), 3)))
        else:
            drawn[..., 2:] = colours[KDTree(colours).query(drawn[..., 2:])[1]]
            drawn[strays, 2:] = rng.choice(colours, strays.sum())
        return drawn


# What `fit_error` gives for the 158 sketches of the VIRET log (SIRET group, Charles University): `make constants`.
PEOPLE = HumanError(**json.loads((Path(__file__).with_suffix(".json")).read_bytes()))
vars(PEOPLE)["__name__"] = "people"  # in results
