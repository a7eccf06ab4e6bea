import pytest
from PIL import Image

from sksim import InputError, open_benchmark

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
