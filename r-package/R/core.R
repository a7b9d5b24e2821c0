# The core's messages use its own names for options.
r_names <- c(
  n_estimators = "nTree", random_state = "seed", max_features = "predFixed",
  feature_probability = "predProb", feature_weights = "predWeight", min_gain_ratio = "minInfo",
  min_samples_leaf = "minLeaf", max_leaf_nodes = "maxLeaf", max_samples = "nSamp",
  monotonic_cst = "regMono", split_quantile = "splitQuant", max_bins = "maxBins",
  sample_weight = "samplingWeight", class_loss = "classWeight", class_weight = "classWeight",
  category_smoothing = "categorySmoothing", holdout = "nHoldout", n_permutations = "nPermutations",
  "oob_score=True or keep_leaves=True" = "thinLeaves = FALSE",
  "keep_leaves=True" = "thinLeaves = FALSE", "oob_score on" = "rfArb() and noValidate = FALSE",
  noise_columns = "noiseColumns", pls_share = "plsShare", min_node_size = "minNodeSize",
  oob_rows = "oobRows", X = "x"
)

refuse <- function(...) {
  stop(errorCondition(paste0(...), class = "wealdError", call = NULL))
}

# Evaluates a call into the core, and restates its errors in R's terms. Quoted text is the user's.
core <- function(call, own_names = NULL) {
  spellings <- c(own_names, r_names)
  withCallingHandlers(call, "C++Error" = function(error) {
    text <- conditionMessage(error)
    Encoding(text) <- "UTF-8"
    for (name in names(spellings)) {
      pattern <- paste0("('[^']*'|\"[^\"]*\")(*SKIP)(*FAIL)|\\b", name, "\\b")
      text <- gsub(pattern, spellings[[name]], text, perl = TRUE, useBytes = !validUTF8(text))
    }
    refuse(text)
  })
}

describe <- function(object) core(.Call(C_describe, forest_of(object)))

forest_of <- function(object) {
  if (!inherits(object, c("wealdForest", "wealdTrain", "wealdBoost"))) {
    refuse("this is not a forest from weald; its class is ", class(object)[1])
  }
  if (is.null(object[["forest"]])) refuse("this object has no trees, since discardState was TRUE")
  .Call(C_adopt, object, match("forest", names(object)) - 1)
}

# `what` is a plural.
refuse_boosted <- function(object, what) {
  if (inherits(object, "wealdBoost")) refuse(what, " need a forest, but this is a boosted model")
}
