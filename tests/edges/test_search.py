import gc
import importlib.util
import pickle
import weakref

import numpy as np
import pytest
import skimage
from PIL import Image
from scipy import sparse
from skimage import color, feature
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sksim
from sksim import InputError
from sksim.edges.matching import alignment, diffusion, pixels, shape
from sksim.edges.matching.descriptors import hog_vector
from sksim.edges.matching.photo_features import describe_photos
from sksim.edges.methods import build_index
from sksim.edges.vectors import unit


@pytest.mark.parametrize("method", ["best", "eoh", "hog"])
def test_a_sketch_ranks_the_same_however_it_is_saved(bench, polygon, method, tmp_path):
    drawn = polygon(3)
    transparent = np.dstack([np.zeros_like(drawn), 255 - drawn[..., 0]])
    forms = [255 - drawn, transparent, drawn[..., 0], drawn / 255, drawn[..., 0] == 0]
    for i, form in enumerate(forms[:3]):
        Image.fromarray(form).save(tmp_path / f"{i}.png")
    expected = sksim.search_edges(bench.photos, drawn, method=method)
    for sketch in [*forms, *tmp_path.iterdir()]:
        assert sksim.search_edges(bench.photos, sketch, method=method).equals(expected)


@pytest.mark.parametrize("fill", [(255, 255, 255, 255), (0, 0, 0, 255), (0, 0, 0, 0)])
def test_a_blank_sketch_is_refused_by_name(bench, fill, tmp_path):
    Image.new("RGBA", (50, 50), fill).save(tmp_path / "nothing.png")
    with pytest.raises(InputError, match=r"nothing\.png is blank"):
        sksim.search_edges(bench.photos, tmp_path / "nothing.png")


def test_best_finds_a_shape_whatever_its_place_and_size(folder_of, polygon):
    places = {3: (70, 90), 4: (240, 150), 40: (90, 170)}
    pictures = {n: polygon(n, centre=centre, radius=50, filled=True) for n, centre in places.items()}
    photos = folder_of(pictures | {"flat": np.zeros((1, 1, 3), np.uint8)})
    for corners in places:
        for sketch in (polygon(corners, radius=110), polygon(corners, centre=(270, 40), radius=30)):
            assert sksim.search_edges(photos, sketch).name[1] == f"{corners}.png"


def test_without_alignment_a_moved_or_mirrored_sketch_keeps_its_scores(many_photos, polygon):
    sketch = polygon(3, rotation=20, radius=60)
    scores = build_index(many_photos, align=False).score(
        [sketch, np.roll(sketch, (31, -50), (0, 1)), sketch[:, ::-1].copy()]
    )
    assert np.allclose(scores[1:], scores[0], atol=1e-4)
    one_way = build_index(many_photos, mirror=False, align=False).score([sketch, sketch[:, ::-1].copy()])
    assert not np.allclose(*one_way, atol=0.01)


@pytest.mark.parametrize("ink", [np.s_[50, 60], np.s_[50], np.s_[:, 3:5], np.s_[:40]])
def test_a_dot_a_stroke_or_a_slab_is_a_sketch(folder_of, polygon, ink):
    page = np.full((100, 100), 255, np.uint8)
    page[ink] = 0
    found = sksim.search_edges(folder_of({"only": polygon(4, filled=True)}), page)
    assert np.isfinite(found.score).tolist() == [True]


def test_ink_of_any_colour_counts(polygon):
    yellow = polygon(5) | np.array([255, 255, 0], np.uint8)
    assert np.allclose(shape.describe_sketch(yellow), shape.describe_sketch(polygon(5)))


def test_best_beats_the_baselines(bench):
    maps = {
        method: float(sksim.evaluate(bench, method)["map"]) for method in ("chance", "eoh", "hog", "best")
    }
    assert 2 * maps["chance"] < min(maps["eoh"], maps["hog"])
    assert max(maps["eoh"], maps["hog"]) + 0.05 < maps["best"]


def test_a_traced_photo_is_found_first(many_photos):
    places = []
    for i in range(0, len(many_photos), 12):
        traced = feature.canny(
            color.rgb2gray(many_photos.read(i)), 2, 0.8, 0.9, use_quantiles=True, mode="nearest"
        )
        scores = build_index(many_photos).score([np.dstack([~traced] * 3).astype(np.uint8) * 255])[0]
        places.append((scores > scores[i]).sum() + 1)
    assert np.mean(np.array(places) == 1) >= 0.9


def test_a_small_collection_is_not_diffused(bench):
    assert sksim.evaluate(bench).ap.equals(sksim.evaluate(bench, diffusion=False).ap)


@pytest.mark.parametrize("degrees", range(0, 180, 13))
def test_a_ramp_votes_for_its_angle(degrees):
    y, x = np.mgrid[: pixels.SIDE, : pixels.SIDE] / pixels.SIDE
    ramp = (x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))).astype(np.float32)
    votes = pixels.orientation_map(ramp[None], shape.EVEN, True)[12, 12]
    away = (np.arange(8) - degrees / 22.5 + 4) % 8 - 4
    assert np.allclose(votes / votes.sum(), np.maximum(1 - abs(away), 0), atol=0.002)


def test_the_foreground_is_what_the_border_cannot_reach(polygon):
    planes = pixels.opponent_planes(polygon(40, filled=True))
    near = pixels.foreground_of(pixels.halved(planes))
    assert near[18:30, 18:30].min() > 0.95
    assert max(near[:5].max(), near[:, :8].max()) < 0.01
    box = shape.windows_of(pixels.orientation_map(planes, shape.EVEN, True), shape.BOXES)[1]
    assert np.allclose(box, [[40 / 240, 200 / 240], [80 / 320, 240 / 320]], atol=0.07)


def test_diffusion_lifts_the_lookalikes_of_a_match():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(20), 15)
    rows = unit(np.eye(20)[group] + rng.normal(0, 0.05, (300, 20)))
    graph = diffusion.neighbour_graph(lambda: [rows], "groups", 0)
    assert (group[graph.nonzero()[0]] == group[graph.nonzero()[1]]).all()
    scores = rng.normal(0, 0.1, (1, 300))
    scores[0, :6] = 0.5
    order = np.argsort(-diffusion.diffuse(graph, scores)[0])
    assert set(range(15)) <= set(order[:30])
    assert np.allclose(diffusion.diffuse(sparse.csr_array((300, 300)), scores), scores)


def test_embeddings_of_ones_own_need_no_model(bench):
    classes = np.unique([name.split("/")[0] for name in bench.photos.names], return_inverse=True)[1]
    ideal = np.eye(12)[classes] + np.random.default_rng(0).normal(0, 0.05, (len(classes), 12))
    assert sksim.evaluate(bench, "deep", embeddings=ideal)["map"] > sksim.evaluate(bench)["map"] + 0.2
    with pytest.raises(InputError, match="a row of finite numbers for each of the 240 photos"):
        sksim.evaluate(bench, "deep", embeddings=ideal[1:])


def test_deep_says_what_to_install(bench, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="`deep` extra"):
        sksim.evaluate(bench, "deep")


def coarse(images):
    return images[:, ::40, ::40].reshape(len(images), -1).astype(float)


def test_a_transformer_is_fitted_on_a_copy_and_compared_by_cosine(bench, polygon):
    pipeline = make_pipeline(FunctionTransformer(coarse), PCA(5, svd_solver="full"))
    found = sksim.search_edges(bench.photos, polygon(3), method=pipeline, top_k=5)
    assert not hasattr(pipeline[-1], "components_")
    rows = pipeline.fit_transform(np.stack([bench.photos.read(name) for name in bench.photos.names]))
    expected = cosine_similarity(pipeline.transform(polygon(3)[None]), rows)[0]
    assert np.allclose(found.score, np.sort(expected)[:-6:-1], atol=1e-5)


def test_a_descriptor_can_come_from_a_file(folder_of, polygon, tmp_path):
    (tmp_path / "mine.py").write_text("def ink(image):\n    return 255 - image[::2, ::2, 0]\n")
    photos = folder_of({n: polygon(n) for n in (3, 4, 5)})
    found = sksim.search_edges(photos, polygon(4), method=f"{tmp_path}/mine.py:ink")
    assert (found.name[1], found.score[1]) == ("4.png", pytest.approx(1))


def test_an_index_is_kept_but_never_stale(folder_of, polygon, monkeypatch):
    photos = folder_of({"a": polygon(3, filled=True), "b": polygon(4, filled=True)})
    index = build_index(photos)
    assert build_index(photos, "BEST", crop=True) is index
    assert sksim.search_edges(photos, polygon(3), method=index).name[1] == "a.png"
    with monkeypatch.context() as patch:
        patch.setattr("sksim.data.media.copies.read_image", None)  # a second run decodes no photo
        assert sksim.search_edges(sksim.open_collection(photos.folders), polygon(3)).name[1] == "a.png"
    swapped = folder_of({"b": polygon(3, filled=True), "a": polygon(4, filled=True)})
    assert sksim.search_edges(swapped, polygon(3)).name[1] == "b.png"
    with pytest.raises(InputError, match="other photos"):
        sksim.search_edges(swapped, polygon(3), method=index)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "hgo"}, "Did you mean 'hog'"),
        ({"method": "eoh", "block": 4}, "Did you mean 'blocks'"),
        ({"method": "hog", "bins": 4}, "no options"),
        ({"mirror": "no"}, "True or False"),
        ({"top_k": 0}, "top_k"),
        ({"method": 3}, "scikit-learn transformer"),
        ({"method": lambda image: [np.nan]}, "finite"),
        ({"method": lambda image: np.unique(image)}, "one length"),
        ({"method": "absent.py:x"}, "no file"),
        ({"sketch": "absent.png"}, "no sketch file"),
        ({"sketch": np.full((4, 4), 7.0)}, "floats in 0..1"),
    ],
)
def test_bad_input_is_named(bench, polygon, arguments, message):
    with pytest.raises(InputError, match=message):
        sksim.search_edges(bench.photos, **{"sketch": polygon(3)} | arguments)


@pytest.mark.parametrize("method", ["best", "eoh"])
def test_an_index_goes_with_its_collection(small_demo, method):
    photos = sksim.open_collection(small_demo / "photos" / "star")
    sksim.search(photos, lines=np.eye(30), circles=[(0.5, 0.5, "red")], method=method)
    index = build_index(photos, method)
    assert build_index(photos, method) is index
    assert pickle.loads(pickle.dumps(photos)).names == photos.names
    alive = weakref.ref(photos)
    del photos, index
    gc.collect()
    assert alive() is None


def test_hog_is_scikit_images(polygon):
    for picture in [
        skimage.data.coffee(),
        skimage.data.astronaut(),
        polygon(4, rotation=45),
        polygon(4, filled=True),
    ]:
        grey = np.asarray(Image.fromarray(picture).convert("F").resize((128, 128), Image.Resampling.BILINEAR))
        expected = skimage.feature.hog(grey, pixels_per_cell=(16, 16), cells_per_block=(2, 2))
        np.testing.assert_allclose(hog_vector(picture), expected, atol=1e-5)


@pytest.mark.parametrize("foreground", [False, True])
@pytest.mark.parametrize("strength", [False, True])
def test_each_ablation_gets_its_own_edges(folder_of, strength, foreground):
    picture = skimage.data.coffee()[:96, :96]
    [found] = describe_photos(folder_of({"a": picture}), strength=strength, foreground=foreground)
    planes = pixels.opponent_planes(picture)
    weights = pixels.edge_weights(pixels.foreground_of(pixels.halved(planes))) if foreground else shape.EVEN
    votes = pixels.orientation_map(planes, weights, strength)
    assert np.array_equal(found["layout"], alignment.as_bytes(alignment.describe_layout(votes)))
