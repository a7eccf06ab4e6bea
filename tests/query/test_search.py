import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

import sksim
from sksim.edges.matching import pretrained
from sksim.query.fusion import PER_DEVIATION, PER_UNIT

SKY = [(0.5, 0.1, "skyblue"), (0.5, 0.9, "green")]


@pytest.fixture(scope="module")
def photos(small_demo):
    return sksim.open_collection(small_demo / "photos")


@pytest.fixture(scope="module")
def triangle(small_demo):
    return small_demo / "sketches/triangle/0010.png"


def bands(upper, lower):
    picture = Image.new("RGB", (160, 120), upper)
    ImageDraw.Draw(picture).rectangle((0, 60, 160, 120), fill=lower)
    return np.asarray(picture)


def shape(kind, colour):
    picture = Image.new("RGB", (160, 120), "silver")
    if kind == "disc":
        ImageDraw.Draw(picture).ellipse((40, 20, 120, 100), fill=colour)
    else:
        ImageDraw.Draw(picture).polygon([(30, 100), (80, 15), (130, 100)], fill=colour)
    return np.asarray(picture)


def collection_of(folder, pictures):
    for name, picture in pictures.items():
        Image.fromarray(picture).save(folder / f"{name}.png")
    return sksim.open_collection(folder)


@pytest.fixture
def landscapes(tmp_path):
    colours = {
        "meadow": ("skyblue", "green"),
        "lawn": ("lightskyblue", "forestgreen"),
        "upside down": ("green", "skyblue"),
        "sunset": ("orangered", "black"),
        "dusk": ("tomato", "#111111"),
        "beach": ("skyblue", "khaki"),
        "snow": ("gray", "white"),
    }
    return collection_of(tmp_path, {name: bands(*pair) for name, pair in colours.items()})


def test_one_part_alone_ranks_as_its_own_search_does(photos, triangle):
    options = {"ranker": "idf", "theta": 30, "top_k": 240}
    by_colour = sksim.search_color(sksim.extract_signatures(photos), SKY, **options)
    pd.testing.assert_frame_equal(sksim.search(photos, circles=SKY, **options), by_colour)
    assert len(by_colour) < 240
    by_lines = sksim.search_edges(photos, triangle, method="eoh")
    pd.testing.assert_frame_equal(sksim.search(photos, lines=triangle, method="eoh"), by_lines)


def test_the_fused_score_is_the_documented_sum(photos, triangle):
    def centred(**part):
        scores = sksim.search(photos, top_k=240, method="eoh", **part).set_index("name").score
        scores = scores.reindex(photos.names, fill_value=0)
        return scores - scores.mean()

    lines = centred(lines=triangle)
    expected = 2 * PER_UNIT["circles"] * centred(circles=SKY) + PER_DEVIATION["lines"] * lines / lines.std(
        ddof=0
    )
    found = sksim.search(photos, circles=SKY, lines=triangle, method="eoh")
    assert found.score.values == pytest.approx(expected.nlargest(20).values, abs=1e-4)
    assert list(found.name) == list(expected.nlargest(20).index)


def test_colour_and_lines_together_find_what_neither_does_alone(tmp_path):
    pictures = {f"{c} {kind}": shape(kind, c) for c in ("red", "navy", "green") for kind in ("disc", "peak")}
    photos = collection_of(tmp_path, pictures)
    ring = Image.new("RGB", (160, 120), "white")
    ImageDraw.Draw(ring).ellipse((40, 20, 120, 100), outline="black", width=2)
    for colour in ("red", "navy", "green"):
        found = sksim.search(photos, circles=[(0.5, 0.6, colour)], lines=np.asarray(ring), method="eoh")
        assert found.name[1] == f"{colour} disc.png"


def test_paintings_find_their_own_colours_in_their_places(landscapes):
    assert sksim.search(landscapes, painting=bands("red", "#222222")).name[1] in ("sunset.png", "dusk.png")
    assert sksim.search(landscapes, painting=bands("darkgreen", "lightblue")).name[1] == "upside down.png"


def test_white_in_a_painting_is_unpainted(landscapes):
    assert sksim.search(landscapes, painting=bands("orangered", "white")).name[1] == "sunset.png"


def test_an_example_photo_finds_itself_at_any_size(photos):
    for name in photos.names[::40]:
        halved = np.asarray(Image.fromarray(photos.read(name)).reduce(2))
        assert sksim.search(photos, painting=halved).name[1] == name


def test_paths_open_from_anywhere(landscapes, monkeypatch):
    monkeypatch.chdir("/")
    for found in (
        sksim.search(landscapes, circles=SKY),
        sksim.search_color(sksim.extract_signatures(landscapes), SKY),
        sksim.search_edges(landscapes, np.eye(50, dtype=bool), method="eoh"),
    ):
        assert list(found.columns) == ["name", "score", "path", "time"]
        assert found.time.isna().all()
        assert (sksim.read_image(found.path[1]) == landscapes.read(found.name[1])).all()


@pytest.mark.parametrize(("chosen", "twin"), [("sunset", "dusk"), ("meadow", "lawn")])
def test_feedback_alone_leads_to_the_photo_like_the_chosen_one(landscapes, chosen, twin):
    shown = ["sunset.png", "meadow.png", "snow.png"]
    found = sksim.search(landscapes, feedback=[(f"{chosen}.png", shown)])
    assert found.name[1] == f"{twin}.png"
    assert set(found.name) == set(landscapes.names) - set(shown)
    assert sksim.search(landscapes, feedback=[(f"{chosen}.png", [])]).name[1] == f"{twin}.png"


def test_passing_over_screens_turns_the_pages(photos):
    pages = []
    for _ in range(3):
        pages.append(
            list(sksim.search(photos, circles=SKY, feedback=[(None, p) for p in pages], top_k=5).name)
        )
    assert np.ravel(pages).tolist() == list(sksim.search(photos, circles=SKY, top_k=15).name)


def test_feedback_goes_by_embeddings_too(photos):
    classes = pd.get_dummies([name.split("/")[0] for name in photos.names]).to_numpy(float)
    shown = photos.names[::20]

    def of_the_chosen_class(searcher):
        found = searcher.search(feedback=[(shown[0], shown)], top_k=10)
        return found.name.str.startswith(shown[0].split("/")[0] + "/").sum()

    assert of_the_chosen_class(sksim.Searcher(photos, embeddings=classes)) >= 9
    assert of_the_chosen_class(sksim.Searcher(photos)) <= 5


def test_the_model_runs_only_for_words_and_then_once(landscapes, monkeypatch):
    calls = []

    def photo_embeddings(photos):
        calls.append(photos)
        return np.eye(len(photos))

    snow = np.eye(len(landscapes))[landscapes.names.index("snow.png")]
    monkeypatch.setattr(pretrained, "photo_embeddings", photo_embeddings)
    monkeypatch.setattr(pretrained, "text_embedding", lambda text: snow)
    feedback = [("meadow.png", ["sunset.png"])]
    sksim.search(landscapes, circles=SKY, text=" ", feedback=feedback)
    assert calls == []
    assert sksim.search(landscapes, text="winter").name[1] == "snow.png"
    assert "snow.png" in set(sksim.search(landscapes, text="cold", feedback=feedback, top_k=2).name)
    assert calls == [landscapes]


def test_signatures_alone_can_be_searched_by_colour():
    two = sksim.Signatures(
        [[160, 48, 32, 79, -108], [160, 48, 53, 80, 67]], [1, 1], [0, 1, 2], ["sky", "fire"]
    )
    searcher = sksim.Searcher(None, two)
    assert searcher.search(circles=[(0.5, 0.2, "red")])[["name", "path"]].values.tolist() == [["fire", ""]]
    assert list(searcher.search(feedback=[("sky", ["sky"])]).name) == ["fire"]
    assert searcher.search(feedback=[("sky", ["fire"])]).empty
    with pytest.raises(sksim.InputError, match="need the photos themselves"):
        searcher.search(lines=np.eye(50, dtype=bool))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({}, "The query is empty"),
        ({"circles": [], "text": "", "feedback": [(None, ["snow.png"])]}, "The query is empty"),
        ({"circles": (0.5, 0.5, "red")}, "A circle is"),
        ({"feedback": [("snow", ["snow.png"])]}, "no picture here has that name"),
        ({"feedback": ("snow.png", ["snow.png", "lawn.png"])}, "pairs"),
        ({"feedback": [("snow.png", "lawn.png")]}, "must be a list"),
        ({"painting": "missing.png"}, "missing.png"),
        ({"painting": np.ones((9, 9, 3))}, "blank"),
        ({"text": ["a", "boat"]}, "one string"),
        ({"circles": SKY, "top_k": 0}, "top_k"),
    ],
)
def test_bad_queries_are_named(landscapes, query, message):
    with pytest.raises(sksim.InputError, match=message):
        sksim.search(landscapes, **query)


def test_feedback_goes_by_the_model_for_deep_in_any_letter_case(small_demo, monkeypatch):
    photos = sksim.open_collection(small_demo / "photos")
    rows = np.random.default_rng(0).normal(size=(len(photos), 8))
    monkeypatch.setattr("sksim.edges.matching.pretrained.photo_embeddings", lambda _: rows)
    feedback = [(photos.names[0], photos.names[:5])]
    expected = sksim.Searcher(photos, embeddings=rows).search(feedback=feedback)
    assert sksim.search(photos, feedback=feedback, method="DEEP").equals(expected)
    assert not sksim.search(photos, feedback=feedback).equals(expected)


def test_circles_choose_among_all_the_photos_that_the_lines_fit(tmp_path):
    shades = [(red, 0, 240 - red) for red in range(0, 241, 8)]
    discs = {f"{colour[0]:03}": shape("disc", colour) for colour in shades}
    photos = collection_of(
        tmp_path, discs | {f"peak {colour[0]}": shape("peak", colour) for colour in shades}
    )
    ring = Image.new("RGB", (160, 120), "white")
    ImageDraw.Draw(ring).ellipse((40, 20, 120, 100), outline="black", width=2)
    reds = {}
    for colour in ("#f00000", "#0000f0"):
        found = sksim.search(photos, circles=[(0.5, 0.5, colour)] * 2, lines=np.asarray(ring), top_k=5)
        reds[colour] = found.name.str[:3].astype(int)  # which no peak's name is
    assert reds["#f00000"].min() > reds["#0000f0"].max()


def test_a_methods_options_are_passed_on(photos, triangle):
    expected = sksim.search_edges(photos, triangle, align=False)
    pd.testing.assert_frame_equal(sksim.search(photos, lines=triangle, align=False), expected)
    with pytest.raises(sksim.InputError, match="align"):
        sksim.search(photos, lines=triangle, aling=False)


def test_the_same_circles_follow_a_change_of_ranker_or_of_its_code(photos):
    side = [1]

    def mine(circles, signatures):
        return side[0] * np.arange(len(signatures))

    def first(**ranking):
        return sksim.search(photos, circles=SKY, top_k=1, **ranking).iloc[0]

    assert len({first(ranker="idf", sigma=sigma).score for sigma in (8, 16, 8)}) == 2
    assert first(ranker=mine)["name"] == photos.names[-1]
    side[0] = -1
    assert first(ranker=mine)["name"] == photos.names[0]
