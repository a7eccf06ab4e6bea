"""Verdicts and advice on made-up cubes whose truth is known."""

import color_reference as reference
import pytest
from planted_cubes import as_in_the_paper, cube_of

import sksim


def verdicts(cube):
    return sksim.judge_claims(cube).verdicts.verdict.to_dict()


def test_all_claims_hold_in_the_papers_world():
    assert verdicts(cube_of(as_in_the_paper)) == dict.fromkeys(range(1, 10), "holds")


@pytest.mark.parametrize(
    ("claim", "change"),
    [
        (1, lambda a, sigma, k, r: 0.12 * (a == "Border" and sigma == 2)),
        (2, lambda a, sigma, k, r: 0.01 * (r == "minmax" and k == 1)),
        (3, lambda a, sigma, k, r: 0.06 * (a == "BorSat" and sigma == 4)),
        (4, lambda a, sigma, k, r: 0.09 * (a == "BorSat" and sigma == 16)),
        (5, lambda a, sigma, k, r: 0.04 * (a == "Cen&Sat" and r == "minmax" and k == 2)),
        (6, lambda a, sigma, k, r: 0.06 * (a == "Dominant" and sigma == 8 and k == 2)),
        (7, lambda a, sigma, k, r: 0.15 * (sigma == 4)),
        (8, lambda a, sigma, k, r: -0.08 * (a == "Border" and k == 4)),
        (9, lambda a, sigma, k, r: 0.05 * (a == "Saturated" and k == 4)),
    ],
)
def test_one_contrast_shown_false_breaks_its_claim(claim, change):
    found = verdicts(cube_of(lambda *cell: as_in_the_paper(*cell) + change(*cell)))
    assert found[claim] == "does not hold"


def test_without_effects_the_claims_are_unclear():
    found = verdicts(cube_of(lambda *cell: 0.5))
    assert [claim for claim, verdict in found.items() if verdict != "unclear"] == [2, 7]


def test_a_claim_whose_cells_are_missing_is_not_tested():
    found = verdicts(cube_of(as_in_the_paper).sel(n_circles=[1]))
    assert [claim for claim, verdict in found.items() if verdict == "not tested"] == [5, 6, 7, 8, 9]


def test_the_guide_follows_the_cube():
    assert list(sksim.drawing_guide(cube_of(as_in_the_paper), sigma=8)) == [
        "How many circles: 4 or more.",
        "Which colours: any colours in the middle.",
        "Which ranker: idf.",
    ]
    assert all(
        "no significant difference" in heading for heading in sksim.drawing_guide(cube_of(lambda *cell: 0.5))
    )


def test_the_guide_names_no_strategy_that_only_beats_a_poor_one():
    guide = sksim.drawing_guide(cube_of(lambda strategy, *cell: 0.1 if strategy == "Dominant" else 0.5))
    assert "Which colours: no significant difference." in guide


def test_the_guide_for_signatures_goes_by_peoples_error():
    guide = sksim.drawing_guide(reference.random_signatures(40))
    assert len(guide) == 3
    assert all("errors that real people make" in text for text in guide.values())


def test_a_verdict_names_the_ranker_that_was_judged():
    cube = cube_of(as_in_the_paper)
    assert set(sksim.judge_claims(cube, ranker="IDF").verdicts.verdict) == {"holds"}
    renamed = cube.assign_coords(ranker=["minmax", "cauchy"])
    judged = sksim.judge_claims(renamed, ranker="cauchy").verdicts
    assert judged.statement[5] == "cauchy beats minmax" and "idf" not in judged.to_string()
    assert set(sksim.judge_claims(renamed).verdicts.evidence) == {"The cube has no cell with ranker = idf."}
    with pytest.raises(sksim.InputError, match="Did you mean 'cauchy'"):
        sksim.judge_claims(renamed, ranker="couchy")
