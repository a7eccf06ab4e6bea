import color_reference as reference
import numpy as np
import pytest

import sksim
from sksim.color.advice.strategies import distinctive
from sksim.color.sketching import Person
from sksim.color.strategies import BASIC, STRATEGIES, UNIONS, inside, named_strategy, saturated, union

POINTS = np.array(
    [
        [10, 10, 50, 0, 0],  # 0: border, grey, the heaviest alone
        [80, 60, 80, -10, -20],  # 1: the centre's corner, pale blue
        [160, 120, 50, 70, 50],  # 2: centre, vivid red
        [300, 120, 85, -10, -25],  # 3: border, pale blue like 1
        [160, 181, 40, -40, 30],  # 4: just below the centre, green
    ],
    "f4",
)
WEIGHTS = np.array([0.35, 0.15, 0.15, 0.25, 0.1], "f4")
SHUFFLED = np.array([3, 2, 4, 0, 1])


@pytest.mark.parametrize(
    ("name", "order"),
    {
        "Random": [3, 2, 4, 0, 1],
        "Dominant": [3, 1, 0, 2, 4],
        "Saturated": [2, 4, 3, 1, 0],
        "Border": [3, 4, 0],
        "Center": [2, 1],
        "BorDom": [3, 0, 4],
        "BorSat": [4, 3, 0],
        "CenDom": [1, 2],
        "CenSat": [2, 1],
        "Bor&Cen": [3, 2, 4, 1, 0],
        "Dom&Sat": [3, 2, 1, 4, 0],
        "Bor&Dom": [3, 1, 4, 0, 2],
        "Bor&Sat": [3, 2, 4, 1, 0],
        "Cen&Dom": [2, 3, 1, 0, 4],
        "Cen&Sat": [2, 4, 1, 3, 0],
    }.items(),
)
def test_orders_worked_out_by_hand(name, order):
    assert STRATEGIES[name](POINTS, WEIGHTS, SHUFFLED).tolist() == order


def test_parts_compose_into_new_strategies():
    top = inside(lambda points: points[:, 1] < 100, saturated)
    assert union(top, BASIC["Center"])(POINTS, WEIGHTS, SHUFFLED).tolist() == [1, 2, 0]


def test_border_and_centre_split_one_random_order_and_unions_never_repeat():
    signatures = reference.random_signatures(60)
    for target in range(60):
        orders = {
            name: Person(strategy).order(signatures[target], signatures, target, 3)
            for name, strategy in STRATEGIES.items()
        }
        assert orders["Border"] == tuple(i for i in orders["Random"] if i not in orders["Center"])
        assert all(sorted(orders[name]) == sorted(orders["Random"]) for name in UNIONS)


def order_of(strategy, signatures, target=0):
    return Person(named_strategy(strategy)[1]).order(signatures[target], signatures, target, seed=0)


def test_distinctive_draws_what_is_rare_and_then_what_the_remaining_rivals_lack():
    common, rare, twin, other = (
        [160, 120, 50, 0, 0],
        [40, 40, 50, 60, 0],
        [44, 40, 50, 60, 0],
        [280, 200, 20, 0, -50],
    )
    images = [
        [common, twin, other, rare],
        *[[common, other]] * 5,
        [common, rare],
        [common, rare],
        *[[common]] * 9,
    ]
    offsets = np.cumsum([0, *map(len, images)])
    signatures = sksim.Signatures(np.vstack(images), np.ones(offsets[-1]), offsets)
    assert order_of("Distinctive", signatures)[:2] == (
        1,
        2,
    )  # not `rare` beside its twin, which the same two have
    assert order_of(inside(lambda points: points[:, 0] > 100, distinctive), signatures) == (2, 0)


def test_striking_draws_what_is_vivid_or_out_of_place_and_then_another_colour():
    red, same_red, blue, grey = (
        [50, 120, 50, 60, 40],
        [250, 120, 50, 58, 40],
        [160, 120, 50, 0, -40],
        [9, 120, 50, 0, 0],
    )
    assert order_of("Striking", sksim.Signatures([grey, same_red, blue, red], [1] * 4, [0, 4]))[:2] == (3, 2)
    assert (
        order_of("Striking", sksim.Signatures([[9, 230, 10, 0, 0], [9, 10, 10, 0, 0]], [1, 1], [0, 2]))[0]
        == 1
    )


def test_a_strategy_of_ones_own_can_see_the_collection():
    def by_number(points, weights, shuffled, signatures, target):
        return [len(signatures) - target - 1]

    assert order_of(union(by_number), sksim.Signatures(np.eye(5), [1] * 5, [0, 3, 4, 5])) == (2,)
