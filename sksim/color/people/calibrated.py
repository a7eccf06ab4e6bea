"""The ranker for real people, and the constants that it is made from."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from ...data.inputs.checks import InputError, positive
from ...data.storage.store import replacing
from ..rankers import ONE, TINY, Correction, Matches, Ranker, built_in


@built_in("limit")
def linear(distance: float, circle: Matches) -> float:
    """1 − δ / θ."""
    return ONE - distance / max(circle.limit, TINY)  # type: ignore


@dataclass(frozen=True)
class Calibration:
    """The constants of a ranker for real people: `linear`, in a corrected and scaled space.

    `sksim calibrate` fits them.

    Parameters
    ----------
    position, lightness, chroma
        Factors on x and y, on L*, and on a* and b*. They are sized so that θ = 40 is the fitted range.
    lighter, gain
        People draw L* higher by ``lighter``, and a* and b* ``gain`` times as large. Both are undone.
    """

    position: float
    lightness: float
    chroma: float
    lighter: float
    gain: float

    def ranker(self, name: str = "calibrated") -> Ranker:
        """The ranker with these constants."""
        scale = (self.position, self.position, self.lightness, self.chroma, self.chroma)
        return Ranker(linear, name, scale, Correction(self.lighter, self.gain))

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2)

    def save(self, path: str | Path) -> None:
        """Write the constants as JSON. The file's path then serves as a ranker."""
        with replacing(path) as temporary:
            temporary.write_text(self.to_json() + "\n")

    @classmethod
    def load(cls, path: str | Path) -> "Calibration":
        """Read what `save` wrote."""
        try:
            found = cls(**json.loads(Path(path).expanduser().read_bytes()))
            positive("gain", found.gain)
            positive("100 + lighter", 100 + found.lighter)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{path} does not hold constants from `sksim calibrate`: {error}") from None
        return found


# `make constants` fits these.
CALIBRATION: Calibration = Calibration.load(Path(__file__).with_name("calibrated.json"))
CALIBRATED = CALIBRATION.ranker()
