import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_menus_charts_and_targets_of_a_saved_cube_are_linked(tab, tmp_path):
    path = str(tmp_path / "scores.nc")
    tab.show(f"""
grid = dict(strategies=["Random", "Center"], sigmas=[4, 16], n_circles=[1, 2], n_variations=3, top_k=6)
cube = sksim.simulate(colors, **grid)
sksim.save(cube, {path!r})
explorer = CubeExplorer({path!r}, colors, photos)
explorer
""")
    explorer = tab.widget("Cube explorer")
    explorer.get_by_label("Ranker", exact=True).select_option("minmax")
    center = explorer.get_by_role("button", name="strategy Center")
    center.click()
    expect(center).to_have_attribute("aria-pressed", "true")
    expect(explorer.get_by_label("Strategy", exact=True)).to_have_value("Center")
    explorer.get_by_role("button", name="sigma 16, n_circles 1").press("Enter")
    expect(explorer.get_by_label("Circles", exact=True)).to_have_value("1")

    tab.python("cell = cube.sel(strategy='Center', sigma=16, n_circles=1, ranker='minmax')")
    score, hardest, easiest = tab.python(
        "print(*(f'{x:.3f}' for x in (cell.score, cell.target_score.min(), cell.target_score.max())))"
    ).split()
    expect(center).to_contain_text(score)
    columns = explorer.get_by_role("region", name="Targets").locator("> div")
    expect(columns.first.locator("strong").first).to_have_text(hardest)
    expect(columns.last.locator("strong").first).to_have_text(easiest)
    expect(columns.first.get_by_alt_text("Sketch 1 of 3")).to_have_count(3)

    tab.python("explorer.cell = {'sigma': 4}")
    expect(explorer.get_by_label("Error σ", exact=True)).to_have_value("4")

    targets = explorer.get_by_role("region", name="Targets")
    with tab.busy_kernel(tmp_path / "gate"):  # the last cell's data is marked as stale
        explorer.get_by_label("Error σ", exact=True).select_option("16")
        expect(explorer.get_by_text("Waiting for the kernel")).to_be_visible()
        expect(targets).to_have_css("opacity", "0.35")
    expect(targets).to_have_css("opacity", "1")
    expect(explorer.locator("figcaption").first).to_contain_text("σ = 16")


def test_ties_are_told_and_sigma_is_rounded_and_a_wrong_path_is_named(tab):
    tab.show("""
twins = colors.take([0] * 8)
CubeExplorer(sksim.simulate(twins, strategies=["Random"], sigmas=[1 / 3], n_circles=[1], n_variations=2))
""")
    explorer = tab.widget("Cube explorer")
    expect(explorer.get_by_text("8 targets tie at")).to_have_count(2)
    assert "0.3333" in explorer.inner_text()
    assert "0.33333" not in explorer.inner_text()
    with pytest.raises(RuntimeError, match=r"InputError.*nowhere\.nc"):
        tab.show("CubeExplorer('nowhere.nc')")
