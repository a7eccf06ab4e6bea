from .cells import grid_ranker as grid_ranker
from .measures import papers_top_k as papers_top_k
from .opencv import pct_signatures as pct_signatures
from .rankers import idf as idf
from .rankers import rankers_by_name as rankers_by_name
from .sketching import Person as Person
from .space import to_circles as to_circles
from .strategies import STRATEGIES as STRATEGIES  # The paper's 15 strategies, by name.
from .strategies import center as center
from .strategies import dominant as dominant
from .strategies import inside as inside
from .strategies import saturated as saturated
from .strategies import strategies_by_name as strategies_by_name
from .strategies import union as union
