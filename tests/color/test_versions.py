import numpy as np
import pytest
from PIL import Image

import sksim
from sksim.color.opencv import pct_signatures
from sksim.color.space import to_points
from sksim.color.versions.altered import crops, signatures_of_versions


def test_the_first_version_is_the_photo_and_its_crops_are_its_group(small_demo):
    photos = sksim.open_collection(small_demo / "photos" / "star")
    n = len(photos)
    made = signatures_of_versions(photos, crops, 2 * n + 1)
    assert made.names[n - 1 :: n + 1] == [photos.names[-1], f"{photos.names[0]}#crop=2"]
    assert np.array_equal(made.groups[:n], made.groups[n : 2 * n]) and len(set(made.groups)) == n
    assert not np.array_equal(made[0].points, made[n].points)
    assert made.fingerprint == signatures_of_versions(photos, crops, 2 * n + 1).fingerprint
    assert len(set(signatures_of_versions(photos, crops, 10, n_photos=2).groups)) == 2


def test_opencvs_signatures_lie_in_the_same_space(tmp_path):
    pytest.importorskip("cv2")
    halves = np.repeat([[(255, 0, 0)], [(0, 0, 255)]], 120, axis=0).repeat(320, axis=1)
    Image.fromarray(halves.astype(np.uint8)).save(tmp_path / "halves.png")
    points, weights = pct_signatures(sksim.open_collection(tmp_path))[0]
    red, blue = to_points([(0, 0, "red"), (0, 0, "blue")])[:, 2:]
    np.testing.assert_allclose(points[:, 2:], np.where(points[:, 1:2] < 120, red, blue), atol=3)
    np.testing.assert_allclose(weights @ points[:, :2], (160, 120), atol=20)
