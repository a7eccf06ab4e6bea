"""One text in two forms: reports/index.html, and docs/results.md with its figures as files."""

import re
from pathlib import Path

import jinja2
import vl_convert
from markupsafe import Markup, escape
from nbconvert.filters import markdown2html_mistune

from sksim import views
from sksim.data.tables.formats import to_markdown
from sksim.study import export
from sksim.views.screens import as_svg

from . import beyond_color, color_paper, lines
from .section import ROOT

TITLE = "Image search by sketch: two papers repeated, and taken further"
PARTS = {
    "color": [color_paper.error, color_paper.rankers, color_paper.circles, color_paper.claims],
    "beyond": [beyond_color.strategies, beyond_color.people, beyond_color.settings, beyond_color.refinement],
    "lines": [lines.audit, lines.methods],
}
_TEXT = jinja2.Template(
    Path(__file__).with_name("study.md.jinja").read_text("utf-8"),
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def files():
    """The text of each file, by its path in the checkout."""
    views.setup()
    sections = {answer.__name__: answer() for part in PARTS.values() for answer in part}
    charts = {name: section.chart.to_dict() for name, section in sections.items()}
    shared = {
        "parts": {part: [answer.__name__ for answer in answers] for part, answers in PARTS.items()},
        "sections": sections,
        "headlines": {name: section.headline for name, section in sections.items()},
        "to_markdown": to_markdown,
    }
    figures = {
        f"docs/figures/{name}.svg": vl_convert.vegalite_to_svg(chart) for name, chart in charts.items()
    }
    return figures | {
        "docs/results.md": _for_a_code_host(sections, shared),
        "reports/index.html": _for_a_browser(sections, charts, shared),
    }


def _for_a_code_host(sections, shared):
    def figure(name):
        return f"![{sections[name].question}](figures/{name}.svg)\n\n*{sections[name].caption}*"

    text = _TEXT.render(**shared, figure=figure, reports="../reports/")
    return (
        f"# {TITLE}\n\n<!-- `make docs` writes this page from the stored results. -->\n\n"
        "This is [the front page](../reports/index.html) of the published reports. Open those from a clone, since a "
        f"code host shows their source.\n\n{text}\n"
    )


def _for_a_browser(sections, charts, shared):
    def figure(match):
        return f'{as_svg(charts[match[1]])}<p class="caption">{escape(sections[match[1]].caption)}</p>'

    html = markdown2html_mistune(_TEXT.render(**shared, figure="FIGURE:{}".format, reports=""))
    html = re.sub(r"<p><strong>((?:(?!</p>).)*)</strong></p>", r'<div class="finding">\g<0></div>', html)
    html = html.replace(" = ", "&nbsp;=&nbsp;")
    drawing = (ROOT / "sksim/study/templates/search.svg").read_text("utf-8")
    body = drawing + re.sub(r"<p>FIGURE:(\w+)</p>", figure, html)
    return export.render("page.html", export.Page(credit="", publish=True), title=TITLE, body=Markup(body))
