#' Trees as tables
#'
#' `Export` is an older name for `expandfe`.
#'
#' @param arbOut From [rfArb()], [boostArb()], [rfTrain()] or [loadForest()].
#' @return An `expandTrain`. Each `forest[[t]]$tree` has an entry for each node, breadth first:
#'   `pred`, a zero-based position in `predMap`, or -1 at a leaf; `childL` and `childR`, as offsets
#'   from the node; `split`, up to which values go left; `facSplit`, a list of the levels that go
#'   left; `missingLeft`; `weight`; and `score`, the mean or the zero-based likeliest class, or in
#'   boosted trees what the node adds to the raw scores.
#'   `predMap` lists the zero-based numeric columns and then the categorical ones.
#' @examples
#' forest <- rfArb(Species ~ ., iris, nTree = 1, nLevel = 2, noValidate = TRUE)
#' str(expandfe(forest)$forest[[1]]$tree)
#' @export
expandfe <- function(arbOut) {
  if (is_rborists(arbOut)) {
    return(call_rborist("expandfe", arbOut))
  }
  about <- describe(arbOut)
  is_factor <- unname(arbOut$signature$predForm == "factor")
  map <- order(is_factor) - 1L
  trees <- lapply(seq_len(about$trees) - 1, function(member) {
    tree <- expand_tree(core(.Call(C_tree_table, arbOut$forest, member)), map, about)
    structure(list(tree = tree), class = "expandForest")
  })
  fields <- list(
    predMap = map, factorMap = which(is_factor) - 1L, predLevel = arbOut$signature$level,
    predFactor = arbOut$signature$factor, forest = trees
  )
  structure(fields, class = "expandTrain")
}

expand_tree <- function(table, map, about) {
  nodes <- seq_along(table$left) - 1L
  splits <- table$left > 0
  classifies <- length(about$classes) > 0 && !about$boosted
  fields <- list(
    pred = match(table$feature, map, nomatch = 0L) - 1L, childL = (table$left - nodes) * splits,
    childR = (table$right - nodes) * splits,
    split = replace(table$threshold, is.nan(table$threshold), NA),
    facSplit = table$left_levels,
    score = if (classifies) max.col(table$value, "first") - 1 else drop(table$value),
    missingLeft = ifelse(splits, table$missing == table$left, NA), weight = table$weight
  )
  structure(fields, class = "expandTree")
}

#' @rdname expandfe
#' @export
Export <- function(arbOut) {
  if (is_rborists(arbOut)) call_rborist("Export", arbOut) else expandfe(arbOut)
}
