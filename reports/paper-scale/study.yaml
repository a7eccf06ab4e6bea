title: Colour sketches at the paper's scale
studies: color
signatures: data:paper-scale/signatures.nc
n_targets: 500
n_variations: 50
publish: true
out: .
credit: |
  The paper's 335,944 keyframes are not available. This collection has as many images, but they are 16,160 photos and about 20 seeded crops of each, which cover 50 to 90% of the sides and are half of them mirrored. Crops of one photo resemble each other, as keyframes of one video may, and count as one in every interval. They are extracted with merge_distance 16.8 and min_weight 0.012, which gives them about the paper's number of tuples.
  Photos: Flickr15K, by R. Hu and J. Collomosse, CVSSP, University of Surrey (CVIU 2013), 14,660 photos in a copy of 100 px on the short side, mostly of landmarks and a few kinds of object. The NIPS 2017 competition development set, 1,000 photos, CC BY 2.0. The Sketchy database, by Sangkloy, Burnell, Ham and Hays (SIGGRAPH 2016), 500 photos.
