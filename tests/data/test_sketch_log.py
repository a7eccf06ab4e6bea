"""Sketch CSVs, as programs, people and spreadsheets save them."""

import pandas as pd
import pytest

from sksim import InputError
from sksim.data.sketch_log import read_rows
from sksim.data.tables.formats import to_csv

HEADER = "sketch,target,x,y,color,seconds,group\n"
FIRST, SECOND = "1,één.jpg,0.5,0.25,red,12.5,told\n", "2,b.mp4,1,0,#00ff00,3,told\n"
CLEAN = HEADER + FIRST + SECOND


def read(tmp_path, content):
    (tmp_path / "log.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row[1:] for row in read_rows(tmp_path / "log.csv")]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".5", ",5").replace(".25", ",25"),
        "My log, spring\n,,,\n" + HEADER + "\n" + FIRST + ",,,,,,\n" + HEADER + SECOND,
        CLEAN.replace("\n", ",,\n").replace("sketch,", "Sketch,").replace("color", "Colour"),
        CLEAN.replace("0.25", "25%").replace("0.5", "５E-1").replace("3,told", "3,Told"),
        'note,group,seconds,color,y,x,target,sketch\n"a,\nb",told,12.5,red,.25,"0,5",één.jpg,1\n'
        ",told,3,#00ff00,0,1,b.mp4,2",
    ],
)
def test_every_spelling_gives_the_same_circles(tmp_path, text):
    assert read(tmp_path, text) == [
        ("1", "één.jpg", 0.5, 0.25, "red", 12.5, "told", "", ""),
        ("2", "b.mp4", 1, 0, "#00ff00", 3, "told", "", ""),
    ]


def test_players_and_rankers_are_read(tmp_path):
    rows = [
        "Ranker;Player;sketch;target;x;y;color",
        "idf;Zoe\u0308 ;1;a;0;0;red",
        ";ZOË;2;a;0;0;red",
        ";007;3;a;0;0;red",
    ]
    (tmp_path / "log.csv").write_text("\n".join(rows), "utf-8")
    found = [(row.player, row.ranker) for row in read_rows(tmp_path / "log.csv")]
    assert found == [("Zoë", "idf"), ("Zoë", ""), ("007", "")]


def test_names_survive_an_export(tmp_path):
    names = ["=1+1.jpg", "-a.png", "'quoted'.jpg", 'a,"b";c.jpg', "NA", "007"]
    table = pd.DataFrame({"sketch": names, "target": names, "x": 0.5, "y": 0.5, "color": "red"})
    assert [row[:2] for row in read(tmp_path, to_csv(table))] == list(zip(names, names, strict=True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header row"),
        (HEADER, "no circles"),
        (CLEAN.replace(",y,", ",down,"), "lacks y"),
        (CLEAN.replace("seconds", "x"), "two columns named x"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace("0.5", "0,5"), "line 2 has more cells"),
        (CLEAN.replace("0.5", "NaN"), "line 2: x must be a number"),
        (CLEAN.replace("12.5", '"1,250"'), "decimals or thousands"),
        ("Title\n" + CLEAN + "Total,,1.5\n", "line 5 has no target"),
        (CLEAN + '3,"' + "x" * 200_000, "line 4"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
