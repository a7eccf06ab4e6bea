from markupsafe import Markup

from sksim.study import export
from sksim.study.terms import new_terms


def test_a_term_is_defined_once():
    defined = set()
    assert list(new_terms([Markup("<text>MAP</text><text>at σ&nbsp;=&nbsp;8</text>")], defined)) == [
        "σ",
        "MAP",
    ]
    assert list(new_terms([Markup("<circle/>The MAP of CenSat")], defined)) == ["strategy"]


def test_the_index_has_the_picture_then_the_advice_then_each_figure():
    def report(name, advice):
        return export.Report(
            name, "", [Markup(f"{name} found")], advice, Markup(f"{name} figure"), {}, False, ""
        )

    reports = [report("lines", []), report("colours", [Markup("Draw more circles")])]
    page = export.index("title", reports, [], [], export.Page("", True))
    parts = ["<svg", "<dfn>circle:", "Draw more circles", "lines figure", "lines found", "colours figure"]
    places = [page.index(part) for part in parts]
    assert places == sorted(places)
