import numpy as np
import pytest
from notebook_runs import run_cells

import sksim

pytestmark = pytest.mark.slow
QUICK = {"n_targets": 40, "n_variations": 4, "top_k": 10}


def planted(crowded):
    """Each image has a grey tuple and a vivid one at the border, and a dull one in the centre.

    The ``crowded`` ones are the same in all images, and the others are scattered.
    """
    rng = np.random.default_rng(0)
    points = np.tile([[20.0, 20, 50, 0, 0], [300, 220, 50, 70, 0], [160, 120, 50, 5, 0]], (240, 1, 1))
    for tuple_, (low, high) in {1: ((250, 0), (320, 240)), 2: ((85, 65), (235, 175))}.items():
        if tuple_ not in crowded:
            points[:, tuple_, :3] = rng.uniform((*low, 0), (*high, 100), (240, 3))
    return sksim.Signatures(points.reshape(-1, 5), np.ones(720), range(0, 721, 3))


@pytest.mark.parametrize(("crowded", "sign"), [({2}, 1), ({1}, -1)])
def test_the_stronger_cause_is_the_planted_one(small_demo, crowded, sign):
    replace = {"sksim.study.inputs.extract_signatures": lambda *_, **__: planted(crowded)}
    shown = run_cells(
        "08_failed_claims", replace, photos=small_demo / "photos", variants=["original"], **QUICK
    )
    assert shown["by_strategy"]["original"] < -0.8
    stronger = shown["stronger"].loc["original"]  # positive where vivid colours escape the crowd more
    assert sign * stronger.difference > 0 and stronger.p < 0.05


def test_every_variant_gets_a_verdict(small_demo):
    variants = ["near_duplicates", "dark_borders"]
    shown = run_cells("08_failed_claims", photos=small_demo / "photos", variants=variants, **QUICK)
    assert list(shown.variables["verdicts"]) == variants
    each, counts = shown.variables["each"], shown.variables["counts"]
    assert list(each.iloc[0]) == list(shown.variables["verdicts"]["near_duplicates"])  # sksim's own reading
    assert each.count().tolist() == [27] * 4 + [29] + [27] * 4
    assert counts["holds under"][2] == "all"
    assert len(set(shown.variables["signatures"]["near_duplicates"].groups)) == 48
