"""Fit the constants that sksim ships to the public log of people's sketches. `make constants` runs this."""

import json
from pathlib import Path

import numpy as np

import sksim
from sksim.datasets.catalogue import prepare

people, flickr15k = prepare("people"), prepare("flickr15k")
photos = sksim.open_collection([flickr15k / "images", people / "clips"])  # as in reports/people/study.yaml
log = sksim.open_log(people / "sketches.csv", sksim.extract_signatures(photos))
folder = Path(sksim.__file__).with_name("color") / "people"

sksim.calibrate(log).save(folder / "calibrated.json")
error = sksim.fit_error(log)  # its palette is left out, since that belongs to one search tool
rounded = {name: np.round(getattr(error, name), 2).tolist() for name in ("spread", "bias", "gain", "stray")}
(folder / "errors.json").write_text(json.dumps(rounded) + "\n")
