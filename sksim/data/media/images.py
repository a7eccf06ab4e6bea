"""The one image reader: any supported file becomes the sRGB picture that a viewer would show."""

import functools
import io
import os
import re
import warnings
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageSequence, PngImagePlugin

from ..inputs.checks import InputError, existing_file
from .gamut import ColorCodes, to_srgb

MAX_PIXELS = 250_000_000
# Of what Pillow opens: formats that run another program, that it only recognises, or that hold no picture.
_NOT_READ = {"EPS", "WMF", "MPEG", "BUFR", "GRIB", "HDF5", "IPTC", "FITS"}
_ANIMATED = ("GIF", "PNG", "WEBP", "AVIF")  # the further pictures of other formats are pages, layers or views
_GLANCE = (16, 16)  # the size at which an animation's frames are compared
_USUAL_DELAY = 100  # milliseconds, for a frame that states none
_MAX_TEXT = 256 * 2**20  # bytes of metadata in a PNG; Photoshop's XMP can run to dozens of megabytes
_BUFFER = 2**16  # bytes; each read from the system lets another thread take over, which costs more than it
_JPEG_END = b"\xff\xd9"
_MOTION = re.compile(rb"\0\0\0.ftyp", re.DOTALL)  # the start of a video, which phones put after a photo
_TRANSPOSES = {  # for each EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

Size = tuple[int, int]
ImageLike = str | Path | np.ndarray


class UnreadableError(InputError):
    """A file whose content cannot be decoded."""

    def __init__(self, path: object, reason: str) -> None:
        super().__init__(path, reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"Cannot read {self.args[0]}: {self.reason}."


def read_image(path: str | Path, *, at_least: Size | None = None, grey: bool = False) -> np.ndarray:
    """Read an image as a viewer would show it.

    EXIF rotation is applied, colours are converted to sRGB, and transparency lies over white.

    Parameters
    ----------
    path
        A file of up to 250 megapixels in any format that Pillow decodes, or in HEIF. JPEG XL needs the
        ``jxl`` extra.
    at_least
        (width, height). Allows a smaller, much quicker result that is still at least this large.
    grey
        Only the luma. Of a JPEG, that takes half the time.

    Returns
    -------
    uint8 array of shape (height, width, 3), or (height, width) if it is ``grey``

    Examples
    --------
    >>> import skimage
    >>> read_image(f"{skimage.data_dir}/coffee.png").shape
    (400, 600, 3)
    """
    return np.asarray(over_white(_read(path, at_least, grey), grey))


def _read(path: str | Path, at_least: Size | None, grey: bool = False) -> Image.Image:
    too_large = f"over the limit of {MAX_PIXELS // 10**6} megapixels"
    with open(os.path.expanduser(path), "rb", buffering=_BUFFER) as file:
        try:
            image = Image.open(_without_avif_exif(file), formats=_formats())
            if image.width * image.height > MAX_PIXELS:
                raise ValueError(too_large)
            codes = _color_codes(image, file)
            if image.format in _ANIMATED and getattr(image, "is_animated", False):
                image.seek(_typical_frame(image))
            mode = "L" if grey and not image.info.get("icc_profile") else None
            return _as_shown(_decoded(image, file, mode, at_least), codes, at_least)
        except Image.DecompressionBombError:
            raise UnreadableError(path, too_large) from None
        except Image.UnidentifiedImageError:
            raise UnreadableError(path, "not an image in a supported format") from None
        except Exception as error:  # decoders report damage in many ways
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            raise UnreadableError(path, str(error).strip() or "damaged") from error


def read_picture(given: ImageLike, kind: str) -> Image.Image:
    """A user's file or array, as RGB or RGBA. ``kind`` says what it is, such as "sketch", for a message."""
    if isinstance(given, str | Path):
        return _in_color(_read(existing_file(given, f"{kind} file"), None))
    array = np.asarray(given)
    shaped = array.size and (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4)))
    if shaped and array.dtype.kind in "bf" and array.min() >= 0 and array.max() <= 1:
        array = np.rint(array * 255.0).astype(np.uint8)
    if not shaped or array.dtype != np.uint8:
        raise InputError(
            f"A {kind} must be a file, or a grey, RGB or RGBA array of uint8 or of floats in 0..1, "
            f"not {array.dtype} of shape {array.shape}."
        )
    return _in_color(_as_shown(Image.fromarray(array), None, None))


def _in_color(image: Image.Image) -> Image.Image:
    return image if image.mode in ("RGB", "RGBA") else image.convert("RGB")


def over_white(image: Image.Image, grey: bool = False) -> Image.Image:
    """An image as RGB, or as grey."""
    if image.mode == "RGBA":
        image = Image.composite(image.convert("RGB"), Image.new("RGB", image.size, "white"), image)
    mode = "L" if grey else "RGB"
    return image if image.mode == mode else image.convert(mode)


@functools.cache
def suffixes() -> frozenset[str]:
    """The endings of the files that `read_image` has a decoder for."""
    formats = {*_formats(), "MPO"}  # the last opens as a JPEG
    return frozenset(suffix for suffix, name in Image.registered_extensions().items() if name in formats)


@functools.cache
def _formats() -> tuple[str, ...]:
    """Set Pillow up, and name the formats to try."""
    import pillow_heif

    with suppress(ImportError):  # the `jxl` extra
        import pillow_jxl  # noqa: F401
    Image.preinit()  # the usual formats are tried first
    Image.init()
    pillow_heif.register_heif_opener()
    if Image.MAX_IMAGE_PIXELS is not None:  # Pillow's own limit is below today's phone photos
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = _MAX_TEXT
    warnings.filterwarnings("ignore", ".*(EXIF|Metadata|Truncated File Read)", module="PIL.TiffImagePlugin")
    return tuple(name for name in Image.ID if name not in _NOT_READ)


def _without_avif_exif(file: BinaryIO) -> BinaryIO:
    """libavif refuses a picture for its EXIF, which it does not need: an AVIF has its orientation elsewhere."""
    if file.read(12)[4:] not in (b"ftypavif", b"ftypavis"):
        return file
    file.seek(0)
    return io.BytesIO(re.sub(rb"(?s)(infe\x02.{7})Exif", rb"\1skip", file.read(), count=1))


def _typical_frame(animation: Image.Image) -> int:
    """The frame nearest to the median picture over time, among those within the limit of pixels."""
    glances, durations = [], []
    for frame in islice(
        ImageSequence.Iterator(animation), MAX_PIXELS // (animation.width * animation.height)
    ):
        glance = frame.convert("RGBA").resize(_GLANCE, Image.Resampling.BOX)
        glances.append(np.asarray(glance.convert("RGBa"), float).ravel())
        durations.append(frame.info.get("duration") or _USUAL_DELAY)
    median = np.quantile(glances, 0.5, axis=0, weights=durations, method="inverted_cdf")
    return int(abs(np.array(glances) - median).sum(axis=1).argmin())


def _decoded(image: Image.Image, file: BinaryIO, mode: str | None, at_least: Size | None) -> Image.Image:
    is_jpeg = image.format in ("JPEG", "MPO")
    if at_least:
        image.draft(mode, at_least[::-1] if is_jpeg and _orientation(image) > 4 else at_least)
    try:
        image.load()
    except OSError:
        if not is_jpeg:
            raise
        # Only the end marker is missing if the pixels are the same whatever is put before one.
        file.seek(0)
        content = _MOTION.split(file.read())[0].removesuffix(b"\xff")
        image, other = (
            Image.open(io.BytesIO(content + fill + _JPEG_END)) for fill in (b"", bytes(range(255)))
        )
        if image.tobytes() != other.tobytes():
            raise
    return image


def _orientation(image: Image.Image) -> int:
    if image.format == "JXL" and not getattr(image, "jpeg", False):  # its decoder has turned it
        return 1
    try:
        return int(np.ravel(image.getexif().get(ExifTags.Base.Orientation, 1))[0])
    except Exception:  # viewers ignore EXIF that is broken in any way
        return 1


def _color_codes(image: Image.Image, file: BinaryIO) -> ColorCodes | None:
    """A PNG's cICP chunk, which overrides an ICC profile, or an nclx box, which does not."""
    if image.format != "PNG" and image.info.get("icc_profile"):
        return None
    if nclx := image.info.get("nclx_profile"):
        return ColorCodes(nclx["color_primaries"], nclx["transfer_characteristics"])
    if image.format not in ("PNG", "AVIF"):
        return None
    file.seek(0)  # Pillow passes on neither
    header = file.read(image.tile[0].offset or 2**16)  # type: ignore[attr-defined]
    found = re.search(rb"\0\0\0\x04cICP(.)(.)|colrnclx\0(.)\0(.)", header, re.DOTALL)
    return ColorCodes(*(code[0] for code in found.groups() if code)) if found else None


def _as_shown(image: Image.Image, codes: ColorCodes | None, at_least: Size | None) -> Image.Image:
    profile, transpose = image.info.get("icc_profile"), _TRANSPOSES.get(_orientation(image))
    image = _eight_bit(image)
    if transpose is not None:
        image = image.transpose(transpose)
    if at_least and (factor := min(image.width // at_least[0], image.height // at_least[1])) > 1:
        image = image.reduce(factor)
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    if alpha:
        image = image.convert(image.mode[:-1])
    if codes and not codes.is_srgb:
        image = Image.fromarray(to_srgb(np.asarray(image.convert("RGB")), codes))
    elif profile and (transform := _from_profile(profile, image.mode)):
        image = transform.apply(image)
    return Image.merge("RGBA", [*image.convert("RGB").split(), alpha]) if alpha else image


def _eight_bit(image: Image.Image) -> Image.Image:
    """The image in one of the modes L, LA, RGB, RGBA and CMYK."""
    tags, tiff = getattr(image, "tag_v2", {}), ExifTags.Base
    bits = max(tags.get(tiff.BitsPerSample, [16]))
    if image.mode.startswith("I;16"):
        levels = np.asarray(image).astype(np.int32)
        clear = levels == image.info.get("transparency", -1)
        grey = np.where(clear, 255, levels >> (bits - 8)).astype(np.uint8)
        return Image.fromarray(255 - grey if tags.get(tiff.PhotometricInterpretation) == 0 else grey)
    if tags.get(tiff.PlanarConfiguration) == 2 and bits > 8 and image.info["compression"] == "raw":
        raise ValueError(
            "a TIFF with 16-bit colour planes must be compressed, or saved with interleaved pixels"
        )
    if image.mode in ("I", "F"):
        raise ValueError(
            "signed, 32-bit and floating-point pixels have no agreed white; save as 8 or 16 bits"
        )
    mode = "L" if image.mode in ("1", "L", "LA") else "CMYK" if image.mode == "CMYK" else "RGB"
    mode += "A" if image.has_transparency_data else ""
    return image if image.mode == mode else image.convert(mode)


@functools.lru_cache(maxsize=16)
def _from_profile(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        srgb = ImageCms.createProfile("sRGB")  # NOCACHE lets threads share the transform
        return ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)  # type: ignore[arg-type]
    except ImageCms.PyCMSError:  # viewers ignore a profile that is damaged or does not fit the pixels
        return None
