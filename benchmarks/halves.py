"""Which sketches of each public set may choose a constant of `best` or `deep`, and which only report.

A sketch goes with its unit: its class where the set has classes, and else the photo that it was drawn from.
Both halves search all of a set's photos.
"""

import hashlib

from sksim.edges.paper import CLASS_NAMES

_FLICKR15K = (1, 4, 7, 9, 14, 23, 28)  # a copy may have the classes' numbers or their names

# These classes have chosen constants from the start, so they are all in the tuning half.
TUNED_FIRST = {
    "flickr15k": {*map(str, _FLICKR15K), *(CLASS_NAMES[number] for number in _FLICKR15K)},
    "sketchy60": {
        "alarm_clock", "apple", "banana", "bell", "candle", "chair", "cup", "eyeglasses", "fish",
        "giraffe", "guitar", "hammer", "hourglass", "motorcycle", "pear", "pineapple", "scissors", "shoe",
        "teapot", "umbrella",
    },
}  # fmt: skip


def tuning_half(name: str, units: list[str]) -> set[str]:
    """The half of a set's classes, or of its photos' file stems, on which constants are chosen."""
    first = TUNED_FIRST.get(name, set()) & set(units)
    others = sorted(set(units) - first, key=lambda unit: hashlib.sha256(unit.encode()).digest())
    return first | set(others[: len(set(units)) // 2 - len(first)])
