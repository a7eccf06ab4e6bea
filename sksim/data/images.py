"""The one image reader: any supported file becomes the sRGB picture that a viewer would show."""

import functools
import io
import os
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps

from .errors import InputError

MAX_PIXELS = 250_000_000
SUFFIXES = frozenset(
    {
        ".jpg",
        ".jpeg",
        ".jpe",
        ".jfif",
        ".png",
        ".webp",
        ".tif",
        ".tiff",
        ".bmp",
        ".gif",
        ".avif",
        ".heic",
        ".heif",
    }
)
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF")

Size = tuple[int, int]


class UnreadableError(InputError):
    """A file whose content cannot be decoded."""

    def __init__(self, path: object, reason: str) -> None:
        super().__init__(path, reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"Cannot read {self.args[0]}: {self.reason}."


def read_image(path: str | Path, *, at_least: Size | None = None) -> np.ndarray:
    """Read an image as a viewer would show it.

    EXIF rotation is applied, an ICC profile is converted to sRGB, and transparency lies over white.

    Parameters
    ----------
    path
        A JPEG, PNG, WebP, TIFF, BMP, GIF, AVIF or HEIC file of up to 250 megapixels.
    at_least
        (width, height). Allows a smaller, much quicker result that is still at least this large.

    Returns
    -------
    uint8 array of shape (height, width, 3)

    Examples
    --------
    >>> import skimage
    >>> read_image(f"{skimage.data_dir}/coffee.png").shape
    (400, 600, 3)
    """
    _set_up_pillow()
    too_large = f"over the limit of {MAX_PIXELS // 10**6} megapixels"
    with open(os.path.expanduser(path), "rb") as file:
        try:
            image = Image.open(file, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise ValueError(too_large)
            return np.asarray(_as_shown(image, at_least))
        except Image.DecompressionBombError:
            raise UnreadableError(path, too_large) from None
        except Image.UnidentifiedImageError:
            raise UnreadableError(path, "not an image in a supported format") from None
        except Exception as error:  # decoders report damage in many ways
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            raise UnreadableError(path, str(error).strip() or "damaged") from error


@functools.cache
def _set_up_pillow() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()
    if Image.MAX_IMAGE_PIXELS is not None:  # Pillow's own limit is below today's phone photos
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def _as_shown(image: Image.Image, at_least: Size | None) -> Image.Image:
    profile = image.info.get("icc_profile")
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if at_least:
        image.draft(None, at_least[::-1] if orientation in (5, 6, 7, 8) else at_least)
    if orientation != 1:
        ImageOps.exif_transpose(image, in_place=True)
    image = _eight_bit(image)
    if at_least and (factor := min(image.width // at_least[0], image.height // at_least[1])) > 1:
        image = image.reduce(factor)
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    if alpha:
        image = image.convert(image.mode[:-1])
    if profile and (transform := _to_srgb(profile, image.mode)):
        image = transform.apply(image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha) if alpha else image


def _eight_bit(image: Image.Image) -> Image.Image:
    """The image in one of the modes L, LA, RGB, RGBA and CMYK."""
    if image.mode.startswith("I;16"):
        levels = np.asarray(image)
        clear = levels == image.info.get("transparency", -1)
        return Image.fromarray(np.where(clear, 255, levels >> 8).astype(np.uint8))
    if image.mode in ("I", "F"):
        raise ValueError(
            "signed, 32-bit and floating-point pixels have no agreed white; save as 8 or 16 bits"
        )
    mode = "L" if image.mode in ("1", "L", "LA") else "CMYK" if image.mode == "CMYK" else "RGB"
    mode += "A" if image.has_transparency_data else ""
    return image if image.mode == mode else image.convert(mode)


@functools.lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        srgb = ImageCms.createProfile("sRGB")  # NOCACHE lets threads share the transform
        return ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)  # type: ignore[arg-type]
    except ImageCms.PyCMSError:  # viewers ignore a profile that is damaged or does not fit the pixels
        return None
