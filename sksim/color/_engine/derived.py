"""What is derived from signatures at some cost, kept while they live."""

import threading
import weakref
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from ..signatures import Signatures

T = TypeVar("T")

_KEPT = 6  # for each collection; an index is twice as large as its signatures
_derived: weakref.WeakKeyDictionary[Signatures, dict[Hashable, Any]] = weakref.WeakKeyDictionary()
_lock = threading.Lock()


def derived(signatures: Signatures, key: Hashable, build: Callable[[], T]) -> T:
    """``build()``, unless it is among the last few that were built for these signatures."""
    with _lock:
        known = _derived.setdefault(signatures, {})
        if key not in known:
            if len(known) >= _KEPT:
                del known[next(iter(known))]
            known[key] = build()
        return known[key]


def scaled(signatures: Signatures, scale: tuple[float, ...]) -> Signatures:
    """The signatures with their axes multiplied by these factors."""

    def build() -> Signatures:
        return Signatures(
            signatures.points * np.array(scale, np.float32),
            signatures.weights,
            signatures.offsets,
            signatures.names,
            sources=signatures.sources,
            videos=signatures.videos,
            times=signatures.times,
            parameters=signatures.parameters,
        )

    return signatures if set(scale) == {1} else derived(signatures, scale, build)
