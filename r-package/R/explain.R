#' Predictor importance
#'
#' @inheritParams rfArb
#' @param x A forest, or boosted trees.
#' @param data The training predictors, to measure importance by permutation.
#' @param y The training response; by default the forest's own.
#' @param ... Passed to methods.
#' @return Without `data`, each predictor's share of the fall in impurity, or of the gain in
#'   boosting. With it, for a forest, a data frame of
#'   the `mean` rise in a tree's out-of-bag error when the predictor is shuffled, and its
#'   `standardError`.
#' @examples
#' forest <- rfArb(Species ~ ., iris, nTree = 100)
#' importance(forest)
#' importance(forest, iris)
#' @export
importance <- function(x, ...) UseMethod("importance")

#' @rdname importance
#' @export
importance.wealdForest <- function(x, data = NULL, y = x[["sampler"]]$yTrain, nThread = 0, ...) {
  refuse_unknown(...)
  forest <- forest_of(x)
  if (is.null(data)) {
    return(by_predictor(core(.Call(C_importance, forest, TRUE)), x$signature))
  }
  refuse_boosted(x, "out-of-bag results")
  target <- vector_table(as_response(y), "y")
  threads <- thread_count(nThread)
  found <- core(.Call(C_permutation_importance, forest, model_table(x, data), target, threads))
  warn_of_bias(found$bias, "the importance")
  data.frame(found[c("mean", "standardError")], row.names = names(x$signature$predForm))
}

#' @rdname importance
#' @export
importance.wealdTrain <- importance.wealdForest

#' @rdname importance
#' @export
importance.wealdBoost <- importance.wealdForest

#' SHAP values
#'
#' Each predictor's contribution to each prediction, by TreeSHAP.
#'
#' @inheritParams predict.wealdForest
#' @return A matrix of rows by predictors, or for classes an array of rows by predictors by classes.
#'   With its attribute `expected`, a row adds up to the prediction or the class probability. For
#'   boosted trees it adds up to the raw score, and the third dimension is the raw scores.
#' @examples
#' forest <- rfArb(mpg ~ ., mtcars, nTree = 100)
#' values <- shapValues(forest, mtcars[1:2, ])
#' rowSums(values) + attr(values, "expected")
#' @export
shapValues <- function(object, newdata, nThread = 0) {
  table <- model_table(object, newdata)
  found <- core(.Call(C_shap, object$forest, table, thread_count(nThread)))
  about <- describe(object)
  classes <- if (about$boosted) score_names(about) else unlist(class_labels(about))
  predictors <- object$signature$predForm
  shape <- c(length(found$expected), length(predictors), table$rows)
  values <- aperm(array(found$values, shape, list(classes, names(predictors), NULL)))
  if (is.null(classes) && shape[1] == 1) {
    values <- array(values, rev(shape[-1]), dimnames(values)[1:2])
  }
  structure(values, expected = stats::setNames(found$expected, classes))
}

#' Test for any signal
#'
#' Refits a forest's settings on shuffled responses, presorting once. If the forest has `groups`,
#' whole groups trade their responses. Weights and a sampler's rows move with the response if it
#' predicts them better than `data` does.
#'
#' @inheritParams importance
#' @param object A forest from [rfArb()] or [loadForest()].
#' @param nPermutations How many shuffles to fit.
#' @return A list of the out-of-bag `score` (accuracy or R squared), its `pValue`, the `nullScores`,
#'   and each predictor's impurity `importance`. `importancePValue` tests each predictor's
#'   out-of-bag permutation importance, over its standard error.
#' @examples
#' forest <- rfArb(mpg ~ ., mtcars, nTree = 50)
#' permutationTest(forest, mtcars, nPermutations = 19)$pValue
#' @export
permutationTest <- function(object, data, y = object[["sampler"]]$yTrain, nPermutations = 99,
                            nThread = 0) {
  refuse_boosted(object, "permutation tests")
  if (is.null(object[["sampler"]]) && !describe(object)$plain_bags) {
    refuse("this forest has groups, weights or a sampler that a file does not keep; use saveRDS()")
  }
  request <- fit_request(model_table(object, data), as_response(y), object[["sampler"]]$samples)
  permutations <- as.integer(min(count(nPermutations), .Machine$integer.max))
  threads <- thread_count(nThread)
  test <- core(.Call(C_permutation_test, object$forest, request, permutations, threads))
  warn_of_bias(test$bias, "the p-values hold, but the score")
  test$bias <- NULL
  by_column <- c("importance", "importancePValue")
  test[by_column] <- lapply(test[by_column], by_predictor, object$signature)
  test
}
