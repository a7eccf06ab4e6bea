import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import sksim
from sksim.data.media import copies


def write(path, grey=100, size=(8, 6)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, (grey,) * 3).save(path, "BMP")


def greys(folder, setting=1):
    photos = sksim.open_collection(folder)
    found = photos.describe(
        lambda images: [image.mean() * setting for image in images], key=("grey", setting)
    )
    return dict(zip(photos.names, np.concatenate(found).tolist(), strict=True))


@pytest.fixture
def decoded(monkeypatch, empty_cache):
    """The names of the files that are decoded."""
    names, read_image = [], copies.read_image
    monkeypatch.setattr(
        copies,
        "read_image",
        lambda path, **options: names.append(os.path.basename(path)) or read_image(path, **options),
    )
    return names


def test_a_messy_folder(tmp_path):
    good = ["2024/a.bmp", "2025/a.bmp", "dot.BMP", "my trip/été 写真.bmp"]
    for name in [*good, ".hidden.bmp", "2024/._a.bmp", ".thumbnails/a.bmp"]:
        write(tmp_path / name, size=(1, 1))
    (tmp_path / "cut.bmp").write_bytes((tmp_path / "dot.BMP").read_bytes()[:-3])
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / "2024/loop").symlink_to(tmp_path)
    (tmp_path / "1 shortcut").symlink_to(tmp_path / "2025")
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nowhere")
    (tmp_path / "self.jpg").symlink_to(tmp_path / "self.jpg")
    os.mkfifo(tmp_path / "pipe.jpg")
    before = {path: path.lstat().st_mtime_ns for path in tmp_path.iterdir()}

    photos = sksim.open_collection(tmp_path)
    assert photos.names == sksim.extract_signatures(photos).names == good
    assert list(photos.skipped) == ["cut.bmp", "empty.jpg", "gone.jpg", "notes.txt", "pipe.jpg", "self.jpg"]
    assert "truncated" in photos.skipped["cut.bmp"]
    assert str(tmp_path) not in str(photos.skipped)
    assert photos.read("my trip/été 写真.bmp").tolist() == [[[100] * 3]]
    assert before == {path: path.lstat().st_mtime_ns for path in tmp_path.iterdir()}


def test_a_name_that_is_not_utf8_can_be_saved(tmp_path):
    write(tmp_path / "photos" / os.fsdecode(b"caf\xe9.bmp"))
    sksim.extract_signatures(sksim.open_collection(tmp_path / "photos")).save(tmp_path / "s.nc")
    assert sksim.Signatures.load(tmp_path / "s.nc").names == ["caf\\xe9.bmp"]


def test_several_folders_keep_their_files_apart_and_count_each_once(tmp_path):
    for name in ["x/pictures/a.bmp", "y/pictures/a.bmp", "z/a.bmp", "z/inner/b.bmp"]:
        write(tmp_path / name)
    folders = [tmp_path / name for name in ["x/pictures", "y/pictures", "z", "z/inner", "z"]]
    assert sksim.open_collection(folders).names == [
        "pictures (1)/a.bmp",
        "pictures (2)/a.bmp",
        "z/a.bmp",
        "z/inner/b.bmp",
    ]


def test_a_folder_with_nothing_readable_is_an_error(tmp_path):
    with pytest.raises(sksim.InputError, match="There is no folder"):
        sksim.open_collection(tmp_path / "missing")
    with pytest.raises(sksim.InputError, match="It is empty"):
        sksim.open_collection(tmp_path)
    (tmp_path / "a.jpg").write_text("text")
    with pytest.raises(sksim.InputError, match=r"no readable photo.*a\.jpg: not an image"):
        sksim.extract_signatures(sksim.open_collection(tmp_path))


def test_only_new_files_are_decoded(tmp_path, decoded):
    for i in range(70):
        write(tmp_path / f"{i}.bmp", i)
    (tmp_path / "bad.bmp").touch()
    first = greys(tmp_path)
    assert len(decoded) == 71
    decoded.clear()
    assert list(sksim.open_collection(tmp_path).skipped) == ["bad.bmp"]
    assert greys(tmp_path) == first == {f"{i}.bmp": i for i in range(70)}
    assert decoded == []
    write(tmp_path / "new.bmp", 200)
    assert greys(tmp_path)["new.bmp"] == 200
    assert decoded == ["new.bmp"]


def test_no_change_leaves_a_stale_result(tmp_path):
    for name, grey in {"a": 1, "b": 2, "c": 3, "d": 4}.items():
        write(tmp_path / f"{name}.bmp", grey)
    greys(tmp_path)
    old = (tmp_path / "a.bmp").stat()
    write(tmp_path / "a.bmp", 9)  # the same size, and the same date too
    os.utime(tmp_path / "a.bmp", ns=(old.st_atime_ns, old.st_mtime_ns))
    (tmp_path / "c.bmp").replace(tmp_path / "b.bmp")
    (tmp_path / "d.bmp").unlink()
    assert greys(tmp_path) == {"a.bmp": 9, "b.bmp": 3}
    assert greys(tmp_path, setting=2) == {"a.bmp": 18, "b.bmp": 6}


def test_a_problem_of_the_moment_is_not_remembered(tmp_path, monkeypatch):
    write(tmp_path / "a.bmp"), write(tmp_path / "b.bmp")
    read_image = copies.read_image

    def flaky(path, **options):
        if path.endswith("a.bmp"):
            raise OSError(5, "Input/output error")
        return read_image(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(copies, "read_image", flaky)
        assert list(greys(tmp_path)) == ["b.bmp"]
    assert list(greys(tmp_path)) == ["a.bmp", "b.bmp"]


@pytest.mark.parametrize("damage", ["header", "truncation", "value"])
def test_a_damaged_cache_costs_only_time(tmp_path, empty_cache, decoded, damage):
    for i in range(200):
        write(tmp_path / f"{i}.bmp", i)
    expected = greys(tmp_path)
    for path in empty_cache.iterdir():
        content = path.read_bytes()
        changed = content.replace(np.float32(77).tobytes(), np.float32(78).tobytes())
        path.write_bytes({"header": b"junk" * 999, "truncation": content[:9000], "value": changed}[damage])
    assert greys(tmp_path) == expected
    decoded.clear()
    assert greys(tmp_path) == expected
    assert decoded == []


def test_without_a_usable_cache_the_result_is_the_same(tmp_path, monkeypatch):
    write(tmp_path / "photos/a.bmp")
    (tmp_path / "file").touch()
    monkeypatch.setenv("SKSIM_CACHE", str(tmp_path / "file/cache"))
    with pytest.warns(UserWarning, match="without the cache"):
        assert greys(tmp_path / "photos") == {"a.bmp": 100}


def test_a_full_cache_disk_keeps_what_is_there(tmp_path, empty_cache, decoded, monkeypatch):
    write(tmp_path / "first.bmp")
    greys(tmp_path)
    for i in range(200):
        shutil.copy(tmp_path / "first.bmp", tmp_path / f"{i}.bmp")
    connect = sqlite3.connect

    def cramped(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA max_page_count = 1")
        return db

    monkeypatch.setattr(sqlite3, "connect", cramped)
    with pytest.warns(UserWarning, match="full"):
        assert len(greys(tmp_path)) == 201
        greys(tmp_path)
    assert decoded.count("first.bmp") == 1


def test_runs_at_once_share_the_cache(tmp_path, empty_cache):
    for i in range(200):
        write(tmp_path / f"{i}.bmp", i)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(greys, [tmp_path] * 4)) == [{f"{i}.bmp": i for i in range(200)}] * 4


def test_single_files_and_folders_mix(tmp_path):
    for name in ["x/a.bmp", "y/a.bmp", "z/b.bmp", "z/c.bmp"]:
        write(tmp_path / name)
    alone = sksim.open_collection(str(tmp_path / "x/a.bmp"))
    assert (alone.names, alone.paths) == (["a.bmp"], [str(tmp_path / "x/a.bmp")])
    mixed = sksim.open_collection([tmp_path / name for name in ["x/a.bmp", "y/a.bmp", "z", "z/b.bmp"]])
    assert mixed.names == ["a (1).bmp", "a (2).bmp", "z/b.bmp", "z/c.bmp"]
    assert mixed.paths == [str(tmp_path / name) for name in ["x/a.bmp", "y/a.bmp", "z/b.bmp", "z/c.bmp"]]
    assert mixed.skipped == {"b.bmp": "the same file as z/b.bmp"}
    (tmp_path / "notes.txt").touch()
    with pytest.raises(sksim.InputError, match=r"notes\.txt: not a supported image or video type"):
        sksim.open_collection(tmp_path / "notes.txt")


def test_a_librarys_copies_are_passed_over_and_listed(tmp_path):
    originals = ["2024/a.bmp", "Photos.photoslibrary/originals/0/b.bmp", "recycled/c.bmp", "thumbs/7/d.bmp"]
    copies = {
        "#recycle/": "a recycle bin",
        "#snapshot/": "earlier versions of files",
        "$Recycle.Bin/": "a recycle bin",
        "2024/@eaDir/": "thumbnails or previews",
        "@Recycle/": "a recycle bin",
        "Catalog Previews.lrdata/": "thumbnails or previews",
        "Photos.photoslibrary/resources/": "thumbnails or previews",
    }
    for name in [*originals, *(f"{folder}deep/a.bmp" for folder in copies)]:
        write(tmp_path / name)
    (tmp_path / "0 favourite.bmp").symlink_to(tmp_path / "2024/a.bmp")
    photos = sksim.open_collection(tmp_path)
    assert photos.names == originals
    assert photos.skipped == {"0 favourite.bmp": "the same file as 2024/a.bmp"} | {
        folder: f"passed over as {kind}" for folder, kind in copies.items()
    }
    assert sksim.open_collection(tmp_path / "#recycle").names == ["deep/a.bmp"]


def test_subfolders_are_found_on_a_drive_without_inode_numbers(tmp_path, monkeypatch):
    for name in ["a.bmp", "x/b.bmp", "y/c.bmp"]:
        write(tmp_path / name)
    (tmp_path / "x/loop").symlink_to(tmp_path)
    real_stat = os.stat

    def without_inode(*arguments, **options):
        mode, _, *rest = real_stat(*arguments, **options)
        return os.stat_result((mode, 0, *rest))

    monkeypatch.setattr(os, "stat", without_inode)
    assert sksim.open_collection(tmp_path).names == ["a.bmp", "x/b.bmp", "y/c.bmp"]


def test_a_large_photo_is_decoded_once_and_no_result_depends_on_that(tmp_path, empty_cache, decoded):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (900, 1200, 3), np.uint8)).save(
        tmp_path / "a.jpg"
    )
    photos = sksim.open_collection(tmp_path)
    first = sksim.extract_signatures(photos)
    sksim.extract_signatures(photos, merge_distance=30)
    sksim.search_edges(photos, np.eye(30))
    assert photos.read(0, at_least=(320, 240)).shape == (448, 597, 3)
    assert len(decoded) == 1
    assert photos.read(0).shape == (900, 1200, 3)
    for path in empty_cache.glob("signatures*"):
        path.unlink()
    assert sksim.extract_signatures(photos).fingerprint == first.fingerprint
