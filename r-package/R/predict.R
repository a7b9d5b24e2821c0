census_kinds <- c("votes", "prob", "probSample")

wanted_results <- function(quantVec, quantiles, ctgCensus, indexing, trapUnobserved, nThread) {
  levels <- numbers(quantVec)[[1]]
  if (anyNA(levels) || is.unsorted(levels, strictly = TRUE) || any(levels < 0 | levels > 1)) {
    refuse("quantVec must increase, and lie from 0 to 1")
  }
  list(
    levels = if (flag(quantiles)) (if (is.null(levels)) 1:4 / 4 else levels),
    prob = word(ctgCensus, choices = census_kinds) != "votes", indexing = flag(indexing),
    trap = flag(trapUnobserved), threads = thread_count(nThread)
  )
}

#' Predict with a forest
#'
#' @inheritParams rfArb
#' @param object From [rfArb()], [rfTrain()] or [loadForest()].
#' @param newdata The rows to score. Named columns are matched by name, and others are passed over.
#'   Levels are matched by label.
#' @param sampler The forest's `Sampler`. It is checked if given, and needed for an `arbTrain`.
#' @param device `"cpu"`, or `"cuda"` to walk the trees on a GPU, with the same results.
#' @param yTest The true responses, to score the prediction.
#' @param keyedFrame Accepted; columns are matched by name either way.
#' @param bagging Take `newdata` to be the training rows, in order, and score each by the trees
#'   that left it out. A row that was in every sample gets `NA`.
#' @return A `PredictReg` (`yPred`, `qPred`, `qEst`, `indices`) or a `PredictCtg` (`yPred`,
#'   `census`, `prob`, `indices`). `prob` is the mean of the leaves' class shares, `yPred` is the
#'   most probable class, and `census` counts the trees' votes. With `yTest`, a plain list that also
#'   has the fields of [validate()]'s `validation`.
#' @examples
#' forest <- rfArb(mpg ~ ., mtcars[-(1:3), ], nTree = 100)
#' predict(forest, mtcars[1:3, ], quantVec = c(0.1, 0.9))$qPred
#' @export
predict.wealdForest <- function(object, newdata, sampler = NULL, yTest = NULL, keyedFrame = FALSE,
                                quantVec = numeric(0), quantiles = length(quantVec) > 0,
                                ctgCensus = "votes", indexing = FALSE, trapUnobserved = FALSE,
                                bagging = FALSE, nThread = 0, verbose = FALSE, device = "cpu",
                                ...) {
  refuse_unknown(...)
  if (missing(newdata)) refuse("predict needs newdata; out-of-bag results are in $prediction")
  if (!is.null(sampler) || inherits(object, "wealdTrain")) check_sampler(object, sampler)
  flag(keyedFrame)
  wanted <- wanted_results(quantVec, quantiles, ctgCensus, indexing, trapUnobserved, nThread)
  if (flag(verbose)) message("Predicting")
  how <- list(bagging = flag(bagging), trap = wanted$trap, device = word(device))
  if (how$device == "cuda" && length(wanted$levels) > 0) {
    refuse("device 'cuda' does not support quantiles; use device 'cpu'")
  }
  prediction <- predict_table(object, model_table(object, newdata), how, wanted)
  if (is.null(yTest)) {
    return(prediction)
  }
  scores <- score_out_of_bag(object, prediction$yPred, as_response(yTest, "yTest"))
  warn_of_bias(attr(scores, "bias"), "the validation")
  c(unclass(prediction), unclass(scores))
}

#' @rdname predict.wealdForest
#' @export
predict.wealdTrain <- predict.wealdForest

no_matrix <- matrix(numeric(0), 0, 0)

# `values` are the predictions, if a regression has them already.
predict_table <- function(object, table, how, wanted, values = NULL) {
  forest <- forest_of(object)
  about <- describe(object)
  scored <- list(values = values)
  if (is.null(values)) {
    scored <- core(.Call(C_score, forest, table, how, wanted$indexing, wanted$threads))
  }
  scored$values[is.nan(scored$values)] <- NA
  indices <- no_matrix
  if (wanted$indexing) {
    indices <- matrix(replace(scored$nodes, scored$nodes < 0, NA), table$rows, about$trees)
  }
  found <- list(values = no_matrix, mean_levels = numeric(0))
  if (length(wanted$levels) > 0) {
    found <- core(.Call(C_quantiles, forest, table, how, wanted$levels, wanted$threads))
  }
  if (length(about$classes) > 0) {
    fields <- c(class_fields(scored, about, wanted$prob), list(indices = indices))
    return(structure(fields, class = "PredictCtg"))
  }
  fields <- list(
    yPred = if (about$outputs == 1) scored$values[, 1] else scored$values, qPred = found$values,
    qEst = found$mean_levels, indices = indices
  )
  structure(fields, class = "PredictReg")
}

# The core counts from 0.
from_codes <- function(codes, labels, is_ordered = FALSE) {
  structure(codes + 1L, levels = labels, class = c(if (is_ordered) "ordered", "factor"))
}

# Python's booleans are stored as 0 and 1.
class_labels <- function(about) {
  relabel <- function(labels, type) if (type == "bool") as.character(labels == "1") else labels
  unname(Map(relabel, about$classes, about$class_types))
}

# A model from Python may have several outputs; yPred is then a data frame.
class_fields <- function(scored, about, with_prob) {
  labels <- class_labels(about)
  codes <- scored$classes
  codes[is.na(scored$values[, 1]), ] <- NA
  predicted <- lapply(seq_along(labels), function(at) {
    from_codes(codes[, at], labels[[at]], about$class_types[at] == "ordered")
  })
  colnames(scored$values) <- unlist(labels)
  if (length(labels) == 1) colnames(scored$votes) <- labels[[1]]
  list(
    yPred = if (length(labels) == 1) predicted[[1]] else list2DF(predicted), census = scored$votes,
    prob = if (with_prob) scored$values else no_matrix
  )
}
