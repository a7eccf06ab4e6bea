"""Write the pages that are made from the code: the API reference and the glossary. `make docs` runs this."""

import importlib
import inspect
import re
from pathlib import Path

from sksim.study.export import GLOSSARY

NOTICE = "<!-- `make docs` writes this page. -->"
PACKAGES = [
    "sksim",
    "sksim.color",
    "sksim.color.people",
    "sksim.color.versions",
    "sksim.edges",
    "sksim.views",
    "sksim.views.widgets",
]


def entries(name, thing, package):
    """A function's entry; a constant's comment in the package's stub; or a module's own public functions."""
    if inspect.isfunction(thing) or inspect.isclass(thing):
        return [entry(name, thing)]
    if not inspect.ismodule(thing):
        stub = Path(package.__file__).with_suffix(".pyi").read_text("utf-8")
        comment = re.search(rf" as {name.rpartition('.')[2]},?  # (.+)", stub)[1]
        return [f"### `{name}`\n\n{comment}\n"]
    functions = [] if hasattr(thing, "__path__") else inspect.getmembers(thing, inspect.isfunction)
    own = {key: each for key, each in functions if each.__module__ == thing.__name__ and key[0] != "_"}
    return [entry(f"{name}.{key}", each) for key, each in own.items()]


def entry(name, thing):
    """A heading, the call without annotations, and the docstring less its doctests. The other pages have examples."""
    call = inspect.signature(thing) if not (inspect.isclass(thing) and issubclass(thing, Exception)) else None
    if call:
        plain = [each.replace(annotation=each.empty) for each in call.parameters.values()]
        call = call.replace(parameters=plain, return_annotation=call.empty)
    line = re.sub(r"<function (\w+) at \w+>", r"\1", f"{name}{call or ''}")
    summary, _, details = inspect.getdoc(thing).partition("\nExamples\n---")[0].strip().partition("\n\n")
    return f"### `{name}`\n\n{summary}\n\n```text\n{line}\n\n{details}".rstrip() + "\n```\n"


def api():
    parts = [f"# API reference\n\n{NOTICE}\n"]
    for package in PACKAGES:
        module = importlib.import_module(package)
        parts.append(f"## `{package}`\n")
        for name in sorted(module.__all__, key=str.lower):
            parts += entries(f"{package.rpartition('.')[2]}.{name}", getattr(module, name), module)
    return "\n".join(parts)


def glossary():
    return f"# Glossary\n\n{NOTICE}\n\n{GLOSSARY.read_text('utf-8')}"


PAGES = {"api.md": api, "glossary.md": glossary}

if __name__ == "__main__":
    for page, text in PAGES.items():
        Path(__file__).with_name(page).write_text(text(), "utf-8")
