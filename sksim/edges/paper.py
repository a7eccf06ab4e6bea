"""What Khaing, Zaw and Aye (2018) and later papers print, to set beside our own measurements."""

import pandas as pd

from ..data.benchmark import Benchmark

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
    """Whether the photos have Flickr15K's numbered classes, so that the paper's figures apply to them."""
    return set(bench.members) == {str(label + 1) for label in range(CLASSES)}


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
