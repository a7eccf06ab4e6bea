import nbformat
import pytest

import sksim
from sksim.study.execution import SHIPPED
from sksim.study.parameters import Parameters, checked
from sksim.study.study_file import read_study


@pytest.mark.parametrize("text", ["[4,8]", "[4, 8]", "4,8", "4 8", "4; 8", "(4.0, 8.0)", ["4", "8"], (4, 8)])
def test_lists_as_flags_and_papermill_pass_them(text):
    assert checked({"sigmas": text}).sigmas == [4, 8]


def test_more_targets_than_images_count_as_the_whole_collection():
    many = checked({"n_targets": 10**6})
    many.check_cube(5000)
    with pytest.raises(sksim.InputError, match="too large"):
        many.check_cube(10**6)


def test_other_values_as_text():
    given = {
        "publish": "false",
        "top-k": "None",
        "Theta": "inf",
        "strategies": "['censat', 'BOR&CEN']",
        "sigmas": 8,
    }
    found = checked(given)
    assert (found.publish, found.top_k, found.theta) == (False, None, float("inf"))
    assert (found.strategies, found.sigmas) == (["CenSat", "Bor&Cen"], [8])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"sigma": "4"}, "Unknown parameter 'sigma'. Did you mean 'sigmas'?"),
        ({"sigmas": "[4, 0]"}, "sigmas should be greater than 0, but it is '0'."),
        ({"sigmas": "nan"}, "sigmas should be"),
        ({"sigmas": "[]"}, "sigmas should have at least 1 item"),
        ({"sigmas": "4,4"}, "the same value twice"),
        ({"strategies": "Centre"}, "Unknown strategy 'Centre'. Did you mean 'Center'?"),
        ({"n_targets": "1.000"}, "without separators"),
        ({"n_variations": "100000"}, "too large"),
        ({"photos": "no such folder"}, "There is no folder"),
        ({"photos": ""}, "photos is empty"),
        ({"sketches": "."}, "need a benchmark"),
    ],
)
def test_bad_values_get_one_clear_message(values, message):
    with pytest.raises(sksim.InputError) as caught:
        checked(values)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebooks_parameters_are_known(path):
    [cell] = [cell for cell in nbformat.read(path, 4).cells if "parameters" in cell.metadata.get("tags", [])]
    names = {}
    exec(cell.source, {}, names)
    found = checked(names)
    if path.stem.startswith("01"):  # the size of its cube is checked by these before it runs
        assert found.model_dump() == Parameters().model_dump()


CLEAN = "photos: 2024\nsigmas: [4, 8]\nn_targets: 10\ntitle: no\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
        b"# My study\n---\nPhotos: ./2024/\nSIGMAS: 4, 8\nn-targets: 010\ntitle: 'no'\ntop_k:\n",
        b"photos:\n- '2024'\nsigmas:\n  - 4.0\n  - 8\nn targets : 10 # few\ntitle: no\ntop_k: null",
    ],
)
def test_a_study_file_as_people_save_it(tmp_path, content):
    (tmp_path / "2024").mkdir()
    (tmp_path / "study.yaml").write_bytes(content)
    found = checked(read_study(tmp_path / "study.yaml"))
    assert (found.photos, found.sigmas, found.n_targets, found.title) == (
        [tmp_path / "2024"],
        [4, 8],
        10,
        "no",
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"seed: 1\nSeed: 2", "line 2: seed is given twice"),
        (b"seed: 1\nsead: 2", "line 2: Unknown parameter 'sead'"),
        (b"photos:\nseed: 1", "line 1: photos has no value"),
        (b"sigmas:\n\t- 4", "line 2"),
        (b"title: caf\xe9", "UTF-8"),
        (b"", "name: value"),
        (b"seed = 1", "name: value"),
        (b"sigmas: &a [*a, *a]", "plain list"),
        (b"seed: !!python/object/apply:os.getpid [[]]", "plain list"),
        (b"sigmas: " + b"[" * 5000, "not valid YAML"),
        (b"#" * 200_000, "limit of 100 kB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_study_file_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "study.yaml").write_bytes(content)
    with pytest.raises(sksim.InputError, match=message):
        read_study(tmp_path / "study.yaml")
