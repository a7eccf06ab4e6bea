import numpy as np
import pytest
from PIL import Image, ImageDraw

import sksim


@pytest.fixture(scope="session")
def bench(small_demo):
    return sksim.open_benchmark(small_demo)


@pytest.fixture(scope="session")
def many_photos(_private_cache):
    """Enough photos for `best` to diffuse."""
    return sksim.open_collection(sksim.demo_folder(scenes=360, sketches=12) / "photos")


@pytest.fixture(scope="session")
def polygon():
    """Draws a regular polygon on a 320 × 240 page: filled like a photo, or in outline like a sketch."""

    def draw(corners, *, centre=(160, 120), radius=80, rotation=0, filled=False):
        page = Image.new("RGB", (320, 240), "#9ab" if filled else "white")
        style = {"fill": "#622"} if filled else {"outline": "black", "width": 2}
        ImageDraw.Draw(page).regular_polygon((centre, radius), corners, rotation, **style)
        return np.asarray(page)

    return draw


@pytest.fixture
def folder_of(tmp_path):
    """Saves named arrays as PNG files, and opens them as a collection."""

    def save(pictures):
        (tmp_path / "photos").mkdir(exist_ok=True)
        for name, picture in pictures.items():
            Image.fromarray(picture).save(tmp_path / "photos" / f"{name}.png")
        return sksim.open_collection(tmp_path / "photos")

    return save
