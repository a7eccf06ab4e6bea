title: The colour simulator against real people
studies: [people, time]
photos: ['data:flickr15k/images', 'data:people/clips']
people: data:people/sketches.csv
keyframe_folders: true
target_videos: clips/*
top_k: 1000
n_targets: 500
n_variations: 4
sigmas: [16, 26]
publish: true
out: .
credit: |
  Sketches and clips: SIRET group, Charles University (VIRET logs of a known-item search contest in 2017), from the repository siret-junior/ViretToolLegacy at 30850b0. The clips last ten seconds and give one keyframe a second. The other images are the Flickr15K photos of R. Hu and J. Collomosse, CVSSP, University of Surrey (CVIU 2013), in a copy of 100 px on the short side.
  Limits of the log: it has only 15 clips, so intervals are wide. Each sketch is the last state of one searcher's canvas, joined to its task by time. Searchers also had keyword search, picked colours from a palette, and may have left circles from an earlier task. The log does not say who drew a sketch. A clip has several shots and counts by its best frame, which understates the error. The clips are video and all their rivals are photos, which may make them easier to find than in an archive of video.
  Choices made on all clips: the held-out figures repeat each fit without the clip that it is scored on, but not the choice of what to fit. For calibrated, some 900 variants were scored on all clips before its form was settled, and three ways of fitting were compared by their held-out scores. The one shown did best; a grid search came close, and constants taken from the error model did clearly worse. For the fuller error model, the limit that the palette puts on a spread was added after fits without it collapsed onto grey circles, and a variant whose noise grows with saturation was dropped for the same reason; their predicted scores had been seen.
  Limits of the time-ordered study: its targets are keyframes of the clips, but its sketches are simulated, at the paper's largest σ and at the σ closest to people's. The rival videos are the Flickr15K folders, each played as a slide show of one photo a second, so that rivals have frames that follow them too. No real archive of video was searched.
