"""The ``sksim`` command. Each command imports what it needs when it runs, so that help is instant."""

from pathlib import Path
from typing import Any

import click

import sksim


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (sksim.InputError, OSError) as error:
            raise click.ClickException(" ".join([str(error), *getattr(error, "__notes__", [])])) from None
        except KeyboardInterrupt as interrupt:
            click.echo(" ".join(["\nInterrupted.", *getattr(interrupt, "__notes__", [])]), err=True)
            context.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(sksim.__version__)
def main() -> None:
    """Study image search by colour sketch and by line sketch."""


@main.command()
@click.argument(
    "files", nargs=-1, type=click.Path(path_type=Path), metavar="[STUDY.yaml] [NOTEBOOK.ipynb]..."
)
@click.option(
    "--photos", multiple=True, metavar="DIR", help="Photos and videos for the colour study. Repeatable."
)
@click.option("--benchmark", metavar="DIR", help="Photos and sketches with classes, for both studies.")
@click.option(
    "--sketches", multiple=True, metavar="DIR", help="Other sketches, as <class>/*.png. Repeatable."
)
@click.option("--out", metavar="DIR", help="Where to write.  [default: reports/<name of the data>]")
@click.option(
    "--publish", is_flag=True, help="Write reports fit to share: no pictures, scripts or local paths."
)
@click.option("--scheduler", metavar="ADDRESS", help="Extract and simulate on this Dask scheduler's workers.")
@click.option("-p", "pairs", type=(str, str), multiple=True, metavar="NAME VALUE", help="Set any parameter.")
@click.option(
    "--each",
    "batch",
    type=(str, str),
    multiple=True,
    metavar="NAME VALUES",
    help="Run once for each value, such as `--each seed 0,1,2`, and join the results. Repeatable.",
)
def run(files: tuple[Path, ...], pairs: tuple, batch: tuple, **flags: Any) -> None:
    """Run notebooks and write HTML reports: your own, or else the shipped studies.

    With no data given, they run on the generated demo. Flags win over the study file.
    """
    from .study.arguments import from_command
    from .study.run import run_study

    click.echo(run_study(*from_command(files, pairs, batch, flags)))


@main.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH... [SKETCH.png]")
@click.option(
    "--circle", "circles", multiple=True, metavar="X,Y,COLOR", help="Such as 0.5,0.2,blue. Repeatable."
)
@click.option("--lines", metavar="FILE", help="A line drawing.")
@click.option("--painting", metavar="FILE", help="A colour painting or an example photo.")
@click.option(
    "--text", metavar="WORDS", help="Needs the deep extra; downloads a model and runs it on each photo."
)
@click.option(
    "--feedback",
    type=(str, int),
    multiple=True,
    metavar="FILE.json RANK",
    help="An earlier search's --json, and the rank of its closest photo, or 0 for none. Repeatable.",
)
@click.option("--top-k", default=20, show_default=True, help="How many results to list.")
@click.option("--every", default=1.0, show_default=True, help="Seconds between a video's keyframes.")
@click.option("--keyframe-folders", is_flag=True, help="Take each folder of images as one video's keyframes.")
@click.option("--method", help="For lines: best (the default), deep, eoh, hog, or your own as FILE.py:NAME.")
@click.option("--ranker", help="For circles: the ranker's name.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@click.option("--sheet", metavar="FILE.png", help="Also write the results as a contact sheet, PNG or JPEG.")
def search(
    paths: tuple[str, ...],
    every: float,
    keyframe_folders: bool,
    as_json: bool,
    sheet: str | None,
    **flags: Any,
) -> None:
    """List the photos and video moments in folders or files that best fit a query.

    Give any one or more of a sketch, circles, a painting, words and feedback. X and Y are fractions from the
    top left. Each line has the rank, the score, the file's path and, for video, the seconds into it.
    """
    from .query import command, contact_sheet

    request = command.read_request(paths, **flags)
    target = contact_sheet.checked_path(sheet) if sheet else None
    photos = sksim.open_collection(request.sources, every=every, keyframe_folders=keyframe_folders)
    found = sksim.search(photos, **request.query)
    click.echo(request.note, err=True, nl=bool(request.note))
    click.echo(command.as_json(found) if as_json else command.as_lines(found), nl=False)
    click.echo(command.remarks(found, photos), err=True, nl=False)
    if target:
        contact_sheet.write(target, found, photos)


@main.command()
@click.argument("photos", nargs=-1, required=True, metavar="PHOTOS...")
@click.option(
    "--log", required=True, type=Path, metavar="FILE.csv", help="The log to start, or to go on with."
)
@click.option("--rounds", default=10, show_default=True, help="For each player, after a practice round.")
@click.option("--intro", type=Path, metavar="FILE", help="Text for the first page: instructions and consent.")
@click.option(
    "--guide", type=Path, metavar="FILE", help="Your own advice for the informed, a piece on each line."
)
@click.option("--seconds", default=5.0, show_default=True, help="How long a photo is shown.")
@click.option("--seed", type=int, help="Draws the targets.")
@click.option("--every", default=1.0, show_default=True, help="Seconds between a video's keyframes.")
@click.option("--keyframe-folders", is_flag=True, help="Take each folder of images as one video's keyframes.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other devices in.")
@click.option(
    "--port", default=8642, type=click.IntRange(0, 65535), show_default=True, help="0 takes a free one."
)
def game(photos: tuple[str, ...], every: float, keyframe_folders: bool, **options: Any) -> None:
    """Serve the find-it game to browsers, as a study of informed and uninformed players."""
    from .views.widgets.server import serve_study

    collection = sksim.open_collection(photos, every=every, keyframe_folders=keyframe_folders)
    serve_study(collection, say=click.echo, **options)


@main.command()
@click.argument("log", metavar="SKETCHES.csv")
@click.argument("folders", metavar="DIR...", nargs=-1, required=True)
@click.option(
    "--out", metavar="FILE.json", type=click.Path(path_type=Path), help="Also write them to a new file."
)
def calibrate(log: str, folders: tuple[str, ...], out: Path | None) -> None:
    """Fit the calibrated ranker's constants to people's sketches of the photos and videos under DIR.

    A file of constants serves as a ranker: --ranker FILE.json.
    """
    from .data.sketch_log import read_rows

    if out and (out.suffix != ".json" or out.expanduser().exists()):
        raise click.UsageError("--out must be a new file whose name ends in .json.")
    read_rows(log)  # refuses a bad file before the photos are read
    constants = sksim.calibrate(sksim.open_log(log, sksim.extract_signatures(sksim.open_collection(folders))))
    click.echo(constants.to_json())
    if out:
        constants.save(out)


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Copy the notebooks into DIR, to edit. Run them with `sksim run -p notebooks DIR`."""
    from .study.notebooks import copy_notebooks

    for path in copy_notebooks(folder.expanduser()):
        click.echo(path)


@main.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
def data(names: tuple[str, ...]) -> None:
    """List the public data sets, or download and prepare some and print their folders.

    A flag or a study file then names one as data:NAME.
    """
    from .datasets import catalogue

    if not names:
        click.echo(catalogue.listing())
    for name in names:
        click.echo(catalogue.prepare(name))


@main.command()
@click.option("--clear", is_flag=True, help="Empty it first. That costs time, and never a result.")
def cache(clear: bool) -> None:
    """Show what the cache of features and indexes holds."""
    from .data.storage import housekeeping

    if clear:
        housekeeping.clear()
    click.echo(housekeeping.summary())
