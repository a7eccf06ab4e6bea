"""Downloading some files of a public git repository. The commit's hash vouches for their content."""

import os
import shutil
import stat
import subprocess
from pathlib import Path
from typing import NamedTuple

from ..data.inputs.checks import InputError

_HOST = "https://github.com/"
# Files arrive as they are stored. A transfer that stalls for a minute fails, and so does a request for a password.
_SETTINGS = (
    *("core.autocrlf=false", "core.symlinks=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=60"),
    *("core.sparseCheckout=true", "core.sparseCheckoutCone=false", "protocol.version=2"),
)
_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_DEFAULT_HASH": "sha1"}  # the sources' kind of hash

_OF_A_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Source(NamedTuple):
    repository: str  # owner/name on GitHub
    commit: str
    paths: tuple[str, ...]  # patterns from the repository's root, as in .gitignore

    def __str__(self) -> str:
        return f"{_HOST}{self.repository} at {self.commit[:7]}"


def download(source: Source, folder: Path) -> Path:
    """The source's files, in a subfolder. A finished download is kept, and an interrupted one starts again."""
    target = folder / source.commit
    if target.is_dir():
        return target
    draft = target.with_suffix(".partial")
    remove(draft)
    (draft / ".git/info").mkdir(parents=True)
    (draft / ".git/info/sparse-checkout").write_bytes("".join(f"/{path}\n" for path in source.paths).encode())
    for arguments in [
        ("init", "--quiet", "--template="),
        ("remote", "add", "origin", _HOST + source.repository),
        ("config", "extensions.partialClone", "origin"),  # which git 2.25 does not set itself
        ("fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", source.commit),
        ("checkout", "--quiet", "--detach", source.commit),
    ]:
        _git(arguments, draft, source)
    for path in source.paths:
        if not any(draft.glob(path)):
            raise InputError(f"{source} has no {path}.")
    return draft.rename(target)


def remove(folder: Path) -> None:
    """Delete a folder, if it is there. git's packs are read-only, which on Windows would stop that."""
    for path in folder.glob("**/.git/objects/**/*"):
        path.chmod(stat.S_IRWXU)
    if folder.exists():
        shutil.rmtree(folder)


def _git(arguments: tuple[str, ...], folder: Path, source: Source) -> None:
    if not shutil.which("git"):
        raise InputError("Downloading a data set needs git. Install it, and run this again.")
    settings = [part for setting in _SETTINGS for part in ("-c", setting)]
    # Inside a git hook, these would point at the user's own repository.
    environment = {name: value for name, value in os.environ.items() if name not in _OF_A_REPOSITORY}
    done = subprocess.run(
        ["git", *settings, *arguments],
        cwd=folder,
        env=environment | _ENVIRONMENT,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        lines = [line for line in done.stderr.splitlines() if line.startswith(("fatal", "error"))]
        raise InputError(
            f"Cannot download {source}, which may have changed or gone ({(lines or ['git failed'])[0]})."
        )
