"""Executed notebooks as single HTML files that work offline, and the index page over them.

A published report is built from a list of what may be shown, not of what may not: the notebook's own prose
and code, and the sentences, tables and charts of `sksim.views`.
"""

import ast
import json
import os
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import vl_convert
from markupsafe import Markup, escape
from nbconvert.filters import markdown2html_mistune
from nbformat import NotebookNode

from ..data.storage.store import versions
from ..data.tables import wording
from ..views.figures import MIME_TYPE
from ..views.screens import as_svg, narrowed
from .inputs import SOURCES
from .notebooks import Executed, parsed_cell
from .plan import Step

GLOSSARY = Path(__file__).with_name("templates") / "glossary.md"
_NOT_LISTED = ("out", "scheduler", "title", "credit", "publish")
_EXPOSE = "window.vegaEmbed = vegaEmbed;"
_pages = jinja2.Environment(loader=jinja2.PackageLoader("sksim.study"), autoescape=True, trim_blocks=True)


class Page(NamedTuple):
    """What all pages of a run have in common."""

    credit: str
    publish: bool


class Report(NamedTuple):
    title: str
    link: str
    findings: list[Markup]
    advice: list[Markup]
    figure: Markup
    values: dict[str, str]  # of the parameters that it ran with
    is_demo: bool
    html: str


class Block(NamedTuple):
    kind: str  # "prose", "code", "html", "finding", "advice", "chart", "svg", "image", "plain" or "withheld"
    content: Any


def report(executed: Executed, step: Step, page: Page, private: list[str]) -> Report:
    """One notebook's page. If it is published, each of the ``private`` paths stands as its last part."""
    title = step.notebook.title + (f" ({step.variant})" if step.variant else "")
    names = _public_names(private) if page.publish else {}
    blocks = [_finished(block, names) for block in _blocks(executed.node, page.publish)]
    values = {name: value for name, value in executed.values.items() if name not in _NOT_LISTED}
    sources = [values[name] for name in SOURCES if name in values]
    is_demo = set(sources) == {"none"}
    has_charts = any(block.kind == "chart" for block in blocks)
    html = render(
        "report.html",
        page,
        title=title,
        blocks=blocks,
        values=values,
        is_demo=is_demo,
        script=Markup(vl_convert.javascript_bundle(_EXPOSE)) if has_charts else "",
        home="../" * step.stem.count("/") + "index.html",
    )
    findings = [block.content for block in blocks if block.kind == "finding"]
    advice = [block.content for block in blocks if block.kind == "advice"]
    figure = _key_figure(executed.node, names)
    return Report(title, f"{step.stem}.html", findings, advice, figure, values, is_demo, html)


def _key_figure(notebook: NotebookNode, names: dict[str, str]) -> Markup:
    """The chart that stands for a notebook, as SVG with its caption."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    figures = [output for output in outputs if "sksim_figure" in output.get("metadata", {})]
    for output in sorted(figures, key=lambda output: not output.metadata.sksim_figure["key"]):
        if (block := _output(output, publish=True)) and block.kind == "svg":
            caption = _without_paths(output.metadata.sksim_figure["caption"], names)
            return _finished(block, names).content + Markup('<p class="caption">{}</p>').format(caption)
    return Markup()


def default_title(reports: list[Report]) -> str:
    if len(reports) == 1 and not any(name in reports[0].values for name in SOURCES):
        return reports[0].title
    sources = {report.values.get(name, "none") for report in reports for name in SOURCES} - {"none"}
    return f"Sketch search on {wording.listed(sorted(sources)) if sources else 'the generated demo'}"


def index(title: str, reports: list[Report], notices: list[str], files: list[str], page: Page) -> str:
    """The page that leads with every report's findings."""
    is_demo = all(report.is_demo for report in reports)
    # The advice of several runs would contradict itself, so it then stays with each.
    is_one_voice = sum(bool(report.advice) for report in reports) == 1
    glossary = Markup(markdown2html_mistune(GLOSSARY.read_text("utf-8")))
    parts = {"reports": reports, "notices": notices, "files": files, "glossary": glossary}
    return render("index.html", page, title=title, is_demo=is_demo, is_one_voice=is_one_voice, **parts)


def render(template: str, page: Page, **values: Any) -> str:
    """One of the pages in ``templates``."""
    return _pages.get_template(template).render(page=page, versions=versions(), today=date.today(), **values)


def _public_names(private: list[str]) -> dict[str, str]:
    """What stands for each private path, from the longest down."""
    names = {path: Path(path).name for path in private} | {str(Path.home()) + os.sep: "~" + os.sep}
    return {path: names[path] for path in sorted(names, key=len, reverse=True) if len(Path(path).parts) > 2}


def _finished(block: Block, names: dict[str, str]) -> Block:
    """A chart loses its paths before it is drawn, since drawing may break one over several lines."""
    content = _without_paths(block.content, names)
    return block._replace(content=Markup(as_svg(content)) if block.kind == "svg" else content)


def _without_paths(content: Any, names: dict[str, str]) -> Any:
    if not names or not isinstance(content, str | list | dict):
        return content
    if isinstance(content, list):
        return [_without_paths(item, names) for item in content]
    if isinstance(content, dict):
        return {_without_paths(key, names): _without_paths(item, names) for key, item in content.items()}
    text, written = str(content), escape if isinstance(content, Markup) else str
    for path, name in names.items():
        for spelled in (str, escape):
            text = text.replace(str(spelled(path)), str(written(name)))
    return type(content)(text)


def _blocks(notebook: NotebookNode, publish: bool) -> Iterator[Block]:
    for number, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            is_first = all(earlier.cell_type != "markdown" for earlier in notebook.cells[:number])
            text = re.sub(r"^# .+", "", cell.source) if is_first else cell.source  # the page has the title
            yield Block("prose", Markup(markdown2html_mistune(text)))
        elif cell.cell_type == "code" and not (publish and "injected-parameters" in tags):
            outputs = [block for output in cell.outputs if (block := _output(output, publish))]
            yield from (block for block in outputs if block.kind != "withheld")
            if any(block.kind == "withheld" for block in outputs):
                yield Block("withheld", None)
            source = _without_settings(cell.source) if publish and "parameters" in tags else cell.source
            yield Block("code", source)
            if any(output.get("ename") == "SystemExit" for output in cell.outputs):
                return


def _without_settings(source: str) -> str:
    """A parameters cell without its assignments, which may hold paths and addresses. The page lists the values."""
    source = source.strip()
    lines = source.splitlines()
    for statement in reversed(parsed_cell(source).body):
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            del lines[statement.lineno - 1 : statement.end_lineno]
    return "\n".join(lines).strip()


def _output(output: NotebookNode, publish: bool) -> Block | None:
    data, role = output.get("data", {}), output.get("metadata", {}).get("sksim")
    if role in ("text", "finding", "advice"):
        return Block("html" if role == "text" else role, Markup(data["text/html"]))
    if MIME_TYPE in data:
        spec = {key: value for key, value in data[MIME_TYPE].items() if key != "$schema"}
        if not publish:
            return Block("chart", [spec, narrowed(spec)])
        if "data:image" not in json.dumps(spec):
            return Block("svg", spec)
    if publish:
        return Block("withheld", None) if role == "pictures" or "image/png" in data else None
    if "text/html" in data:
        return Block("html", Markup(data["text/html"]))
    if "image/png" in data:
        return Block("image", data["image/png"])
    text = output.get("text") if output.get("name") == "stdout" else data.get("text/plain")
    return Block("plain", text) if text else None
