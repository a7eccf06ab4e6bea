from itertools import product
from pathlib import Path

import color_reference as reference
import numpy as np
import pytest
import xarray as xr

import sksim

STORED = Path(__file__).parent / "format_1"


def result(*labels):
    return xr.Dataset({"score": ("name", np.arange(len(labels), dtype=float))}, {"name": list(labels)})


def test_files_of_format_1_open_whole():
    signatures, cube = sksim.Signatures.load(STORED / "signatures.nc"), sksim.load(STORED / "scores.nc")
    assert signatures.names == ["a.jpg", "b.jpg", "clip.mp4#t=1"]
    assert signatures[1].points.tolist() == [[150, 110, 52, 5, 0], [20, 20, 90, 0, 0]]
    assert (signatures.videos[2], signatures.times[2]) == ("clip.mp4", 1)
    assert cube.fingerprint == signatures.fingerprint
    grid = {"strategies": ["Random", "Center"], "sigmas": [4, 16], "n_circles": [1, 2]}
    again = sksim.simulate(signatures, n_variations=20, top_k=3, **grid)
    for name in ("target_score", "score", "mrr", "recall", "n_targets", "mean_circles"):
        xr.testing.assert_allclose(cube[name], again[name], atol=1e-12)
    assert sksim.summarize(cube.target_score).equals(sksim.summarize(again.target_score))


def test_labels_are_not_cut_when_a_loaded_result_grows(tmp_path):
    sksim.save(result("a"), tmp_path / "r.nc")
    sksim.save(xr.concat([sksim.load(tmp_path / "r.nc"), result("much longer")], "name"), tmp_path / "r.nc")
    assert sksim.load(tmp_path / "r.nc").name.values.tolist() == ["a", "much longer"]


def test_saving_over_a_file_that_is_open_elsewhere(tmp_path):
    sksim.save(result("a", "b"), tmp_path / "r.nc")
    with xr.open_dataset(tmp_path / "r.nc") as old:
        sksim.save(result("c"), tmp_path / "r.nc")
        assert old.score.values.tolist() == [0, 1]
    assert sksim.load(tmp_path / "r.nc").name.item() == "c"


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    sksim.save(result("a"), tmp_path / "r.nc")
    write_bytes = Path.write_bytes

    def half(path, content):
        write_bytes(path, content[:100])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(OSError, match=r"No space.*r\.nc"):
        sksim.save(result("b"), tmp_path / "r.nc")
    assert sksim.load(tmp_path / "r.nc").name.item() == "a"
    assert [path.name for path in tmp_path.iterdir()] == ["r.nc"]


def test_foreign_damaged_and_newer_files_are_named(tmp_path):
    result("a").to_netcdf(tmp_path / "foreign.nc", engine="h5netcdf")
    result("a").assign_attrs(format_version=99).to_netcdf(tmp_path / "newer.nc", engine="h5netcdf")
    (tmp_path / "cut.nc").write_bytes((tmp_path / "newer.nc").read_bytes()[:900])
    for name, message in {"foreign": "not saved by sksim", "newer": "Upgrade", "cut": "damaged"}.items():
        with pytest.raises(sksim.InputError, match=message):
            sksim.load(tmp_path / f"{name}.nc")
    with pytest.raises(sksim.InputError, match="does not hold signatures"):
        sksim.Signatures.load(STORED / "scores.nc")


def as_format_1(result, path):
    """The result less all that format 2 added, saved and loaded again."""
    added = [name for name in result.coords if name.endswith(("_collection", "_ceiling"))]
    plain = result.drop_vars(added).drop_attrs().assign_attrs(result.attrs, format_version=1)
    plain.to_netcdf(path, engine="h5netcdf")
    return sksim.load(path)


@pytest.mark.parametrize("path", sorted(STORED.glob("*.nc")), ids=lambda path: path.name)
def test_a_migration_changes_no_stored_value(path):
    loaded = sksim.load(path)
    for name, stored in xr.load_dataset(path).variables.items():
        assert loaded[name].variable.equals(stored)


def test_an_evaluation_of_format_1_gets_its_bounds_back(small_demo, tmp_path):
    result = sksim.evaluate(sksim.open_benchmark(small_demo), "chance")
    old = as_format_1(result, tmp_path / "old.nc")
    for name in ("precision", "ap_at_k"):
        np.testing.assert_allclose(sksim.summarize(old[name]), sksim.summarize(result[name]))


def test_joined_cubes_of_format_1_are_paired_as_new_ones_are(tmp_path):
    grid = {"strategies": "Random", "sigmas": 16, "n_circles": 1, "n_targets": 15, "n_variations": 1}
    runs = {}
    for data, merge, seed in product((0, 1), (18, 30), (0, 1)):
        photos = sksim.open_collection(sksim.demo_folder(scenes=24, sketches=12, seed=data) / "photos")
        signatures = sksim.extract_signatures(photos, merge_distance=merge)
        runs[data, merge, seed] = sksim.simulate(signatures, **grid, seed=seed)
    new = sksim.join(runs, ["data", "merge", "seed"])
    old = as_format_1(new, tmp_path / "old.nc")
    for along in ("data", "merge", "seed"):
        np.testing.assert_allclose(*(sksim.compare(each.target_score, along) for each in (old, new)))


def test_the_keyframes_of_one_video_count_once_in_a_cube_of_the_first_release(tmp_path):
    plain, grid = reference.random_signatures(30), {"strategies": "Random", "sigmas": 16, "n_variations": 1}
    plain = plain.replace(names=[f"{i // 10}.mp4#t={i}" for i in range(30)])
    new = sksim.simulate(plain.replace(videos=[name[:5] for name in plain.names]), **grid)
    old = as_format_1(sksim.simulate(plain, **grid), tmp_path / "old.nc")
    assert (sksim.compare(old.target_score, "ranker").n_groups == 3).all()
    assert (sksim.summarize(old.target_score).low <= sksim.summarize(new.target_score).low + 1e-9).all()
