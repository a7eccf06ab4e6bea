"""The terms that an index page defines, each where it first appears."""

import re
from importlib.resources import files

import yaml
from markupsafe import Markup

TERMS: dict[str, dict[str, str]] = yaml.safe_load(
    (files("sksim.study") / "templates/terms.yaml").read_bytes()
)


def new_terms(html: list[Markup], defined: set[str]) -> dict[str, str]:
    """The meaning of each term that these texts use and ``defined`` lacks. They are added to it."""
    text = Markup(" ").join(html).replace(Markup("<"), Markup(" <")).striptags()
    found = {
        term: entry["meaning"]
        for term, entry in TERMS.items()
        if term not in defined and re.search(entry["pattern"], text)
    }
    defined.update(found)
    return found
