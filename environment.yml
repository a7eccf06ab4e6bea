# micromamba create -f environment.yml && micromamba activate sksim && pip install --no-deps -e .
name: sksim
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - altair>=6
  - anywidget
  - click
  - filelock>=3.14
  - h5netcdf
  - h5py
  - jinja2
  - joblib
  - jupyterlab>=4
  - lazy-loader
  - nbconvert-core
  - numba>=0.61
  - numpy>=2
  - pandas
  - papermill
  - pillow>=11.3
  - platformdirs
  - pyyaml
  - scikit-image
  - scikit-learn
  - scipy
  - threadpoolctl
  - tqdm
  - vl-convert-python<2.0.0a0
  - xarray>=2025.11
  # The video and cluster extras, and the tests
  - av>=17.1,<19
  - distributed
  - hypothesis
  - mypy
  - pytest
  - python-build
  - ruff
  - statsmodels
  - pip:
      - ir-measures
      - pillow-heif
      - playwright
