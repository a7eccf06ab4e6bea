import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
import vl_convert

from sksim import views

NAMES = ["a.b[0]", 'it\'s "x" \\ y', "null", "a very long name " * 8 + "ends here"]


def texts(chart, **options):
    svg = vl_convert.vegalite_to_svg(chart.to_dict(), **options)
    return {unescape(text): attributes for attributes, text in re.findall(r"<text([^>]*)>([^<]+)<", svg)}


@pytest.fixture
def table():
    index = pd.MultiIndex.from_product([NAMES, [0.5, np.inf], ["p", "q"]], names=["my.name", "theta", "set"])
    return pd.DataFrame({"mean": 0.08649, "low": 0.05, "high": 0.1}, index)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["dots", "lines", "heatmap"])
def test_every_name_is_drawn_whole_and_dark_on_white_in_the_dark_theme(table, kind):
    drawn = texts(getattr(views, kind)(table, "theta", "my.name", title="T"), theme="dark")
    assert drawn.keys() >= {*NAMES, "0.5", "∞", "set = p", "set = q", "T"}
    assert not [text for text, attributes in drawn.items() if re.search('fill="(white|#fff)"', attributes)]


def test_a_chart_rounds_as_a_sentence_does_and_takes_any_number_of_rows(table):
    many = pd.concat(dict.fromkeys(range(400), table), names=["run"])
    [rows] = views.heatmap(many, "theta", "my.name").to_dict()["datasets"].values()
    assert len(rows) == 6400
    assert {row["text"] for row in rows} == {views.number(0.08649)} == {"0.086"}


@pytest.mark.parametrize(
    ("difference", "p", "words"),
    [(0.1, 0.01, "higher"), (-0.1, 0.01, "lower"), (0.1, 0.05, "not shown"), (0.1, np.nan, "not shown")],
)
def test_a_verdict_needs_a_test_and_follows_the_sign(difference, p, words):
    assert views.verdict(pd.DataFrame({"difference": [difference], "p": p})).startswith(words)
