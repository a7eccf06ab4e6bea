from functools import partial

import numpy as np

from sksim.color.extraction import cluster_images
from sksim.data import cache


def test_a_key_follows_the_code_that_a_function_draws_on(monkeypatch):
    function, source = partial(map, partial(cluster_images, seeds=3)), cache._source
    before = cache.code_of(function)
    for edited, matters in {
        "kmeans": True,
        "space": True,
        "claims": False,
    }.items():
        monkeypatch.setattr(
            cache, "_source", lambda file, edited=edited: source(file) + "#" * (file.stem == edited)
        )
        assert (cache.code_of(function) != before) == matters


def test_arrays_are_built_once_and_only_the_latest_are_kept(empty_cache):
    built = []

    def numbered(n):
        return cache.cached_arrays("test", n, lambda: built.append(n) or {"n": np.array(n)})["n"]

    assert [numbered(n) for n in [*range(40), 39]] == [*range(40), 39]
    assert built == list(range(40))
    assert len(list(empty_cache.iterdir())) == 32
