"""The layout of docs/architecture.md: imports run one way, the core stands alone, and there is one API."""

import ast
import importlib
import re
import runpy
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
FILES = sorted((ROOT / "sksim").rglob("*.py"))
LEVELS = [["cli"], ["study"], ["views"], ["query", "datasets"], ["color", "edges"], ["stats"], ["data"]]
CORE = ["color", "color/_engine", "edges", "stats"]


def name_of(path):
    return path.relative_to(ROOT / "sksim").with_suffix("").as_posix()


def folder_of(name):
    return name.rpartition("/")[0] or name


def imports_of(path):
    """The package's files that a file imports, also within a function or in its stub."""
    stub = path.with_suffix(".pyi")
    for node in ast.walk(ast.parse(path.read_text() + (stub.read_text() if stub.exists() else ""))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                places = [base / alias.name, base]
                files = (
                    each for place in places for each in (place.with_suffix(".py"), place / "__init__.py")
                )
                yield name_of(next(file for file in files if file.exists()))


# The package's own __init__ only lists the public names, and gives the version.
IMPORTS = {
    name_of(path): set(imports_of(path)) - {"__init__"} for path in FILES if name_of(path) != "__init__"
}


def test_no_two_files_or_folders_import_each_other_even_by_way_of_others():
    folders = defaultdict(set)
    for name, imported in IMPORTS.items():
        if name != "views/__init__":  # which offers the widgets, as views.widgets
            folders[folder_of(name)] |= set(map(folder_of, imported)) - {folder_of(name)}
    for graph in (IMPORTS, folders):
        assert len(list(TopologicalSorter(graph).static_order())) >= len(graph)


def test_imports_run_down_the_parts():
    level = {part: number for number, parts in enumerate(LEVELS) for part in parts}
    for name, imported in IMPORTS.items():
        part = name.partition("/")[0]
        for other in {each.partition("/")[0] for each in imported} - {part}:
            assert level[other] > level[part], (name, other)


def test_the_core_is_small_and_needs_only_data():
    core = [path for path in FILES if folder_of(name_of(path)) in CORE]
    needed = {folder_of(other) for path in core for other in IMPORTS[name_of(path)]}
    assert {folder for folder in needed - set(CORE) if not folder.startswith("data")} == set()
    lines = sum(len(path.read_text().splitlines()) for path in core)
    assert lines < 5500
    stated = re.search(r"about ([\d,]+) lines", (ROOT / "docs/architecture.md").read_text())[1]
    assert int(stated.replace(",", "")) == pytest.approx(lines, abs=100)


def test_only_the_colour_core_reaches_into_its_engine_and_data_has_no_html():
    users = {
        folder_of(name) for name, imported in IMPORTS.items() if any("_engine" in each for each in imported)
    }
    assert users == {"color", "color/_engine"}
    assert not [
        path
        for path in (ROOT / "sksim/data").rglob("*.py")
        if re.search("</(div|p|td)>|<img", path.read_text())
    ]


def test_a_folder_has_at_most_16_modules():
    assert max(len(list(path.parent.glob("*.py"))) for path in FILES) <= 16


def examples():
    for path in ROOT.glob("notebooks/*.ipynb"):
        yield from (cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        yield from re.findall(r"^```python\n(.*?)^```", path.read_text(), re.S | re.M)


def test_the_notebooks_and_the_manual_use_only_the_names_of_the_api_reference():
    packages = runpy.run_path(ROOT / "docs/generate.py")["PACKAGES"]
    exported = {(package, name) for package in packages for name in importlib.import_module(package).__all__}
    used = set()
    for node in (node for source in examples() for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("sksim"):
            used |= {(node.module, alias.name) for alias in node.names}
        elif isinstance(node, ast.Import):
            assert not [alias.name for alias in node.names if alias.name.startswith("sksim.")]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in ("sksim", "views"):
            used.add(({"sksim": "sksim", "views": "sksim.views"}[node.value.id], node.attr))
    assert len(used) > 60 and used - exported == set()
    assert not {name for _, name in used} & {"color", "edges", "data"}  # which would lead past the reference
