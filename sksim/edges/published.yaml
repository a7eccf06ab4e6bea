# What Khaing, Zaw and Aye (2018) and later papers print.

# The paper's "MAP", with the classes that its text lists for Figure 3. It does not mention the other five.
figure 3:
  1.0: [1, 3, 12, 20]
  0.8: [5, 6, 8, 14, 15, 16, 21, 23]
  0.6: [2, 4, 24]
  0.4: [10, 17, 18, 19, 27, 29]
  0.2: [9, 11, 22, 25, 28, 31, 33]

table 1:  # by the cells along each side
  EOH: {9: 0.48, 12: 0.44, 14: 0.45, 17: 0.38, 21: 0.36}
  PH-HOG: {9: 0.113, 12: 0.175, 14: 0.18, 17: 0.2, 21: 0.2}

MAP on Flickr15K:
  the paper's own result:
    EOH (its measure is in doubt): 0.4848
  quoted in its Table 2:
    PH-HOG: 0.200
    Siamese CNN: 0.1954
    Perceptual Edge: 0.1513
    GF-HOG: 0.1222
    HOG: 0.1093
    SSIM: 0.0957
    SIFT: 0.0911
    Shape Context: 0.0814
    Structure Tensor: 0.0798
  quoted from Radenović, Tolias and Chum (2018):  # "Deep Shape Matching", ECCV
    LKS: 0.245
    AFM: 0.304
    AFM with query expansion: 0.579
    EdgeMAC: 0.461
    EdgeMAC with diffusion: 0.689
