# What each profile changes in each chapter. The defaults, in a chapter's `parameters` cell, are
# the quick ones, so that its source runs anywhere as it is.

subset_selection:
  quick: {}
  published: &subset_selection
    trap_budgets: [2, 3, 4, 6, 8, 12, 16]
    instances: 10
    runs: 100
    decay_sizes: [8, 12, 16, 24, 32, 48]
    decay_budgets: [2, 3, 4]
  full: *subset_selection

sparse_regression:
  quick: {}
  published:
    data_sets:
      [housing, svmguide3, ionosphere, sonar, triazines, coil2000, mushrooms, clean1, w5a, farm-ads]
    splits: 100
    fewer_splits: {farm-ads: 40}
    opt_columns: 60
  full:
    data_sets:
      [housing, eunite2001, svmguide3, ionosphere, sonar, triazines, coil2000, mushrooms, clean1,
       w5a, gisette, farm-ads]
    splits: 100
    opt_columns: 60
