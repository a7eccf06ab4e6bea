"""`best`, with the photos' graph from a pretrained image model or from embeddings that the user brings."""

import functools
import importlib.util
import inspect
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ..data.cache import digest
from ..data.collection import Collection
from ..data.errors import InputError, whole_number
from .best import best
from .diffusion import diffuse, neighbour_graph
from .methods import Scorer
from .vectors import unit, whitening

MODEL, SIZE = "facebook/dinov2-small", 112
_AXES, _SHRINKAGE = 128, 10.0
_ONE_AT_A_TIME = threading.Lock()  # PyTorch uses every core itself


def deep(
    photos: Collection, *, model: str | Path = MODEL, size: int = SIZE, embeddings: ArrayLike | None = None
) -> Scorer:
    """Match sketches as `best` does, then diffuse over the graph of the photos' embeddings.

    Parameters
    ----------
    model
        The name on the Hugging Face hub, or the folder, of an image model. It needs the ``deep`` extra.
    size
        The side in pixels at which the model sees each photo.
    embeddings : (photos, length)
        Your own, in the order of ``photos.names``. No model is then used.
    """
    rows = embed(photos, model=model, size=size) if embeddings is None else np.asarray(embeddings, np.float32)
    if rows.ndim != 2 or len(rows) != len(photos) or not rows.size or not np.isfinite(rows).all():
        raise InputError(
            f"embeddings must be finite numbers, one row for each of the {len(photos):,} photos in the order "
            f"of photos.names, not an array of shape {rows.shape}."
        )
    match = best(photos, diffusion=False)
    graph = neighbour_graph(lambda: [whitening(unit(rows), _AXES, _SHRINKAGE)(unit(rows))], digest(rows))
    return lambda sketches: diffuse(graph, match(sketches))


def embed(photos: Collection, *, model: str | Path = MODEL, size: int = SIZE) -> np.ndarray:
    """The model's (photos, length) embeddings, cached: its first token, or its last feature map's mean."""
    size, folder = whole_number("size", size, least=32), Path(model).expanduser()
    require_extra()
    name, stamps = str(model), []
    if folder.is_dir():
        name, stamps = (
            str(folder.resolve()),
            [(file.name, file.stat().st_mtime_ns) for file in sorted(folder.iterdir())],
        )
    describe = functools.partial(_embed_batch, name, digest(stamps), size)
    return np.stack(photos.describe(describe, key=("embeddings", name, stamps, size), at_least=(size, size)))


def require_extra() -> None:
    """Refuse to go on without the libraries that run a model."""
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise InputError(
            "method='deep' needs PyTorch and transformers. Install sksim's `deep` extra "
            "(in its folder: pip install '.[deep]'), or pass your own embeddings=."
        )


def _embed_batch(name: str, state: str, size: int, images: Iterator[np.ndarray]) -> np.ndarray:
    batch = [
        np.asarray(Image.fromarray(image).resize((size, size), Image.Resampling.BICUBIC)) for image in images
    ]
    if not batch:
        return np.empty((0, 0))
    with _ONE_AT_A_TIME:
        return _load(name, state)(np.stack(batch))


@functools.lru_cache(maxsize=1)
def _load(name: str, state: str) -> Callable[[np.ndarray], np.ndarray]:
    import torch
    from transformers import AutoModel, ImageProcessingMixin
    from transformers.utils import logging

    bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()  # a report would keep its first frame
    try:
        settings = ImageProcessingMixin.get_image_processor_dict(name)[0]
        network = AutoModel.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
        )
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the image model {name!r}: {str(error).splitlines()[0]}") from error
    finally:
        if bars:
            logging.enable_progress_bar()
    if network.main_input_name != "pixel_values":
        raise InputError(f"{name!r} is not a model of images alone.")
    mean, deviation = (np.float32(settings.get(key, 0.5)) for key in ("image_mean", "image_std"))
    any_size = {"interpolate_pos_encoding": True}
    options = any_size if any_size.keys() <= inspect.signature(network.forward).parameters.keys() else {}

    def run(batch: np.ndarray) -> np.ndarray:
        pixels = torch.from_numpy((batch / np.float32(255) - mean) / deviation).permute(0, 3, 1, 2)
        with torch.inference_mode():
            last = network(pixel_values=pixels, **options).last_hidden_state
        return (last[:, 0] if last.ndim == 3 else last.mean(dim=(2, 3))).numpy().copy()

    return run
