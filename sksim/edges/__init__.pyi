from . import comparison as comparison
from . import paper as paper
from . import trec_files as trec_files
from .eoh import (
    MASKS as MASKS,  # The five 3 × 3 masks of the orientation "masks", by the edge type that each finds.
)
from .eoh import cell_histograms as cell_histograms
from .eoh import find_edges as find_edges
from .methods import methods_by_name as methods_by_name
