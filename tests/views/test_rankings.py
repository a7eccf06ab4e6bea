import re

import numpy as np
import pytest

import sksim
from sksim import views
from sksim.edges import comparison


@pytest.fixture(scope="module")
def bench(small_demo):
    return sksim.open_benchmark(small_demo)


@pytest.fixture(scope="module")
def result(bench):
    """A perfect method, and one that turns sketch 5's ranking round and spoils the start of sketch 9's."""
    flawed = bench.relevant.astype(float)
    flawed[5] *= -1
    flawed[9, np.flatnonzero(~bench.relevant[9])[:2]] = 2
    return comparison.compare(bench, {"<b>right": bench.relevant, "flawed": flawed})


@pytest.fixture
def shown(bench, monkeypatch):
    def side_by_side(*arguments, **options):
        blocks = []
        monkeypatch.setattr("sksim.views.rankings.show", lambda html, role: blocks.append((html, role)))
        views.side_by_side(bench, *arguments, **options)
        assert all(role == "pictures" and "<b>" not in html for html, role in blocks)
        return [re.findall(r'alt="([^"]*)"', html) for html, _ in blocks]

    return side_by_side


def test_sketches_come_by_how_much_the_methods_differ_and_hits_are_marked(result, shown):
    names = result["query"].values.tolist()
    first, second = shown(result, 2, top_k=3)
    assert (first[0], second[0]) == (names[5], names[9])
    assert [caption.startswith("✓") for caption in second[1:]] == [True, True, True, False, False, True]
    assert [row[0] for row in shown(result, [names[0], names[9]])] == [names[9], names[0]]


def test_one_method_will_do_and_a_wrong_name_is_refused(bench, result, shown):
    assert (
        len(shown(result.sel(system="flawed"), 1)[0]) == len(shown(sksim.evaluate(bench, "chance"))[0]) == 6
    )
    with pytest.raises(sksim.InputError, match="Unknown sketch"):
        shown(result, "nothing.png")
