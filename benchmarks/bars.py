"""What black bars cost line search, and whether colour search should leave them out too."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from PIL import Image, ImageOps
from timing import data

import sksim
from sksim.color.extraction import THUMBNAIL, cluster_images
from sksim.data.media.bars import without_bars

FRAMES = {"pillarboxed": (16, 9), "letterboxed": (3, 4)}


def line_search(root, scratch):
    """MAP with the photos as they are, and in each black frame."""
    benches = {"no bars": sksim.open_benchmark(root)}
    photos = benches["no bars"].photos
    for kind, (across, down) in FRAMES.items():
        for name in photos.names:
            picture, path = Image.fromarray(photos.read(name)), scratch / kind / "photos" / name
            unit = max(picture.width / across, picture.height / down)
            path.parent.mkdir(parents=True, exist_ok=True)
            ImageOps.pad(picture, (round(across * unit), round(down * unit))).save(path, quality=90)
        benches[kind] = sksim.open_benchmark(scratch / kind, root / "sketches")
    methods = ("eoh", "hog", "best")
    return pd.DataFrame(
        {
            kind: {m: sksim.evaluate(bench, m)["map"].item() for m in methods}
            for kind, bench in benches.items()
        }
    ).T


def colour_search():
    """The change in the score of people's sketches when signatures leave out the bars."""
    photos = sksim.open_collection([data("flickr15k/images"), data("people/clips")])
    whole = sksim.extract_signatures(photos)
    settings = whole.parameters
    rows = photos.describe(lambda images: cluster_images(images, **settings), key=None, at_least=THUMBNAIL)
    tuples, offsets = np.concatenate(rows).reshape(-1, 6), np.cumsum([0, *(len(row) // 6 for row in rows)])
    cut = sksim.Signatures(
        tuples[:, :5], tuples[:, 5], offsets, whole.names, videos=whole.videos, times=whole.times
    )
    frames = {photos.videos[i]: photos.read(i) for i in np.flatnonzero(photos.times.round() == 5)}
    print(
        f"Clips with bars: {sum(without_bars(f).shape != f.shape for f in frames.values())} of {len(frames)}"
    )
    scores = [
        sksim.replay(data("people/sketches.csv"), each, ranker="calibrated", top_k=1000).score
        for each in (whole, cut)
    ]
    both = xr.concat(scores, pd.Index(["with bars", "without"], name="signatures"))
    print(sksim.summarize(both).round(3))
    return sksim.compare(both, "signatures", baseline="with bars")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(line_search(data("sketchy20"), Path(folder)).round(3))
    print(colour_search().round(3))
