"""The table that every search returns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from .pictures import Pictures, as_html


class Results(pd.DataFrame):
    """A DataFrame that a notebook shows as pictures. What is derived from it is a plain one."""

    _internal_names_set = pd.DataFrame._internal_names_set | {"_source", "_terms"}
    _source: Pictures | None = None  # what was searched; a pickle leaves it behind
    _terms: Mapping[str, np.ndarray] = {}  # what each part of the query added to each picture's score

    _repr_html_ = as_html


def best_first(scores: np.ndarray, top_k: int) -> np.ndarray:
    """The positions of the ``top_k`` highest scores above −inf. Equal scores keep their order."""
    # The k-th best of a sample is a bar that the top k of all reach.
    sample = scores[:: max(len(scores) // (400 * top_k), 1)]
    bar = np.sort(sample)[-top_k] if len(sample) >= top_k else -np.inf
    candidates = np.flatnonzero(scores >= bar if bar > -np.inf else scores > bar)
    return candidates[np.argsort(-scores[candidates], kind="stable")[:top_k]]


def result_table(
    pictures: Pictures, scores: np.ndarray, top_k: int, terms: Mapping[str, np.ndarray] | None = None
) -> pd.DataFrame:
    """``name``, ``score``, ``path`` and ``time`` by rank.

    A photo's time is NaN, and so is one that is only assumed. Where there are keyframes, ``video`` follows.
    """
    best = best_first(scores, top_k)
    names = [pictures.names[i] for i in best]
    columns = {
        "name": names,
        "score": scores[best].astype(float),
        "path": [pictures.path(name) for name in names],
        "time": pictures.moments[best],
    }
    if len(pictures.keyframes.positions):
        columns["video"] = [pictures.videos[i] for i in best]
    table = Results(columns, index=pd.RangeIndex(1, len(best) + 1, name="rank"))
    table._source, table._terms = pictures, terms or {}
    return table
