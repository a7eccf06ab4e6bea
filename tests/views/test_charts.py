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
    [
        (0.1, 0.01, "higher"),
        (-0.1, 0.01, "lower"),
        (0.1, 0.05, "not significantly"),
        (0.1, np.nan, "not significantly"),
    ],
)
def test_a_verdict_needs_a_test_and_follows_the_sign(difference, p, words):
    assert views.verdict(pd.DataFrame({"difference": [difference], "p": p})).startswith(words)


def scales(chart):
    """The domain and range of each of a chart's own scales, by channel."""
    spec = vl_convert.vegalite_to_vega(chart.to_dict())
    return {scale["name"]: (scale["domain"], scale["range"]) for scale in spec["scales"]}


def test_a_label_keeps_its_look_in_any_order_and_company():
    def looks(names):
        index = pd.MultiIndex.from_product([list(names), [1, 2]], names=["letter", "k"])
        found = scales(views.lines(pd.DataFrame({"mean": 0.5}, index), "k", "letter"))
        return dict(zip(names, zip(found["color"][1], found["shape"][1], strict=True), strict=True))

    first = looks("abcdefgh")
    assert looks("hca") == {name: first[name] for name in "hca"}
    assert len({color for color, _ in looks("axb").values()}) == 3


def test_a_heatmap_sorts_numbers_and_keeps_names_in_their_order():
    index = pd.MultiIndex.from_product([[21, 4, 9], ["z", "a"]], names=["blocks", "name"])
    found = scales(views.heatmap(pd.DataFrame({"mean": 0.5}, index), "blocks", "name"))
    assert (found["x"][0], found["y"][0]) == (["4", "9", "21"], ["z", "a"])


@pytest.mark.parametrize("n_panels", [3, 5])
def test_each_panel_has_an_axis_and_no_axis_lacks_a_panel(n_panels):
    index = pd.MultiIndex.from_product([range(n_panels), [1, 2]], names=["theta", "k"])
    svg = vl_convert.vegalite_to_svg(views.lines(pd.DataFrame({"mean": 0.5}, index), "k").to_dict())
    assert svg.count('aria-label="X-axis') == n_panels
