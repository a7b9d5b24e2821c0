# Rborist's training arguments as the core's settings.

# Rborist's automatic choice.
candidate_settings <- function(predFixed, predProb, columns, classifies) {
  fixed <- size(predFixed)
  chance <- number(predProb)
  if (fixed != 0 && chance != 0) {
    refuse("predFixed and predProb both choose the candidates; set one")
  }
  if (fixed > columns) refuse("predFixed is ", fixed, ", but x has ", columns, " columns")
  if (fixed == 0 && chance == 0) {
    if (columns < 16) {
      fixed <- max(1, floor(if (classifies) sqrt(columns) else columns / 3))
    } else {
      chance <- if (classifies) ceiling(sqrt(columns)) / columns else 0.4
    }
  }
  list(max_features = unless_zero(whole(fixed)), feature_probability = unless_zero(chance))
}

size_settings <- function(minNode, minLeaf, nLevel, maxLeaf) {
  root_only <- count(nLevel) == 1 || count(maxLeaf) == 1
  list(
    min_samples_split = whole(if (root_only) 2^31 else max(2, size(minNode))),
    min_samples_leaf = whole(minLeaf, least = 1),
    max_depth = if (nLevel > 1) whole(nLevel - 1),
    max_leaf_nodes = if (count(maxLeaf) > 1) whole(maxLeaf)
  )
}

class_settings <- function(classWeight, y) {
  if (length(classWeight) == 0) {
    return(list())
  }
  if (!is.factor(y)) refuse("classWeight needs a factor response")
  if (is.character(classWeight)) {
    word(classWeight, choices = "balance")
    return(list(class_loss = "balanced"))
  }
  list(class_loss = numbers_by_name(classWeight, levels(y), "classWeight"))
}

tell_if_set <- function(value, default, name = deparse(substitute(value))) {
  if (number(value, name) != default) message(name, " has no effect: weald chooses this itself")
}

# `given` holds rfTrain's arguments by name. Those that are NULL take the core's default.
tree_settings <- function(given, x, y) {
  predictors <- column_names(x)
  by_column <- function(name) numbers_by_name(given[[name]], predictors, name)
  tell_if_set(given$autoCompress, 0.25, "autoCompress")
  tell_if_set(given$treeBlock, 1, "treeBlock")
  word(given$ctgCensus, "ctgCensus", census_kinds)
  if (!is.null(given$minRatio) && number(given$minInfo, "minInfo") != 0) {
    refuse("minRatio is an older name of minInfo; set one")
  }
  gain_ratio <- if (is.null(given$minRatio)) given$minInfo else given$minRatio
  settings <- c(
    candidate_settings(given$predFixed, given$predProb, ncol(x), is.factor(y)),
    size_settings(given$minNode, given$minLeaf, given$nLevel, given$maxLeaf),
    class_settings(given$classWeight, y),
    list(
      min_gain_ratio = number(gain_ratio, "minInfo"),
      feature_weights = by_column("predWeight"),
      monotonic_cst = by_column("regMono"),
      split_quantile = by_column("splitQuant"),
      device = word(given$device, "device"),
      max_bins = unless_zero(optional(given, whole, "maxBins")),
      criterion = optional(given, word, "criterion"),
      category_smoothing = optional(given, number, "categorySmoothing")
    )
  )
  # Leaves that are kept only by default stay out of files. The core takes NULL for that.
  keeps <- !flag(given$thinLeaves, "thinLeaves")
  c(Filter(Negate(is.null), settings), list(keep_leaves = if (!keeps || given$saves_leaves) keeps))
}
