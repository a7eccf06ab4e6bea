"""Executed notebooks as single HTML files that work offline, and the index page over them.

A published report is built from a list of what may be shown, not of what may not: the notebook's own prose
and code, and the sentences, tables and charts of `sksim.views`.
"""

import json
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import vl_convert
from markupsafe import Markup
from nbconvert.filters import markdown2html_mistune
from nbformat import NotebookNode

from ..data.store import versions
from ..views.figures import MIME_TYPE
from .inputs import Study

_EXPOSE = "window.vegaEmbed = vegaEmbed;"
_pages = jinja2.Environment(loader=jinja2.PackageLoader("sksim.study"), autoescape=True, trim_blocks=True)


class Report(NamedTuple):
    title: str
    link: str
    findings: list[Markup]
    html: str


class Block(NamedTuple):
    kind: str  # "prose", "code", "html", "finding", "chart", "image", "plain" or "withheld"
    content: Any


def data_name(study: Study) -> str:
    """A short name for the study's data: its folder's, never its path."""
    source = next(iter(study.photos), None) or study.benchmark
    return study.signatures.stem if study.signatures else source.name or "photos" if source else "demo"


def report(notebook: NotebookNode, study: Study, *, link: str, variant: str = "") -> Report:
    """One notebook's page."""
    heading = re.match(r"# (.+)", notebook.cells[0].source)
    title = (heading[1] if heading else Path(link).stem) + (f" ({variant})" if variant else "")
    blocks = list(_blocks(notebook, study.publish))
    script = (
        Markup(vl_convert.javascript_bundle(_EXPOSE))
        if any(block.kind == "chart" for block in blocks)
        else ""
    )
    home = "../" * link.count("/") + "index.html"
    html = _render("report.html", study, title=title, blocks=blocks, script=script, home=home)
    return Report(title, link, [block.content for block in blocks if block.kind == "finding"], html)


def index(study: Study, reports: list[Report], left_out: list[str], files: list[str]) -> str:
    """The page that leads with every report's findings."""
    given = {name: _shown(getattr(study, name)) for name in sorted(study.model_fields_set)}
    settings = {
        name: value for name, value in given.items() if name not in ("title", "credit", "out", "scheduler")
    }
    title = study.title or f"Sketch search on {'the generated demo' if study.is_demo else data_name(study)}"
    return _render(
        "index.html", study, title=title, reports=reports, left_out=left_out, files=files, settings=settings
    )


def _render(template: str, study: Study, **values: Any) -> str:
    return _pages.get_template(template).render(
        study=study, versions=versions(), today=date.today(), **values
    )


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return value.name if isinstance(value, Path) else f"{value:g}" if isinstance(value, float) else str(value)


def _blocks(notebook: NotebookNode, publish: bool) -> Iterator[Block]:
    for number, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown":
            text = re.sub(r"^# .+", "", cell.source) if number == 0 else cell.source
            yield Block("prose", Markup(markdown2html_mistune(text)))
        elif cell.cell_type == "code" and not (
            publish and "injected-parameters" in cell.metadata.get("tags", [])
        ):
            outputs = [block for output in cell.outputs if (block := _output(output, publish))]
            yield from (
                block
                for i, block in enumerate(outputs)
                if block.kind != "withheld" or block not in outputs[:i]
            )
            yield Block("code", cell.source)


def _output(output: NotebookNode, publish: bool) -> Block | None:
    data, role = output.get("data", {}), output.get("metadata", {}).get("sksim")
    if role in ("text", "finding"):
        return Block("html" if role == "text" else "finding", Markup(data["text/html"]))
    if MIME_TYPE in data:
        spec = {key: value for key, value in data[MIME_TYPE].items() if key != "$schema"}
        if not publish:
            return Block("chart", spec)
        if "data:image" not in json.dumps(spec):
            return Block(
                "html",
                Markup(f'<div class="chart">{vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])}</div>'),
            )
    if publish:
        return Block("withheld", None) if role == "pictures" or "image/png" in data else None
    if "text/html" in data:
        return Block("html", Markup(data["text/html"]))
    if "image/png" in data:
        return Block("image", data["image/png"])
    text = output.get("text") if output.get("name") == "stdout" else data.get("text/plain")
    return Block("plain", text) if text else None
