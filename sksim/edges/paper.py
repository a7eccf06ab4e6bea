"""What Khaing, Zaw and Aye (2018) and later papers print, to set beside our own measurements."""

import pandas as pd

from ..data.benchmark import Benchmark
from ..data.labels import class_key

BLOCKS = (4, 6, 8, 9, 10, 12, 14, 16, 17, 20, 21)
BINS = (4, 5, 6, 8, 12, 16)  # the paper says "various", and that 8 is best

HEADLINE = 0.4848
TABLE_1 = {9: 0.48, 12: 0.44, 14: 0.45, 17: 0.38, 21: 0.36}  # "MAP" by blocks

# Its "MAP" for each Flickr15K class, as its text lists Figure 3. It does not mention the other five classes.
FIGURE_3 = {
    str(label): value
    for value, labels in {
        1.0: (1, 3, 12, 20),
        0.8: (5, 6, 8, 14, 15, 16, 21, 23),
        0.6: (2, 4, 24),
        0.4: (10, 17, 18, 19, 27, 29),
        0.2: (9, 11, 22, 25, 28, 31, 33),
    }.items()
    for label in labels
}
CLASSES, SKETCHES = 33, 330

# Flickr15K only numbers its classes. These names are model-labelled, from the folders that their photos lie in.
CLASS_NAMES = {
    1: "round thing", 2: "twin-towered church", 3: "pyramid", 4: "starfish", 5: "temple front", 6: "bicycle",
    7: "sail", 8: "Eiffel Tower", 9: "airplane", 10: "Cologne Cathedral", 11: "Tower of Pisa", 12: "flower",
    13: "Big Ben", 14: "horse", 15: "triumphal arch", 16: "Tower Bridge", 17: "Taj Mahal", 18: "covered bridge",
    19: "duck or swan", 20: "heart", 21: "Temple of Heaven", 22: "television tower", 23: "butterfly",
    24: "Colosseum", 25: "sunset", 26: "bird", 27: "Roman ruin", 28: "mountain", 29: "tree", 30: "steel bridge",
    31: "Sydney Opera House", 32: "Japanese pagoda", 33: "Chinese pagoda",
}  # fmt: skip

TABLE_2 = {
    "EOH (its measure is in doubt)": HEADLINE,
    "PH-HOG": 0.200,
    "Siamese CNN": 0.1954,
    "Perceptual Edge": 0.1513,
    "GF-HOG": 0.1222,
    "HOG": 0.1093,
    "SSIM": 0.0957,
    "SIFT": 0.0911,
    "Shape Context": 0.0814,
    "Structure Tensor": 0.0798,
}

# As tabulated by Radenović, Tolias and Chum, "Deep Shape Matching", ECCV 2018.
LATER = {
    "LKS": 0.245,
    "AFM": 0.304,
    "AFM with query expansion": 0.579,
    "EdgeMAC": 0.461,
    "EdgeMAC with diffusion": 0.689,
}


def is_flickr15k(bench: Benchmark) -> bool:
    """Whether the photos have Flickr15K's classes, by number or by name, so that the paper's figures apply."""
    return len(bench.members) == CLASSES and set(_numbers(bench).values()) == set(CLASS_NAMES)


def figure_3(bench: Benchmark) -> pd.Series:
    """`FIGURE_3` under the labels that this copy of Flickr15K has."""
    return pd.Series({label: FIGURE_3.get(str(number)) for label, number in _numbers(bench).items()}).dropna()


def _numbers(bench: Benchmark) -> dict[str, int | None]:
    known = {class_key(label): number for number, name in CLASS_NAMES.items() for label in (number, name)}
    return {label: known.get(class_key(label)) for label in bench.members}


def caveat(bench: Benchmark) -> str:
    """How far figures on this benchmark can be compared with those published for Flickr15K."""
    if not is_flickr15k(bench):
        return "These data are not Flickr15K, so the published figures cannot be compared with ours."
    if len(bench.queries) != SKETCHES:
        return (
            f"These {len(bench.queries):,} sketches are not the benchmark's {SKETCHES}, "
            "so a comparison with published figures is a guide and no proof."
        )
    return "Published figures are for the full-size photos, and each paper has its own evaluation code."


def published(ours: dict[str, float]) -> pd.DataFrame:
    """Our MAP by method, above what others report on the full Flickr15K."""
    sources = {
        "measured here, on these data": ours,
        "the paper's Table 2": TABLE_2,
        "Radenović, Tolias and Chum (2018)": LATER,
    }
    figures = pd.concat({source: pd.Series(table) for source, table in sources.items()})
    return figures.rename_axis(["source", "method"]).to_frame("MAP as reported")
