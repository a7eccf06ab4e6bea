title: Search sessions on Flickr15K
studies: sessions
photos: ['data:flickr15k/images', 'data:people/clips']
people: data:people/sketches.csv
n_targets: 500
publish: true
out: .
credit: |
  Photos: Flickr15K, R. Hu and J. Collomosse, CVSSP, University of Surrey (CVIU 2013), in a copy of 100 px on the short side. People's sketches and their 15 clips, at one keyframe a second: SIRET group, Charles University (VIRET logs of a known-item search contest in 2017), from the repository siret-junior/ViretToolLegacy at 30850b0.
  Limits: only the first sketches from the log are real; every later circle and pick is simulated. The constants of the feedback were chosen with this simulated person, so no figure here is held out.
