import pytest
from PIL import Image

from sksim import InputError, open_benchmark, read_sketch

PHOTOS = ["moon/11", "moon/12", "old town/21", "old town/12", "others/31"]
LIST = "1 moon/11.jpg\n2 moon/12.jpg\n2 old town/21.jpg\n1 old town/12.jpg\n"
EXPECTED = {"1": {"moon/11", "old town/12"}, "2": {"moon/12", "old town/21"}}


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.effect_noise((8, 8), 50).save(root / name)


def relevant(bench):
    names = [name.rpartition(".")[0] for name in bench.photos.names]
    pairs = zip(bench.queries, bench.relevant, strict=True)
    return {query.label: {names[i] for i in row.nonzero()[0]} for query, row in pairs}


@pytest.fixture
def flickr(tmp_path):
    make(tmp_path, *(f"images/{name}.jpg" for name in PHOTOS), "sketches/7/1.png", "sketches/8/2.png")
    (tmp_path / "list_images.txt").write_text(LIST)
    (tmp_path / "list_sketches.txt").write_text("1 7/1.png\n2 8/2.png\n")
    return tmp_path


def test_the_list_gives_the_classes_and_unlabelled_photos_stay(flickr):
    bench = open_benchmark(flickr)
    assert relevant(bench) == EXPECTED
    assert (len(bench.photos), bench.problems) == (5, {})
    assert [query.sketcher for query in bench.queries] == ["7", "8"]
    assert open_benchmark(flickr, sketches=flickr / "sketches").queries == bench.queries


@pytest.mark.parametrize("folder", ["resize_img", "images/source"])
def test_the_older_release_matches_on_the_id(tmp_path, folder):
    make(tmp_path, *(f"{folder}/{name}.png" for name in PHOTOS), "330sketches/1/1.png", "330sketches/1/2.png")
    (tmp_path / "groundtruth").write_text(LIST)
    assert relevant(open_benchmark(tmp_path)) == EXPECTED


def test_other_sketches_go_by_their_folder(flickr):
    make(flickr, "more/2/1.png")
    assert relevant(open_benchmark(flickr, sketches=flickr / "more")) == {"2": EXPECTED["2"]}


def test_plain_folders_are_classes(tmp_path):
    make(
        tmp_path,
        "photos/cat/a.png",
        "photos/cat/x/b.png",
        "photos/dog/a.png",
        "photos/c.png",
        "sketches/Cat/s.png",
    )
    assert relevant(open_benchmark(tmp_path)) == {"Cat": {"cat/a", "cat/x/b"}}


@pytest.mark.parametrize(
    "line",
    [
        "{0}\t{1}\r\n",
        "{0};{1};;\n;;;\n",
        '"{0}","{1}"\n',
        '{0} "{1}"\r',
        "  0{0}   {1}  \n\n",
        "{0}.0, ./{1}\n",
        "０{0} {1}\n",
        "{0} C:\\Flickr\\images\\{2}\n",
    ],
)
def test_a_list_reads_as_people_save_it(flickr, line):
    rows = [row.split(" ", 1) for row in LIST.splitlines()]
    text = "".join(line.format(label, name, name.replace("/", "\\").upper()) for label, name in rows)
    (flickr / "list_images.txt").write_bytes(text.encode("utf-8-sig"))
    assert relevant(open_benchmark(flickr)) == EXPECTED


def test_what_matches_nothing_is_reported_and_not_scored(flickr):
    make(flickr, "sketches/7/3.png", "sketches/7/4.png")
    (flickr / "images/moon/13.jpg").write_text("damaged")
    (flickr / "list_images.txt").write_text(LIST + "3 moon/13.jpg\n1 moon/31.jpg\n1 12.jpg\n#N/A 31.jpg\n")
    (flickr / "list_sketches.txt").write_text("1 7/1.png\n2 8/2.png\n3 7/3.png\n1 9/1.png\n")
    with pytest.warns(UserWarning, match="left out") as warned:
        bench = open_benchmark(flickr)
    assert relevant(bench) == EXPECTED
    assert len(warned) == 5
    assert list(bench.problems.values()) == [
        ["line 4: 1 9/1.png"],
        ["7/4.png"],
        ["#N/A others/31.jpg"],
        ["line 5: 3 moon/13.jpg", "line 6: 1 moon/31.jpg", "line 7: 1 12.jpg"],
        ["3"],
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("list_images.txt", LIST.encode("utf-16"), "Save it as UTF-8"),
        ("list_images.txt", b"moon/11.jpg 1\n", "a class and then a path"),
        ("list_images.txt", b"", "No line"),
        ("list_images.txt", b"9 moon/11.jpg\n", "No sketch .* is in a class that has photos"),
        ("list_sketches.txt", b"1 7/1.png\n2 7/1.png\n", "two classes"),
    ],
)
def test_an_unusable_list_is_refused(flickr, name, content, message):
    (flickr / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        open_benchmark(flickr)


def test_other_layouts_are_refused(flickr):
    with pytest.raises(InputError, match="no folder of photos"):
        open_benchmark(flickr / "images")
    (flickr / "list_images.txt").unlink()
    with pytest.raises(InputError, match="no list of its photos' classes"):
        open_benchmark(flickr)


def test_a_class_may_have_spaces_in_a_space_separated_list(tmp_path):
    make(tmp_path, "images/a/1.jpg", "images/a/2.jpg", "images/old town/3.jpg", "images/town/3.jpg")
    make(tmp_path, "mine/fire truck/s.png", "mine/fire balloon/s.png", "mine/fire/s.png")
    lines = [
        "fire truck images/a/1.jpg",
        "fire balloon a/2.jpg",
        "fire old town/3.jpg",
        "fire truck town/3.jpg",
    ]
    (tmp_path / "list_images.txt").write_text("\n".join(lines))
    assert relevant(open_benchmark(tmp_path, sketches=tmp_path / "mine")) == {
        "fire truck": {"a/1", "town/3"},
        "fire balloon": {"a/2"},
        "fire": {"old town/3"},
    }


@pytest.mark.parametrize(
    ("photos", "sketches"),
    [
        (["photo/tx_000000000000"], ["sketch/tx_000000000000"]),
        (["photos/tx_000000000000"], ["sketches/tx_000000000000"]),
        (
            ["256x256/photo/tx_000000000000", "256x256/photo/tx_000100000000"],
            ["256x256/sketch/tx_000000000000", "256x256/sketch/tx_000000000010"],
        ),
        (["images"], ["sketches"]),
        (["ImageResized"], ["png_ready"]),
        (["Photos/all"], ["Sketches"]),
        (["photos/all"], ["sketches/all"]),
    ],
)
def test_sketchy_and_tu_berlin_are_read_as_distributed(tmp_path, photos, sketches):
    make(tmp_path, *(f"{top}/{name}.jpg" for top in photos for name in ("cat/1", "cat/2", "hot_dog/1")))
    make(tmp_path, *(f"{top}/{name}.png" for top in sketches for name in ("cat/1", "hot dog/1")))
    bench = open_benchmark(tmp_path)
    assert relevant(bench) == {"cat": {"cat/1", "cat/2"}, "hot dog": {"hot_dog/1"}}
    assert (len(bench.photos), len(bench.queries)) == (3, 2)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["photos/cat/1.png", "photos/cat/2.png", "sketches/cat/1.png"], "Every photo is relevant"),
        (
            ["photos/train/cat/1.png", "photos/test/cat/2.png", "sketches/test/cat/1.png"],
            "splits, not classes",
        ),
        (["images/1/1.png", "images/2/2.png", "sketches/1/2.png"], "no list of its photos' classes"),
    ],
)
def test_folders_that_are_no_classes_are_refused(tmp_path, names, message):
    make(tmp_path, *names)
    with pytest.raises(InputError, match=message):
        open_benchmark(tmp_path)


PAIRS = (
    "sketch,photo\nsketches/a.png,photos/2.jpg\nsketches/b é.png,photos/1.jpg\nsketches/c.png,photos/2.jpg\n"
)


@pytest.fixture
def paired(tmp_path):
    make(tmp_path, *(f"photos/{i}.jpg" for i in "123"), *(f"sketches/{n}.png" for n in ("a", "b é", "c")))
    (tmp_path / "pairs.csv").write_text(PAIRS, "utf-8")
    return tmp_path


@pytest.mark.parametrize(
    "text",
    [
        PAIRS,
        "\ufeffMy pairs;\r\n;\r\n" + PAIRS.upper().replace(",", ";").replace("\n", "\r\n"),
        PAIRS.replace("sketches/", "C:\\data\\sketches\\").replace("photos/", "").replace(".jpg", ""),
        'note,Photo,Sketch\n,2.jpg,c.png\n"x,y",1.jpg,"b e\u0301.png"\n,2.jpg,a.png\n,2.jpg,a.png',
    ],
)
def test_pairs_read_as_people_save_them(paired, text):
    (paired / "pairs.csv").write_bytes(text.encode())
    bench = open_benchmark(paired)
    assert (bench.relevance, list(bench.levels)) == ("instance", ["instance"])
    assert [query.label for query in bench.queries] == ["2.jpg", "1.jpg", "2.jpg"]
    assert bench.relevant.tolist() == [[0, 1, 0], [1, 0, 0], [0, 1, 0]]


def test_pairs_that_match_nothing_are_reported(paired):
    (paired / "pairs.csv").write_text(PAIRS.replace("photos/1", "photos/9") + "d.png,1.jpg\n", "utf-8")
    with pytest.warns(UserWarning, match="left out"):
        bench = open_benchmark(paired)
    assert [query.file.name for query in bench.queries] == ["a.png", "c.png"]
    assert list(bench.problems.values()) == [
        ["pairs.csv, line 3: photo 'photos/9.jpg'", "pairs.csv, line 5: sketch 'd.png'"],
        ["b é.png"],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAIRS + "a.png,3.jpg\n", "line 5 gives a.png a second photo"),
        (PAIRS.removeprefix("sketch,photo\n"), "needs a header row"),
        ("sketch,photo\n", "No row of pairs.csv"),
    ],
)
def test_unusable_pairs_are_refused(paired, text, message):
    (paired / "pairs.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        open_benchmark(paired)


def test_other_sketches_bring_their_own_pairs(paired):
    make(paired, "more/a.png")
    with pytest.raises(InputError, match=r"needs a pairs\.csv in .*more"):
        open_benchmark(paired, sketches=paired / "more", relevance="instance")
    (paired / "more/pairs.csv").write_text("sketch,photo\na.png,3.jpg\n")
    assert relevant(open_benchmark(paired, sketches=paired / "more")) == {"3.jpg": {"3"}}


def test_the_demo_has_both_levels(small_demo):
    by_class, by_pair = open_benchmark(small_demo).levels.values()
    assert by_pair.queries == open_benchmark(small_demo, relevance="instance").queries
    assert (by_pair.relevant.sum(axis=1) == 1).all()
    assert (by_class.relevant >= by_pair.relevant).all()
    assert all(level._repr_html_().count("<img") == 12 for level in (by_class, by_pair))


def pairs_of(bench):
    return {query.file.name: query.label for query in bench.levels["instance"].queries}


@pytest.mark.parametrize("more", ["256x256/EXTEND_image_sketchy", "EXTEND_image_sketchy", "extended_photo"])
@pytest.mark.parametrize("repeated", [[], ["a/n1_7.jpg"]])
def test_sketchy_has_its_extension_and_its_valid_pairs(tmp_path, more, repeated):
    basic = [f"256x256/photo/tx_000/{name}.jpg" for name in ("a/n1_7", "b/n2_7")]
    sketches = [f"256x256/sketch/tx_000/{name}.png" for name in ("a/n1_7-1", "a/n1_7-2", "b/n2_7-1")]
    make(
        tmp_path, *basic, *sketches, *(f"{more}/{name}" for name in ["a/ext_1.jpg", "b/ext_1.jpg", *repeated])
    )
    (tmp_path / "info").mkdir()
    (tmp_path / "info/invalid-pose.txt").write_text("n1_7-2\r\n\r\nn9_9-9\r\n")
    bench = open_benchmark(tmp_path)
    assert (relevant(bench)["a"], len(bench.photos), len(bench.queries)) == ({"a/n1_7", "a/ext_1"}, 4, 3)
    with pytest.warns(UserWarning, match="invalid"):
        assert pairs_of(bench) == {"a/n1_7-1.png": "a/n1_7.jpg", "b/n2_7-1.png": "b/n2_7.jpg"}


@pytest.mark.parametrize(
    ("photos", "sketches", "pairs"),
    [
        ("photo", "sketch", {"7.png": "7.jpg", "7_1.png": "7_1.jpg"}),
        ("testB", "testA", {"7_1.png": "7.jpg", "7_2.png": "7.jpg", "7_1_1.png": "7_1.jpg"}),
        ("ShoeV2_photo", "ShoeV2_sketch", {"a-1_2.png": "a-1.png", "b_2.png": "b.png"}),
        (
            "images",
            "raster_sketches",
            {"1/07.jpg": "1/07.jpg", "1/08.jpg": "1/08.jpg", "2/09.jpg": "2/09.jpg"},
        ),
    ],
)
def test_instance_level_sets_pair_by_name(tmp_path, photos, sketches, pairs):
    make(
        tmp_path, *(f"{sketches}/{name}" for name in pairs), *(f"{photos}/{name}" for name in pairs.values())
    )
    bench = open_benchmark(tmp_path)
    assert (bench.relevance, pairs_of(bench)) == ("instance", pairs)


def test_other_folders_of_pictures_are_reported_and_any_two_can_be_named(tmp_path):
    make(tmp_path, *(f"{folder}/{n}.png" for folder in ("testA", "testB", "trainA", "trainB") for n in "12"))
    with pytest.warns(UserWarning, match="trainA/; trainB/"):
        open_benchmark(tmp_path)
    bench = open_benchmark(tmp_path / "trainB", tmp_path / "trainA")
    assert (pairs_of(bench), bench.problems) == ({"1.png": "1.png", "2.png": "2.png"}, {})


def test_quick_draw_is_read_as_pictures_and_as_strokes(tmp_path):
    make(tmp_path, *(f"QuickDraw_images_final/{name}/1.jpg" for name in ("hot dog", "cat")))
    make(tmp_path, "QuickDraw_sketches_final/cat/5.png")
    (tmp_path / "QuickDraw_images_final.zip").touch()
    line = '{"word": "hot dog", "drawing": [[[0, 9, 9], [0, 0, 9]]]}\n'
    (tmp_path / "QuickDraw_sketches_final/full_simplified_hot dog.ndjson").write_text(line * 2)
    bench = open_benchmark(tmp_path)
    assert [query.label for query in bench.queries] == ["cat", "hot dog", "hot dog"]
    assert read_sketch(bench.queries[-1].file.path).shape == (400, 400, 3)
