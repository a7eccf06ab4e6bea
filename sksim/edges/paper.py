"""What Khaing, Zaw and Aye (2018) and later papers print, to set beside our own measurements."""

from pathlib import Path

import pandas as pd
import yaml

from ..data.benchmark import Benchmark
from ..data.inputs.names import class_key

BLOCKS = (4, 6, 8, 9, 10, 12, 14, 16, 17, 20, 21)
BINS = (4, 5, 6, 8, 12, 16)  # the paper says "various", and that 8 is best

HEADLINE = 0.4848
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

_PUBLISHED = yaml.safe_load(Path(__file__).with_name("published.yaml").read_text("utf-8"))
FIGURE_3 = {number: value for value, classes in _PUBLISHED["figure 3"].items() for number in classes}
TABLE_1 = _PUBLISHED["table 1"]


def class_numbers(bench: Benchmark) -> dict[str, int]:
    """Flickr15K's number for each of the benchmark's labels that is one of its classes, by number or by name."""
    known = {class_key(label): number for number, name in CLASS_NAMES.items() for label in (number, name)}
    return {label: known[class_key(label)] for label in bench.members if class_key(label) in known}


def is_flickr15k(bench: Benchmark) -> bool:
    """Whether the photos have just Flickr15K's classes, so that the published figures apply."""
    return len(bench.members) == len(set(class_numbers(bench).values())) == CLASSES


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


def by_grid(ours: pd.DataFrame) -> pd.DataFrame:
    """`sksim.summarize` of our AP by ``blocks``, above the two columns of the paper's Table 1."""
    eoh, quoted = (pd.DataFrame({"mean": column}) for column in TABLE_1.values())
    sources = {"MAP here": ours, "EOH in the paper": eoh, "PH-HOG, quoted": quoted}
    return pd.concat(sources, names=["series", "blocks"])


def published(ours: dict[str, float]) -> pd.DataFrame:
    """Our MAP by method, above what others report on the full Flickr15K."""
    sources = {"measured here, on these data": ours} | _PUBLISHED["MAP on Flickr15K"]
    figures = pd.concat({source: pd.Series(table) for source, table in sources.items()})
    return figures.rename_axis(["source", "method"]).to_frame("MAP as reported")
