import re

from playwright.sync_api import expect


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
    explorer.locator("path[aria-roledescription='rect mark'][aria-label*='strategy: Center']").click()
    expect(explorer.get_by_label("Strategy", exact=True)).to_have_value("Center")
    explorer.locator("text[aria-label*='σ: 16; Circles: 1']").click()
    expect(explorer.get_by_label("Circles", exact=True)).to_have_value("1")

    tab.python("cell = cube.sel(strategy='Center', sigma=16, n_circles=1, ranker='minmax')")
    score, hardest, easiest = tab.python(
        "print(*(f'{x:.3f}' for x in (cell.score, cell.target_score.min(), cell.target_score.max())))"
    ).split()
    expect(
        explorer.locator("path[aria-roledescription=point][aria-label*='strategy: Center']")
    ).to_have_attribute("aria-label", re.compile(f"score: {score}"))
    columns = explorer.get_by_role("region", name="Targets").locator("> div")
    expect(columns.first.locator("strong").first).to_have_text(hardest)
    expect(columns.last.locator("strong").first).to_have_text(easiest)
    expect(columns.first.get_by_alt_text("Sketch 1 of 3")).to_have_count(3)

    tab.python("explorer.cell = {'sigma': 4}")
    expect(explorer.get_by_label("Error σ", exact=True)).to_have_value("4")
