"""Names of files and classes: matching them as people spell them, and keeping folders out of them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from pathlib import PurePosixPath

_OUTER_PATH = re.compile(r"""(^|[\s,;|='"(])(~\w*|[A-Za-z]:|\w+:/)?[/\\]\S|\.\.[/\\]""")


def public_name(text: str) -> str:
    r"""A name that may be published. Text with a path that starts outside the data keeps only its last part.

    Examples
    --------
    >>> [public_name(text) for text in ["cat/1.jpg", "/home/a/1.jpg", r"7 C:\a\1.jpg", "../a/photos/"]]
    ['cat/1.jpg', '1.jpg', '1.jpg', 'photos']
    """
    return re.split(r"[/\\]", text.rstrip("/\\"))[-1] if _OUTER_PATH.search(text) else text


def public_names(texts: Iterable[str]) -> list[str]:
    """`public_name` of each text, numbered where that makes two alike."""
    names = list(map(public_name, texts))
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} ({number})" for number, name in enumerate(names, 1)]


def class_key(label: object) -> str:
    """What all spellings of a class share: "Fire truck" is "fire_truck", and "07" is "7"."""
    text = _folded(str(label).strip())
    number = re.fullmatch(r"(\d{1,18})(?:[.,]0+)?", text)
    return str(int(number[1])) if number else re.sub(r"[\s_-]+", " ", text)


class Finder:
    """Finds a file by the end of its path, in any letter case or kind of slash, and with any of the ``suffixes``."""

    def __init__(self, names: list[str], suffixes: Container[str]) -> None:
        self.names, self._suffixes = names, suffixes
        self.whole, self.by_ending = defaultdict(list), defaultdict(list)
        for position, name in enumerate(names):
            self.whole[self._stem(name)].append(position)
            for ending in _endings(self._stem(name)):
                self.by_ending[ending].append(position)

    def find(self, path: str) -> int | None:
        """The position of the one name that `fits`."""
        fits = self.fits(path)
        return fits[0] if len(fits) == 1 else None

    def fits(self, path: str) -> list[int]:
        """The positions of the names that are this path, or else end in it, or else are its longest ending."""
        stem = self._stem(path)
        within = (self.whole[ending] for ending in _endings(stem) if ending in self.whole)
        fits = self.whole.get(stem) or self.by_ending.get(stem) or next(within, [])
        if len(fits) > 1:  # perhaps they differ only in extension or letter case
            exact = _endings(path.replace("\\", "/"))
            return [position for position in fits if self.names[position] in exact] or fits
        return fits

    def _stem(self, path: str) -> str:
        path = _folded(path).strip().replace("\\", "/").removeprefix("./")
        suffix = PurePosixPath(path).suffix
        return path.removesuffix(suffix) if suffix in self._suffixes else path

    def overlap(self, path: str, position: int) -> int:
        """How many characters of the file's name the path matched."""
        return min(len(self._stem(path)), len(self._stem(self.names[position])))


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
