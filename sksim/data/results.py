"""The table that every search returns."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


def best_first(scores: np.ndarray, top_k: int) -> np.ndarray:
    """The positions of the ``top_k`` highest scores above −inf. Equal scores keep their order."""
    sample = scores[
        :: max(len(scores) // (400 * top_k), 1)
    ]  # its k-th best is a bar that the top k all reach
    bar = np.sort(sample)[-top_k] if len(sample) >= top_k else -np.inf
    candidates = np.flatnonzero(scores >= bar if bar > -np.inf else scores > bar)
    return candidates[np.argsort(-scores[candidates], kind="stable")[:top_k]]


def result_table(pictures: Any, scores: np.ndarray, top_k: int) -> "pd.DataFrame":
    """``name`` and ``score`` by rank, for a collection or signatures; keyframes add ``video`` and ``time``."""
    import pandas as pd

    best = best_first(scores, top_k)
    columns = {"name": [pictures.names[i] for i in best], "score": scores[best].astype(float)}
    if not np.isnan(np.fmax.reduce(pictures.times)):
        columns |= {"video": [pictures.videos[i] for i in best], "time": pictures.times[best]}
    return pd.DataFrame(columns, index=pd.RangeIndex(1, len(best) + 1, name="rank"))
