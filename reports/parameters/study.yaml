title: Settings of the colour search
studies: parameters
photos: ['data:flickr15k/images', 'data:people/clips']
people: data:people/sketches.csv
thetas: [20, 40, 80]
merge_distances: [12, 18, 27]
position_weights: [0.15, 0.3, 0.6]
top_k: 1000
n_targets: 400
publish: true
out: .
credit: |
  Photos: Flickr15K, R. Hu and J. Collomosse, CVSSP, University of Surrey (CVIU 2013), in a copy of 100 px on the short side. People's sketches and their clips, at one keyframe a second: SIRET group, Charles University (VIRET logs of a known-item search contest in 2017), from the repository siret-junior/ViretToolLegacy at 30850b0.
  Limits: the photos are mostly of landmarks and a few kinds of object, and far fewer than the paper's 335,944 keyframes. The simulated errors are the paper's, and smaller than people's. People's sketches are of only 15 clips, each counted by its best frame, and are ranked with σ = 16. Searchers also had keyword search, picked colours from a palette, and may have left circles from an earlier task.
