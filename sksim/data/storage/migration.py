"""Giving a result of format 1 the declarations that later ones have, as far as its content allows.

It only adds to it. Every stored value stays as it is.
"""

import json
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import xarray as xr

from .cache import digest
from .declarations import GROUP, PLACE, collection_number, unit_dims, with_ceiling

_SCORES = ("target_score", "pixel_score", "people_score", "wrong_score")


def from_format_1(result: xr.Dataset) -> xr.Dataset:
    if _has(result, "fingerprint", "parameters"):
        collections = _collections(result)
        for dim in unit_dims(result):
            result = result.assign_coords({f"{dim}_collection": collections.where(_sampled(result, dim))})
    if result.attrs.get("kind") == "signatures":
        return _with_moments(result)
    is_replay = result.attrs.get("kind") == "replay"
    if is_replay and "ranker" not in result.coords:
        result = result.assign_coords(ranker=json.loads(result.attrs["parameters"])["ranker"])
    return _with_bounds(_with_videos(result), [*_SCORES, "score"] if is_replay else list(_SCORES))


def _with_moments(signatures: xr.Dataset) -> xr.Dataset:
    """The times of ready keyframes, whose video is their folder, were all assumed."""
    folders = [str(PurePosixPath(name).parent) for name in signatures["names"].values]
    is_ready = np.equal(folders, signatures["videos"].values.astype(str))
    return signatures.assign(moments=signatures["times"].where(~is_ready))


def _collections(result: xr.Dataset) -> xr.Variable:
    """The number of each run's collection, from its fingerprint."""
    fingerprints = _of_each_run(result, "fingerprint")
    parameters = [json.loads(text or "{}") for text in _of_each_run(result, "parameters").values.flat]
    runs = pd.DataFrame(parameters).reindex(columns=["n_images", "signatures"]).fillna(0)
    runs["fingerprint"] = fingerprints.values.ravel()
    # In a colour result it is that of the signatures. Runs that differ only in their extraction share their photos.
    extraction = runs.groupby([runs.n_images, runs.signatures.map(digest)]).fingerprint
    collection = [runs.n_images, extraction.transform(lambda each: pd.factorize(each)[0])]
    first = runs.groupby(collection).fingerprint.transform("first")
    numbers = [collection_number(digest(*run)) for run in zip(first, map(int, runs.n_images), strict=True)]
    return fingerprints.copy(data=np.reshape(numbers, fingerprints.shape))


def _sampled(result: xr.Dataset, dim: str) -> xr.Variable:
    """Whether a run has a unit. In a joined result, that shows only in its having some value."""
    runs = _of_each_run(result, "fingerprint").dims
    sampled = xr.Variable(dim, np.full(result.sizes[dim], not runs))
    for values in result.values():
        if dim in values.dims and values.dtype.kind == "f":
            sampled = sampled | values.variable.notnull().any(set(values.dims) - {dim, *runs})
    return sampled


def _with_videos(result: xr.Dataset) -> xr.Dataset:
    """0.1.0 counted each keyframe as independent, but its name tells its video."""
    names, groups = ("target_name", "target_source") if "target" in result.dims else ("target", "target")
    if not _has(result, names, groups) or result[names].dims != result[groups].dims:
        return result
    videos = pd.Series(result[names].values.ravel(), dtype=str).str.replace(r"#t=[^#]*$", "", regex=True)
    if videos.nunique() >= len(pd.unique(result[groups].values.ravel())):
        return result
    labels = videos.to_numpy(object).reshape(result[names].shape)
    return result.assign_coords(target_video=(result[names].dims, labels, GROUP))


def _with_bounds(result: xr.Dataset, scores: list[str]) -> xr.Dataset:
    for name in scores:
        if _has(result, name, "top_k"):
            top_k = _of_each_run(result, "top_k")
            result = with_ceiling(result, name, (top_k - 1) / top_k)
    if _has(result, "precision", "ap_at_k") and {"k", "convention"} <= set(result.dims):
        # R, a sketch's number of relevant photos, shows in the ratio of two conventions wherever one was found.
        by_all, by_found = (result.ap_at_k.sel(convention=name, drop=True) for name in ("trec_eval", "found"))
        relevant = (result.precision * result.k * by_found / by_all.where(by_all > 0)).round().max("k")
        relevant = relevant.max("system") if "system" in relevant.dims else relevant
        # Where none was found, the least known R gives the highest mAP@k, and the greatest the highest P@k.
        least, most = (relevant.fillna(known) for known in (relevant.min("query"), relevant.max("query")))
        result = with_ceiling(result, "precision", np.minimum(most / result.k, 1).variable)
        reachable = np.minimum(result.k / least, 1).where(result.convention == "trec_eval", 1)
        result = with_ceiling(result, "ap_at_k", reachable.variable)
    places = [name for name in ("position", "first_screen") if name in result]
    return result.assign({name: result[name].assign_attrs(PLACE) for name in places})


def _has(result: xr.Dataset, *names: str) -> bool:
    return set(names) <= {*result.variables, *result.attrs}


def _of_each_run(result: xr.Dataset, name: str) -> xr.Variable:
    """An attribute, which joining made a coordinate."""
    return result[name].variable if name in result.coords else xr.Variable((), result.attrs[name])
