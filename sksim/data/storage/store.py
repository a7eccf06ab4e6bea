"""Saving and loading results as netCDF, with a format version and their provenance."""

import json
import os
import platform
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ... import __version__
from ..inputs.checks import InputError

if TYPE_CHECKING:
    import xarray as xr

FORMAT_VERSION = 2
_LIBRARIES = ("numpy", "numba", "scipy", "pillow", "scikit-image", "scikit-learn", "xarray")


def versions() -> dict[str, str]:
    """The versions of what computes the numbers."""
    return {"sksim": __version__, "python": platform.python_version()} | {
        name: version(name) for name in _LIBRARIES
    }


def provenance(kind: str, parameters: dict[str, Any], fingerprint: str) -> dict[str, Any]:
    """The attributes of a result: what it is, how it was made, and from which data."""
    return {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "parameters": json.dumps(parameters),
        "fingerprint": fingerprint,
        "versions": json.dumps(versions()),
    }


def parameters_of(result: "xr.Dataset") -> dict[str, Any]:
    """The parameters that a result was made with. Of a joined result, select one run first."""
    return json.loads(
        result["parameters"].item() if "parameters" in result.coords else result.attrs["parameters"]
    )


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A temporary path that takes the place of ``path`` once it is wholly written, and never before."""
    path = Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(6)}{path.suffix}")
    try:
        yield temporary
        with open(temporary, "rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:  # a full disk names no file, and the temporary one means nothing to a user
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def save(result: "xr.Dataset", path: str | Path) -> None:
    """Write a cube or another xarray result as netCDF. An earlier file stays whole if this fails."""
    import xarray as xr

    if not isinstance(result, xr.Dataset):
        raise InputError(
            f"save takes a Dataset, not a {type(result).__name__}. Signatures have a save of their own."
        )
    result = result.drop_encoding().assign_attrs(format_version=FORMAT_VERSION)
    packed = {
        name: {"zlib": True} for name, array in result.items() if array.ndim and array.dtype.kind in "fiu"
    }
    # In memory first: HDF5 copes badly with a full disk.
    content = result.to_netcdf(engine="h5netcdf", encoding=packed)
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def load(path: str | Path) -> "xr.Dataset":
    """Read what `save` wrote, wholly into memory."""
    import xarray as xr

    from .migration import from_format_1

    with open(Path(path).expanduser(), "rb") as file:
        try:
            result = xr.load_dataset(file, engine="h5netcdf")
        except (OSError, ValueError) as error:
            raise InputError(f"{path} is damaged or is not a netCDF file.") from error
    found = result.attrs.get("format_version")
    if found is None:
        raise InputError(f"{path} was not saved by sksim.")
    if found > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {found}, and this sksim reads up to {FORMAT_VERSION}. Upgrade sksim."
        )
    return (from_format_1(result) if found == 1 else result).drop_encoding()
