"""Write the pages that are made from the code: the API reference and the glossary. `make docs` runs this."""

import inspect
import re
from pathlib import Path

import sksim
from sksim import views
from sksim.study.terms import TERMS

NOTICE = "<!-- `make docs` writes this page. -->"


def entry(name, thing):
    """A heading, the call without annotations, and the docstring."""
    call = inspect.signature(thing) if not (inspect.isclass(thing) and issubclass(thing, Exception)) else None
    if call:
        plain = [each.replace(annotation=each.empty) for each in call.parameters.values()]
        call = call.replace(parameters=plain, return_annotation=call.empty)
    line = re.sub(r"<function (\w+) at \w+>", r"\1", f"{name}{call or ''}")
    summary, _, details = inspect.getdoc(thing).partition("\n\n")
    return f"### `{name}`\n\n{summary}\n\n```text\n{line}\n\n{details}".rstrip() + "\n```\n"


def api():
    parts = [f"# API reference\n\n{NOTICE}\n"]
    for prefix, module in {"sksim": sksim, "views": views, "widgets": views.widgets}.items():
        public = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
        parts.append(f"## `{module.__name__}`\n")
        parts += [entry(f"{prefix}.{name}", thing) for name, thing in public.items() if callable(thing)]
    return "\n".join(parts)


def glossary():
    rows = [f"| {term} | {TERMS[term]['meaning']} |" for term in sorted(TERMS, key=str.lower)]
    return "\n".join([f"# Glossary\n\n{NOTICE}\n", "| term | meaning |", "|---|---|", *rows, ""])


PAGES = {"api.md": api, "glossary.md": glossary}

if __name__ == "__main__":
    for page, text in PAGES.items():
        Path(__file__).with_name(page).write_text(text(), "utf-8")
