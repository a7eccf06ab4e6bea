# An index page defines each term before the first text that has its pattern. docs/glossary.md is made from this file.
circle:
  pattern: '\bcircles?\b'
  meaning: one spot of colour in a colour sketch, given by its place and its colour
target:
  pattern: '\btargets?\b'
  meaning: the one image that a person is looking for
signature:
  pattern: '\b(signatures?|tuples?)\b'
  meaning: an image summed up as some two dozen tuples, each the place, colour and size of one patch
score:
  pattern: '\bscores?\b'
  meaning: (K − p) / K for a target in place p of the results, so near 1 if it comes first, and 0 from place K on
ranker:
  pattern: '\b(rankers?|idf|minmax|calibrated|bayes)\b'
  meaning: >-
    the formula that orders the images for a colour sketch. minmax and idf are the colour paper's, calibrated is fitted to
    real people's sketches, and bayes is the ideal one for simulated people
strategy:
  pattern: '\b([Ss]trateg(y|ies)|Random|Center|Border|Dominant|Saturated|(Cen|Bor|Dom)&?(Sat|Dom|Cen))\b'
  meaning: >-
    which patches a person draws: any (Random), the largest colours (Dominant, Dom), the most vivid (Saturated, Sat), in the
    middle (Center, Cen) or near the edge (Border, Bor). CenSat is the most vivid in the middle, and & takes turns between two
σ:
  pattern: 'σ'
  meaning: how far off a person draws, as a standard deviation in the pixels of a 320 × 240 frame and in CIE Lab units
θ:
  pattern: 'θ'
  meaning: the greatest distance in place and colour at which a circle still matches a patch
the colour paper's claims:
  pattern: '\bclaims?\b'
  meaning: >-
    nine findings in "Color-sketch simulator" by Lokoč and others. One holds if all its differences are shown at the 5% level,
    and does not hold if one is shown to be the other way round
crowding:
  pattern: '[Cc]rowding'
  meaning: the share of a collection's images that have a patch of nearly the same place and colour
variants:
  pattern: '\bdark_borders\b'
  meaning: >-
    the collection as it is (original), with signatures from OpenCV's extractor (opencv), with black bars on half of the images
    (dark_borders), or with a fifth of the images five times each in slightly different crops (near_duplicates)
keyframe:
  pattern: '\bkeyframes?\b'
  meaning: a frame that is taken from a video and searched like a photo
MAP:
  pattern: '\bMAP\b'
  meaning: mean average precision, which is 1 if all photos of a sketch's class come before all others
MRR:
  pattern: '\bMRR\b'
  meaning: mean reciprocal rank, the mean of 1 / p for a target in place p
P@k, acc@k:
  pattern: '(P|acc)@|hit at 1'
  meaning: the share of relevant photos among the first k; the share of sketches with any among the first k (a hit)
class level, instance level:
  pattern: '(class|instance) level'
  meaning: whether a line sketch should find every photo of its class, or the one photo that it shows
EOH:
  pattern: '\b(EOH|eoh)\b'
  meaning: the edge orientation histogram of Khaing and others, which counts the directions of edges in a grid of cells
hog, best, deep:
  pattern: '\bhog\b|“(best|deep)”'
  meaning: >-
    three other methods of line search: the standard histogram of oriented gradients, sksim's default, and that default with a
    pretrained model
policy:
  pattern: '\bpolic(y|ies)\b'
  meaning: >-
    what a person does after a screen without the target: page on, add a circle (anywhere, or at a marked place), pick the most
    similar photo, or both add and pick
brackets and bars:
  pattern: '\([−+]?\d[\d.]* to '
  meaning: 95% confidence intervals
