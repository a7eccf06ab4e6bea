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
@click.argument("folder", metavar="DIR")
@click.argument("sketch", required=False, metavar="[SKETCH.png]")
@click.option(
    "--circle", "circles", multiple=True, metavar="X,Y,COLOR", help="Such as 0.5,0.2,blue. Repeatable."
)
@click.option("--top-k", default=20, show_default=True, help="How many results to list.")
@click.option(
    "--method", help="For a line sketch: best (the default), deep, eoh, hog, or your own as FILE.py:NAME."
)
@click.option("--ranker", help="For circles: the ranker's name.")
def search(
    folder: str, sketch: str | None, circles: tuple[str, ...], top_k: int, method: str, ranker: str
) -> None:
    """List the photos under DIR that best fit a line sketch or some coloured circles.

    X and Y are fractions from the top left.
    """
    if bool(sketch) == bool(circles):
        raise click.UsageError("Give either a sketch file or --circle.")
    if (sketch and ranker) or (circles and method):
        raise click.UsageError("--method goes with a sketch file, and --ranker with --circle.")
    photos = sksim.open_collection(folder)
    if sketch:
        found = sksim.search_edges(photos, sketch, top_k=top_k, **({"method": method} if method else {}))
    else:
        from .color.rankers import as_ranker
        from .color.space import to_points

        drawn = [circle.split(",", 2) for circle in circles]
        options = {"ranker": as_ranker(ranker)} if ranker else {}
        to_points(drawn)  # refuses a bad circle before the photos are read
        found = sksim.search_color(sksim.extract_signatures(photos), drawn, top_k=top_k, **options)
    for rank, name, score in found[["name", "score"]].itertuples():
        click.echo(f"{rank}\t{score:.4f}\t{_printable(name)}")
    if found.empty:
        click.echo("No photo matches.", err=True)
    for name, reason in photos.skipped.items():
        click.echo(f"Skipped {_printable(name)}: {reason}", err=True)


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


def _printable(name: str) -> str:
    """A file name that cannot break a line or steer the terminal."""
    return "".join(repr(c)[1:-1] if c < " " or "\x7f" <= c <= "\x9f" else c for c in name)
