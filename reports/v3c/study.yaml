title: Colour sketches on video keyframes
studies: [color, claims]
photos: data:v3c
keyframe_folders: true
n_targets: 500
n_variations: 32
publish: true
out: .
credit: |
  Keyframes: the V3C1 collection, by Rossetto, Schuldt, Awad and Butt (MMM 2019), extracted by the SIRET group, at 160 × 90. They were results of searches, so many look alike. The keyframes of one video count as one observation.
