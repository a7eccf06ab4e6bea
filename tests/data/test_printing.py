import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import sksim


@pytest.fixture
def scores():
    """With idf, c beats b and a. With minmax, a beats both. b and its neighbour never differ."""
    levels = xr.DataArray(
        [[0.3, 0.6], [0.3, 0.4], [0.5, 0.4]], {"strategy": ["a", "B&b", "c"], "ranker": ["idf", "minmax"]}
    )
    noise = np.random.default_rng(0).normal(0, 0.1, (3, 2, 40))
    return levels + xr.DataArray(noise - noise.mean(axis=2, keepdims=True), dims=(*levels.dims, "target"))


@pytest.fixture
def rows(tmp_path):
    def exported(table, **options):
        sksim.export_table(table, tmp_path / "t.md", **options)
        lines = [line for line in (tmp_path / "t.md").read_text().splitlines() if line.startswith("|")]
        return [line[2:-2].replace("\\", "").split(" | ") for line in lines[:1] + lines[2:]]

    return exported


def looks(cell):
    """A cell without its interval."""
    return cell[: cell.index(" [")] + cell[cell.index("]") + 1 :]


def test_a_value_shares_its_cell_with_its_interval(rows):
    table = pd.DataFrame({"mean": [0.2372, 0.1], "low": [0.209, np.nan], "high": [0.263, np.nan], "n": 5})
    assert rows(table.set_axis(pd.Index([8.0, 16.0], name="sigma"))) == [
        ["σ", "mean"],
        ["8", "**0.237 [0.21, 0.26]**"],
        ["16", "0.100"],
    ]
    assert rows(table.assign(low=0.236, high=0.238)[:1])[1] == ["0.237 [0.236, 0.238]"]


def test_the_best_of_each_column_is_bold_and_has_the_letters_of_those_it_beats(scores, rows):
    header, *body = rows(
        sksim.summarize(scores).unstack("ranker", sort=False), tests=sksim.compare(scores, "strategy")
    )
    assert header == ["strategy", "idf", "minmax"]
    assert [[row[0], *map(looks, row[1:])] for row in body] == [
        ["(a) a", "0.300", "**0.600**<sup>bc</sup>"],
        ["(b) B&b", "0.300", "0.400"],
        ["(c) c", "**0.500**<sup>ab</sup>", "0.400"],
    ]


def test_columns_can_compete_and_the_lowest_can_be_best(scores, rows):
    options = {"tests": sksim.compare(scores, "ranker"), "along": "ranker", "lowest_is_best": True}
    header, *body = rows(sksim.summarize(scores).unstack("ranker"), **options)
    assert header[1:] == ["(a) idf", "(b) minmax"]
    assert {row[0]: [*map(looks, row[1:])] for row in body}["c"] == ["0.500", "**0.400**<sup>a</sup>"]


def test_a_star_marks_a_significant_difference(scores, rows):
    tests = sksim.compare(scores, "strategy", baseline="a")
    means = [row[2].endswith("<sup>*</sup>") for row in rows(sksim.summarize(scores), tests=tests)[1:]]
    assert means == [False, False, False, True, True, True]
    differences = [looks(row[2]) for row in rows(tests)[1:]]
    assert [row[3] for row in rows(tests)] == ["p", "1.000", "< 0.001", "< 0.001", "< 0.001"]
    assert differences == ["+0.000", "−0.200<sup>*</sup>", "+0.200<sup>*</sup>", "−0.200<sup>*</sup>"]


def test_tests_of_something_else_are_refused(scores, rows):
    for tests in (sksim.compare(scores, "ranker"), sksim.compare(scores.mean("ranker"), "strategy")):
        with pytest.raises(sksim.InputError, match="tests"):
            rows(sksim.summarize(scores), tests=tests)


def test_csv_keeps_the_columns(scores, tmp_path):
    sksim.export_table(table := sksim.summarize(scores), tmp_path / "t.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), table.reset_index(), check_dtype=False)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_latex_compiles_the_tables(scores, tmp_path):
    tests = sksim.compare(scores, "strategy")
    sksim.export_table(sksim.summarize(scores).unstack("ranker"), tmp_path / "means.tex", tests=tests)
    sksim.export_table(tests.unstack("ranker"), tmp_path / "tests.tex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{means}\par\input{tests}\end{document}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "paper.pdf").stat().st_size
