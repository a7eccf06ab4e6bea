import numpy as np
import pytest

import sksim
from sksim.study.arguments import from_command, read_study
from sksim.study.notebooks import assignments, shown
from sksim.study.parameters import COMPUTED, parsed
from sksim.study.plan import Given, make_plan


def checked(values):
    """What the colour study gets, for a dict or a study file's entries."""
    plan = make_plan([Given(*pair) for pair in values.items()] if isinstance(values, dict) else values)
    return plan.steps[0].values | plan.options


@pytest.mark.parametrize(
    "text", ["[4,8]", "[4, 8]", "4,8", "4 8", "4; 8", "(4.0, 8.0)", ["4", "8"], (4, 8), np.array([4, 8])]
)
def test_lists_as_flags_and_papermill_pass_them(text):
    assert parsed("sigmas", text, [1, 2]) == [4, 8]


@pytest.mark.parametrize(
    ("name", "default", "given", "expected"),
    [
        ("gamma", 2, "3", 3),
        ("gamma", 2, "2.5", 2.5),
        ("gamma", 2.0, 3, 3.0),
        ("gammas", [1, 2], "[3, 0.5]", [3, 0.5]),
        ("gammas", COMPUTED, "3,4", [3, 4]),
        ("flip", True, "false", False),
        ("label", "x", 2024, "2024"),
        ("label", "x", "none", "none"),
        ("limit", None, "7", 7),
        ("window", "hann", "hamming", "hamming"),
        ("bins", 10, "200", 200),
    ],
)
def test_a_notebooks_own_parameter_is_read_like_its_default(name, default, given, expected):
    assert repr(parsed(name, given, default)) == repr(expected)


def test_a_parameters_cell_is_read_as_python():
    cell = "%time 1\nphotos = None  # as in photos = 'x'\nn: int = 3\na, b = 1, 2\ndef f(c=1): d = 2\ng = [f]"
    assert assignments(cell) == {"photos": None, "n": 3, "a": COMPUTED, "b": COMPUTED, "g": COMPUTED}


def test_values_are_shown_without_their_paths():
    values = [
        "/home/me/ideas.py:mine",
        "/home/me/a.npy+/home/me/b.npy",
        "~/secret/fit.json",
        np.mean,
        "clips/*",
    ]
    assert shown(values) == "ideas.py:mine, a.npy+b.npy, fit.json, mean, clips/*"


def test_only_a_log_brings_in_the_study_of_people(tmp_path):
    def planned(**values):
        return [step.notebook.study for step in make_plan([Given(*pair) for pair in values.items()]).steps]

    (log := tmp_path / "log.csv").touch()
    assert planned() == ["color", "edges", "methods"]
    assert planned(photos=tmp_path, people=log) == ["color", *["people"] * 5]
    assert planned(photos=tmp_path, people=log, studies="time") == ["time"]


def test_a_batch_runs_each_notebook_over_the_parameters_that_it_has(tmp_path):
    for parent in "ab":
        (tmp_path / parent / "set").mkdir(parents=True)
    (tmp_path / "study.yaml").write_text("studies: color edges\neach:\n  benchmark: [a/set, b/set]\n")
    plan = make_plan(*from_command([tmp_path / "study.yaml"], [("window", "3")], [("theta", "40,inf")], {}))
    assert [step.variant for step in plan.steps[3:]] == [
        "benchmark = b/set, theta = ∞",
        "benchmark = a/set",
        "benchmark = b/set",
    ]
    assert plan.steps[3].values == {"benchmark": tmp_path / "b/set", "theta": np.inf}
    assert plan.notices == ["No notebook of this run takes window."]


def test_own_files_are_found_beside_the_study_file(tmp_path):
    (tmp_path / "my ideas.py").write_text("def last(points, weights, shuffled): return shuffled[::-1]")
    sksim.color.people.calibrated.CALIBRATION.save(tmp_path / "fit.json")
    (tmp_path / "study.yaml").write_text("strategies: random, my ideas.py:last\nrankers: [fit.json]")
    assert checked(read_study(tmp_path / "study.yaml")) == {
        "strategies": ["random", f"{tmp_path}/my ideas.py:last"],
        "rankers": [f"{tmp_path}/fit.json"],
    }


def test_other_values_as_text():
    given = {
        "publish": "false",
        "top-k": "None",
        "Theta": "inf",
        "strategies": "['censat', 'BOR&CEN']",
        "sigmas": 8,
    }
    found = checked(given)
    assert (found["publish"], found["top_k"], found["theta"]) == (False, None, float("inf"))
    assert (found["strategies"], found["sigmas"]) == (["censat", "BOR&CEN"], [8])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"sigma": "4"}, "Unknown parameter 'sigma'. Did you mean 'sigmas'?"),
        ({"sigmas": "[4, 0]"}, "sigmas must be a number above 0, not 0."),
        ({"sigmas": "nan"}, "sigmas must be a number"),
        ({"sigmas": "[]"}, "sigmas must be one or more"),
        ({"sigmas": "4,4"}, "all with different names"),
        ({"strategies": "Centre"}, "Unknown strategy 'Centre'. Did you mean 'Center'?"),
        ({"n_targets": "1.000"}, "n_targets must be a whole number"),
        ({"seed": "one"}, "seed must be a number, not 'one'."),
        ({"methods": "bets"}, "Did you mean 'best'?"),
        ({"blocks": "4,99"}, "blocks must be at most 60"),
        ({"photos": "no such folder"}, "There is no folder"),
        ({"photos": ""}, "photos is empty"),
    ],
)
def test_bad_values_get_one_clear_message(values, message):
    with pytest.raises(sksim.InputError) as caught:
        checked(values)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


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
    assert (found["photos"], found["sigmas"], found["n_targets"], found["title"]) == (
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
        checked(read_study(tmp_path / "study.yaml"))


def test_a_notebook_that_names_its_signatures_so_runs_twice_in_one_kernel(small_demo):
    cells = {"photos": str(small_demo / "photos" / "star")}
    cells["study"] = sksim.open_study(cells)
    cells["signatures"] = cells["study"].color_signatures()
    cells["photos"] = str(small_demo / "photos")
    assert len(sksim.open_study(cells).color_signatures()) == 240
    with pytest.raises(sksim.InputError, match="`signatures` is a parameter that takes a path"):
        sksim.open_study({"signatures": cells["signatures"]})


def test_a_batch_for_sharing_shows_no_folder_above_the_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = ["clients/acme/photos", "nas/photos"]
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)

    def labels(paths, publish):
        batch = [("photos", ",".join(map(str, paths)))]
        plan = make_plan(*from_command([], [("studies", "color")], batch, {"publish": publish}))
        assert not any("tmp" in step.stem + step.variant for step in plan.steps)
        return [step.setting["photos"] for step in plan.steps]

    absolute = [tmp_path / folder for folder in folders]
    assert labels(absolute, publish=True) == ["photos (1)", "photos (2)"]
    assert labels(absolute, publish=False) == labels(folders, publish=True) == folders


@pytest.mark.parametrize("text", ["[4,8],[16,32]", "[[4, 8], [16, 32]]", " [4 8]; [16 32]"])
def test_a_batch_over_lists_has_a_run_for_each_list(text, tmp_path):
    (tmp_path / "study.yaml").write_text("each:\n  sigmas: [[4, 8], [16, 32]]")
    for files, batch in [([], [("sigmas", text)]), ([tmp_path / "study.yaml"], [])]:
        steps = make_plan(*from_command(files, [("studies", "color")], batch, {})).steps
        assert [step.values["sigmas"] for step in steps] == [[4, 8], [16, 32]]


def test_a_batchs_folders_are_labelled_from_where_they_part(tmp_path):
    folders = [tmp_path / "sketchy20/photos", tmp_path / "photos1k"]
    for folder in folders:
        folder.mkdir(parents=True)
    steps = make_plan([Given("photos", folders, is_batch=True), Given("studies", "color")]).steps
    assert [step.setting["photos"] for step in steps] == ["sketchy20/photos", "photos1k"]


def test_several_folders_of_sketches_are_a_batch(tmp_path):
    steps = make_plan(
        [Given("benchmark", tmp_path), Given("sketches", ["null", tmp_path]), Given("studies", "edges")]
    ).steps
    assert [step.values["sketches"] for step in steps] == [None, tmp_path]
    assert [step.setting for step in steps] == [{"sketches": "none"}, {"sketches": tmp_path.name}]


def test_the_study_opens_the_data_that_its_parameters_name_now(small_demo):
    cells = {"photos": str(small_demo / "photos/star")}
    study = sksim.open_study(cells)
    assert len(study.collection) == 20 and study.collection is study.collection
    cells["photos"] = str(small_demo / "photos")
    assert len(study.collection) == 240
