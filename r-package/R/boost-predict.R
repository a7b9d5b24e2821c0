#' Predict with boosted trees
#'
#' @inheritParams predict.wealdForest
#' @param object From [boostArb()] or [loadForest()].
#' @param offset Added to the raw scores: a vector, or a matrix with a column for each, or one
#'   number for all. A model that was fitted with an offset needs one; 0 leaves it out.
#' @param nRound Use only the first rounds. Several increasing numbers give a list of predictions,
#'   at the cost of one.
#' @return A list. `yPred` is the most probable class or the response; it is a matrix with each
#'   output's quantiles, or location and scale, side by side if there are several. `prob` holds any
#'   class probabilities, `raw` the scores before the link, and `indices` any leaves.
#' @examples
#' model <- boostArb(Species ~ ., iris, nTree = 30)
#' predict(model, iris[c(1, 51, 101), ])$prob
#' sapply(predict(model, iris, nRound = 1:3), function(stage) mean(stage$yPred == iris$Species))
#' @export
predict.wealdBoost <- function(object, newdata, offset = NULL, nRound = object$nRound,
                               indexing = FALSE, nThread = 0, ...) {
  if (any(c("quantVec", "quantiles", "bagging") %in% ...names())) {
    refuse(
      "quantiles at prediction and out-of-bag results need a forest, but this is a boosted model; ",
      "for quantiles, fit it with loss = \"quantile\" and quantVec"
    )
  }
  refuse_unknown(...)
  if (missing(newdata)) refuse("predict needs newdata")
  stages <- vapply(nRound, count, 0, "nRound")
  if (length(stages) == 0 || is.unsorted(stages, strictly = TRUE) || max(stages) > object$nRound) {
    refuse("nRound must be increasing numbers from 0 to ", object$nRound)
  }
  table <- model_table(object, newdata)
  offsets <- matrix_table(offset, "offset")
  threads <- thread_count(nThread)
  about <- describe(object)
  indices <- if (flag(indexing)) core(.Call(C_boost_leaves, object$forest, table, threads))
  scored <- core(.Call(C_boost_score, object$forest, table, offsets, stages, threads), boost_names)
  present <- function(stage, rounds) {
    fields <- boost_fields(stage, about)
    fields$indices <- indices[, seq_len(rounds * about$trees / object$nRound), drop = FALSE]
    fields
  }
  results <- Map(present, scored, stages)
  if (length(results) == 1) results[[1]] else results
}

boost_fields <- function(scored, about) {
  plain <- function(values) {
    if (ncol(values) == 1) values[, 1] else `colnames<-`(values, score_names(about))
  }
  if (length(about$classes) == 0) {
    return(list(yPred = plain(scored$values), raw = plain(scored$raw)))
  }
  scored$votes <- scored$values
  c(class_fields(scored, about, TRUE)[c("yPred", "prob")], list(raw = plain(scored$raw)))
}

# Of a boosted model's raw scores, if it has several for one output.
score_names <- function(about) {
  levels <- about$settings$quantiles
  if (about$outputs > 1) {
    NULL
  } else if (length(about$classes) > 0) {
    if (length(about$classes[[1]]) > 2) unlist(class_labels(about))
  } else if (about$settings$loss %in% c("gaussian", "logistic")) {
    c("location", "scale")
  } else if (length(levels) > 1) {
    as.character(levels)
  }
}
