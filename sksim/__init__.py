"""A reproducible study of image search by colour sketch and by line sketch.

The public names load on first use, so that importing the package is instant.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "InputError": "data.errors",
    "read_image": "data.images",
    "open_collection": "data.collection",
    "demo_folder": "data.demo",
    "save": "data.store",
    "load": "data.store",
    "Signatures": "color.signatures",
    "extract_signatures": "color.extraction",
    "search_color": "color.search",
    "score_images": "color.search",
    "simulate": "color.simulation",
    "simulated_sketches": "color.sketching",
    "judge_claims": "color.claims",
    "drawing_guide": "color.guide",
    "search_sequence": "color.sequences",
    "simulate_sequences": "color.sequence_simulation",
    "open_log": "color.people.log",
    "replay": "color.people.replay",
    "compare_groups": "color.people.replay",
    "HumanError": "color.people.errors",
    "fit_error": "color.people.fitting",
    "calibrate": "color.people.calibration",
    "open_study": "study.inputs",
    "open_benchmark": "data.benchmark",
    "search_edges": "edges.search",
    "evaluate": "edges.evaluation",
    "sweep_eoh": "edges.sweep",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sksim' has no attribute {name!r}")
    return getattr(import_module(f"sksim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
