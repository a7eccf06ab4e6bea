title: Sketch search on Flickr15K
studies: [color, edges, methods]
benchmark: data:flickr15k
sketches: [none, 'data:quickdraw']  # none: the benchmark's own
n_targets: 500
n_variations: 50
methods: [chance, eoh, hog, best, deep]
tuned_classes: [round thing, starfish, sail, airplane, horse, butterfly, mountain]
publish: true
out: .
credit: |
  Photos, classes and the 17 original sketches: Flickr15K, by R. Hu and J. Collomosse, CVSSP, University of Surrey (CVIU 2013). This copy has all 14,660 photos, but only 100 px on the short side and re-encoded as JPEG, from the GitHub repository aditya-ranade/Sketch-Based-Image-Retrieval at 40a9a87. The labels are a third party's list (CHSTR/Sketch_LVM at 4a3c4ed), two of them corrected by inference to match the archive's class counts. The classes' names are model-labelled.
  The 17 sketches, of the benchmark's 330, are samples that other projects showed, so they may be easy ones. Their sketchers are unknown, and two of their classes are model-labelled. None was used for tuning: for them, "tuned-on classes" are only the classes whose Quick, Draw! sketches were.
  The 223 other sketches are from Google's Quick, Draw! data (CC BY 4.0), drawn with strokes 2 px wide on a 400 px page. Which word goes with which Flickr15K class is model-labelled.
