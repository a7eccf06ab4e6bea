title: Why claims fail, on Flickr15K
studies: claims
photos: data:flickr15k/images
n_targets: 1000
n_variations: 6
publish: true
out: .
credit: |
  Photos: Flickr15K, by R. Hu and J. Collomosse, CVSSP, University of Surrey (CVIU 2013), in a copy of 100 px on the short side.
