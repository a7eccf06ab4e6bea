"""To sRGB, from the primaries and transfer functions that video, HEIF, AVIF and PNG name by ITU-T H.273's codes."""

from typing import NamedTuple

import numpy as np

_D65, _DCI_WHITE = (0.3127, 0.3290), (0.314, 0.351)
_BT709 = ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060))
_P3 = ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060))
_BT2020 = ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046))
# The television primaries are shown as sRGB's, as browsers do.
_WIDE = {9: (_BT2020, _D65), 11: (_P3, _DCI_WHITE), 12: (_P3, _D65)}
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])

LINEAR, PQ, HLG = 8, 16, 18
_WHITE_NITS = 203  # of white paper in an HDR picture (ITU-R BT.2408)
_KNEE = 0.75  # of that white; brighter colours are compressed, and keep their hue


class ColorCodes(NamedTuple):
    primaries: int
    transfer: int

    @property
    def is_srgb(self) -> bool:
        return self.primaries not in _WIDE and self.transfer not in (LINEAR, PQ, HLG)


def to_srgb(pixels: np.ndarray, codes: ColorCodes) -> np.ndarray:
    """The uint8 sRGB picture for uint8 or uint16 RGB pixels. Colours outside sRGB are clipped."""
    levels = np.linspace(0, 1, np.iinfo(pixels.dtype).max + 1)
    primaries = _to_cones(*_WIDE.get(codes.primaries, (_BT709, _D65)))
    light = _light(levels, codes.transfer).astype(np.float32)[pixels]
    light = np.maximum(light @ np.linalg.solve(_to_cones(_BT709, _D65), primaries).T, 0)
    if codes.transfer in (PQ, HLG):
        light = _tone_mapped(light)
    encoded = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(255 * np.minimum(encoded, 1)).astype(np.uint8)


def _light(signal: np.ndarray, transfer: int) -> np.ndarray:
    """Linear light, with 1 for white, by ITU-R BT.2100. Television's curves count as sRGB's."""
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        share = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
        return share * 10_000 / _WHITE_NITS
    if transfer == HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        # As on a display of 1,000 nits, with its gamma on each channel as FFmpeg's zscale has it.
        return np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2 * 1000 / _WHITE_NITS
    if transfer == LINEAR:
        return signal
    return np.where(signal < 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _tone_mapped(light: np.ndarray) -> np.ndarray:
    peak = np.maximum(light.max(axis=-1, keepdims=True), _KNEE)
    excess = (peak - _KNEE) / (1 - _KNEE)
    return light * (_KNEE + (1 - _KNEE) * excess / (1 + excess)) / peak


def _to_cones(primaries: tuple, white: tuple) -> np.ndarray:
    """The matrix from linear RGB to Bradford's cone responses, for an eye that is adapted to the white."""
    x, y = np.transpose([*primaries, white])
    cones = _BRADFORD @ (np.array([x, y, 1 - x - y]) / y)
    colours = cones[:, :3] / cones[:, 3:]
    return (colours * np.linalg.solve(colours, np.ones(3))).astype(np.float32)
