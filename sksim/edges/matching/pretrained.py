"""A pretrained model from the Hugging Face hub or a folder, which turns pictures and words into vectors."""

import functools
import importlib.util
import inspect
import itertools
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ...data.collection import Collection
from ...data.inputs.checks import InputError, whole_number
from ...data.storage.cache import Cache, cached_by_content, digest, stamp_of
from ..vectors import unit
from . import patches

MODEL = "google/siglip-base-patch16-224"

_DECODED = 448  # pixels a side that a large photo keeps for the model's own processor
_BATCH = 16
# Parts of the names of weights that an embedding of words, of a picture, or of either does not use.
_IMAGE_SIDE, _TEXT_SIDE = ("vision_model.", "visual_"), ("text_model.", "text_projection")
_NEVER_USED = ("logit_scale", "logit_bias", "mask_token", "num_batches_tracked")
# PyTorch uses every core itself, and transformers loads in one thread only.
_ONE_AT_A_TIME = threading.RLock()


class Checkpoint(NamedTuple):
    """One state of a model: a name on the hub with a commit, or a folder with a hash of its files' stamps."""

    name: str
    revision: str
    precision: str  # the type that it computes in


class Outputs(NamedTuple):
    """For each picture, the model's pooled output as a unit vector, and `patches.signs_of` its tokens, if any."""

    pooled: np.ndarray
    signs: np.ndarray

    def as_rows(self) -> np.ndarray:
        """Bytes: the length of the pooled output, that output, and the signs."""
        numbers = np.insert(self.pooled, 0, self.pooled.shape[1], axis=1)
        return np.hstack([numbers.view(np.uint8), self.signs])

    @classmethod
    def from_rows(cls, rows: np.ndarray) -> "Outputs":
        end = 4 * (1 + int(rows[0, :4].view(np.float32)[0]))
        return cls(np.ascontiguousarray(rows[:, 4:end]).view(np.float32), rows[:, end:])


def photo_embeddings(
    photos: Collection, *, model: str | Path = MODEL, size: int | None = None, client: Any = None
) -> np.ndarray:
    """The model's pooled output for each photo. It is cached, so an interrupted run resumes.

    Parameters
    ----------
    model
        A name on the Hugging Face hub, ``name@revision``, or a folder. It needs the ``deep`` extra.
    size
        The side in pixels at which the model sees each photo, in place of its processor's own.
    client
        A Dask client, whose workers then run the model.

    Returns
    -------
    (photos, length) unit vectors, in the order of ``photos.names``
    """
    return photo_outputs(photos, model=model, size=size, client=client).pooled


def photo_outputs(photos: Collection, *, model: str | Path, size: int | None, client: Any) -> Outputs:
    """All that is kept of the model's pass over each photo."""
    size = None if size is None else whole_number("size", size, least=32)
    checkpoint = find_checkpoint(model)
    rows = photos.describe(
        functools.partial(_rows, checkpoint, size),
        key=("embeddings", checkpoint, size),
        at_least=(size or _DECODED,) * 2,
        dtype=np.uint8,
        client=client,
    )
    return Outputs.from_rows(np.stack(rows))


def text_embedding(text: str, *, model: str | Path = MODEL) -> np.ndarray:
    """The (length,) unit vector of some words, to compare with `photo_embeddings` of the same model."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"text must be some words, not {text!r}.")
    checkpoint = find_checkpoint(model)
    if not reads_text(checkpoint):
        raise InputError(f"{checkpoint.name!r} is a model of images alone. Words need one such as {MODEL!r}.")
    _check_weights(checkpoint, unused=_IMAGE_SIDE)
    # As the models were trained. SigLIP 2's tokenizer knows neither its length nor that it needs lower case.
    length = min(
        _settings(checkpoint).text_config.max_position_embeddings, _tokenizer(checkpoint).model_max_length
    )
    tokens = _tokenizer(checkpoint)(
        [text.lower()], padding="max_length", max_length=length, truncation=True, return_tensors="pt"
    )
    with _running(checkpoint) as network:
        return _unit_rows(network.get_text_features(**tokens.to(network.device)).pooler_output)[0]


def image_outputs(checkpoint: Checkpoint, size: int | None, images: Iterable[np.ndarray]) -> Outputs:
    """The outputs for uint8 RGB pictures."""
    return Outputs.from_rows(_rows(checkpoint, size, images))


def _rows(checkpoint: Checkpoint, size: int | None, images: Iterable[np.ndarray]) -> np.ndarray:
    """They are cached by the model's revision and the pixels, so they outlast an upgrade of sksim."""
    _check_weights(checkpoint, unused=_TEXT_SIDE)
    run, images = functools.partial(_run, checkpoint, size), iter(images)
    rows: list[np.ndarray] = []
    while batch := list(itertools.islice(images, _BATCH)):
        rows.extend(cached_by_content("model outputs", (checkpoint, size, patches.FORM), run, batch))
    return np.array(rows)


def reads_text(checkpoint: Checkpoint) -> bool:
    """Whether this is an image-text model, such as SigLIP or CLIP."""
    return hasattr(_settings(checkpoint), "text_config")


def find_checkpoint(model: str | Path) -> Checkpoint:
    """The state of the model that a name or a folder stands for now."""
    require_extra()
    if not isinstance(model, str | Path) or not str(model).strip():
        raise InputError(f"model must be a name on the Hugging Face hub or a folder, not {model!r}.")
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return _on_the_hub(str(model))
    stamps = [(file.name, stamp_of(file.stat())) for file in sorted(folder.iterdir())]
    return Checkpoint(str(folder.resolve()), digest(stamps), _precision())


def require_extra() -> None:
    """Refuse to go on without the libraries that run a model."""
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise InputError(
            "A pretrained model needs PyTorch and transformers. Install sksim's `deep` extra "
            "(in its folder: pip install '.[deep]')."
        )


def _precision() -> str:
    """bfloat16 on a processor that has instructions for it, where it is three times as fast."""
    import torch
    from llvmlite.binding import get_host_cpu_features

    is_quicker = get_host_cpu_features().get("avx512bf16") and not torch.accelerator.is_available()
    return "bfloat16" if is_quicker else "float32"


def _run(checkpoint: Checkpoint, size: int | None, images: list[np.ndarray]) -> np.ndarray:
    pictures, options = [Image.fromarray(image) for image in images], {}
    if size:
        pictures = [picture.resize((size, size), Image.Resampling.BICUBIC) for picture in pictures]
        options = {"do_resize": False, "do_center_crop": False}
    inputs = _processor(checkpoint)(pictures, return_tensors="pt", **options)
    with _running(checkpoint) as network:
        output = _forward(network, inputs, resized=bool(size))
        return Outputs(_unit_rows(_pooled(output)), _patch_signs(output, len(images))).as_rows()


def _forward(network: Any, inputs: Any, *, resized: bool) -> Any:
    forward = getattr(network, "get_image_features", network.forward)
    options = {
        "output_hidden_states": hasattr(network, "get_image_features")
    }  # the others never see a sketch
    if resized and "interpolate_pos_encoding" in inspect.signature(forward).parameters:
        options["interpolate_pos_encoding"] = True
    return forward(**inputs.to(device=network.device, dtype=network.dtype), **options)


def _pooled(output: Any) -> Any:
    if output.get("pooler_output") is not None:
        return output.pooler_output.flatten(1)
    last = output.last_hidden_state  # the class token comes first; a feature map has none
    return last[:, 0] if last.ndim == 3 else last.mean(dim=(2, 3))


def _patch_signs(output: Any, n_images: int) -> np.ndarray:
    layers = output.get("hidden_states")
    if not layers or layers[-1].ndim != 3:
        return np.empty((n_images, 0), np.uint8)
    return patches.signs_of(layers[round(patches.DEPTH * (len(layers) - 1))].float().cpu().numpy())


def _unit_rows(tensor: Any) -> np.ndarray:
    return unit(tensor.float().cpu().numpy())


@contextmanager
def _running(checkpoint: Checkpoint) -> Iterator[Any]:
    import torch

    with _ONE_AT_A_TIME:
        network, _ = _network(checkpoint)
        with torch.inference_mode():
            yield network


@functools.cache
def _on_the_hub(model: str) -> Checkpoint:
    from huggingface_hub import hf_hub_download

    name, _, revision = model.partition("@")
    with _loading(name):  # the hub's cache has a folder for each commit, and serves it offline too
        settings = hf_hub_download(name, "config.json", revision=revision or None)
    return Checkpoint(name, Path(settings).parent.name, _precision())


@functools.lru_cache(maxsize=1)
def _network(checkpoint: Checkpoint) -> tuple[Any, list[str]]:
    """The network, and the weights that the checkpoint lacks, which transformers has filled at random."""
    import torch

    network, report = _load(
        "AutoModel",
        checkpoint,
        config=_settings(checkpoint),
        use_safetensors=True,
        dtype=checkpoint.precision,
        output_loading_info=True,
    )
    if any(key.startswith("pooler.") for key in report["missing_keys"]):
        network.pooler = None  # a classifier's checkpoint has none, and a random one would differ in each run
    missing = sorted(key for key in report["missing_keys"] if not key.startswith("pooler."))
    return network.to(torch.accelerator.current_accelerator(check_available=True) or "cpu"), missing


@functools.cache
def _check_weights(checkpoint: Checkpoint, unused: tuple[str, ...]) -> None:
    """Refuse a checkpoint that lacks weights which are used. What it lacks is cached, so as not to load it."""

    def missing() -> bytes:
        with _ONE_AT_A_TIME:
            return " ".join(_network(checkpoint)[1]).encode()

    keys = (
        Cache("missing weights").value(ascii(checkpoint.name), checkpoint.revision, missing).decode().split()
    )
    if needed := [key for key in keys if not any(part in key for part in (*unused, *_NEVER_USED))]:
        raise InputError(
            f"Cannot load the image model {checkpoint.name!r}: its files lack {len(needed):,} of its weights, such as "
            f"{needed[0]}, so its outputs would be random."
        )


@functools.cache
def _settings(checkpoint: Checkpoint) -> Any:
    settings = _load("AutoConfig", checkpoint)
    if settings.model_type == "timm_wrapper":
        raise InputError(f"{checkpoint.name!r} is a timm model. Give one in the format of transformers.")
    return settings


@functools.cache
def _processor(checkpoint: Checkpoint) -> Any:
    return _load("AutoImageProcessor", checkpoint, backend="pil")


@functools.cache
def _tokenizer(checkpoint: Checkpoint) -> Any:
    tokenizer = _load("AutoTokenizer", checkpoint)  # which is an empty one if there are no files for it
    if len(tokenizer) < _settings(checkpoint).text_config.vocab_size / 2:
        raise InputError(f"{checkpoint.name!r} lacks its tokenizer's files, so it cannot read words.")
    return tokenizer


def _load(kind: str, checkpoint: Checkpoint, **options: Any) -> Any:
    with _ONE_AT_A_TIME, _loading(checkpoint.name):
        import transformers

        return getattr(transformers, kind).from_pretrained(
            checkpoint.name, revision=checkpoint.revision, trust_remote_code=False, **options
        )


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Keeps transformers' notes and bars out of reports, and names the model in an error."""
    from transformers.utils import logging

    bars, verbosity = logging.is_progress_bar_enabled(), logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # the hub, safetensors and transformers each have errors of their own
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"Cannot load the image model {name!r}: {reason}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
