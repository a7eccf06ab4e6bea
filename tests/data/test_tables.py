import csv
from xml.etree import ElementTree

import mistune
import pandas as pd
import pytest

from sksim import InputError
from sksim.data.tables import export_table
from sksim.data.tables.formats import to_latex, to_markdown

NAMES = [
    "=1+1",
    "@x",
    "-2",
    "007",
    'a,"b"',
    "a|b",
    "<i>&amp;</i>",
    "*x* _y_ `z` ~~w~~",
    "[a](b)",
    "c:\\d",
    "星",
]


@pytest.fixture
def table():
    return pd.DataFrame({"=AP": -1 / 3, "wins": 4}, pd.Index(NAMES, name="class"))


def test_csv_keeps_every_digit_and_runs_no_formula(table, tmp_path):
    export_table(table, tmp_path / "t.csv")
    with open(tmp_path / "t.csv", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert header == ["class", "'=AP", "wins"]
    assert rows == [[name, -1 / 3, 4] for name in ["'=1+1", "'@x", "'-2", *NAMES[3:]]]


def test_markdown_renders_back_to_the_names(table):
    html = mistune.create_markdown(escape=False, plugins=["table", "strikethrough"])(to_markdown(table))
    rows = [[cell.text for cell in row] for row in ElementTree.fromstring(html).iterfind("tbody/tr")]
    assert rows == [[name, "-0.333", "4"] for name in NAMES]


def test_latex_escapes_commands_and_keeps_small_numbers():
    names = ["\\input{x}", "[a]_b & 5% #1 $x^2$ ~", "a--b\n\n<c>"]
    assert to_latex(pd.DataFrame({"name": names, "p": [0.25, 2e-7, float("nan")]})).splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"name & p \\",
        r"\midrule",
        r"\textbackslash{}input\{x\} & 0.250 \\",
        r"{[}a]\_b \& 5\% \#1 \$x\textasciicircum{}2\$ \textasciitilde{} & 2.0e-07 \\",
        r"a-{}-b \textless{}c\textgreater{} &  \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_columns_with_levels_get_grouped_headers():
    index = pd.MultiIndex.from_product([["Bor&Cen"], [0.5, 16.0]], names=["strategy", "σ"])
    table = pd.DataFrame({"mean": [0.9, 0.2], "n": [7, 8]}, index).unstack("σ")
    assert to_latex(table).splitlines()[2:-2] == [
        r"\multicolumn{1}{c}{} & \multicolumn{2}{c}{mean} & \multicolumn{2}{c}{n} \\",
        r"\cmidrule(lr){2-3} \cmidrule(lr){4-5}",
        r"strategy & 0.5 & 16 & 0.5 & 16 \\",
        r"\midrule",
        r"Bor\&Cen & 0.900 & 0.200 & 7 & 8 \\",
    ]
    assert to_markdown(table).startswith("| strategy | mean 0.5 | mean 16 | n 0.5 | n 16 |")


def test_an_unknown_format_is_refused(table, tmp_path):
    with pytest.raises(InputError, match=r"\.csv, \.md, \.tex"):
        export_table(table, tmp_path / "t.xlsx")
