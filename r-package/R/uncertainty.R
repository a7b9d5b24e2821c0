#' Weights of the training rows
#'
#' A training row's weight is its share of the node that a scored row reached, averaged over the
#' trees. The weighted mean of the responses is the prediction.
#'
#' @inheritParams rfArb
#' @param objTrain From [rfArb()] or [rfTrain()], with `thinLeaves = FALSE`.
#' @param prediction From [predict.wealdForest()] with `indexing = TRUE`.
#' @param sampler The forest's `Sampler`. It is checked if given.
#' @return A matrix with a row for each scored row and a column for each training row.
#' @examples
#' forest <- rfArb(mtcars[, -1], mtcars$mpg, nTree = 100)
#' weights <- forestWeight(forest, predict(forest, mtcars[1:2, ], indexing = TRUE))
#' weights %*% mtcars$mpg
#' @export
forestWeight <- function(objTrain, prediction, sampler = objTrain[["sampler"]], nThread = 0,
                         verbose = FALSE, ...) {
  if (is_rborists(objTrain)) {
    return(call_rborist("forestWeight", objTrain))
  }
  refuse_boosted(objTrain, "forest weights")
  refuse_unknown(...)
  forest <- forest_of(objTrain)
  if (!is.null(sampler)) check_sampler(objTrain, sampler)
  thread_count(nThread)
  indices <- if (is.list(prediction)) prediction[["indices"]]
  if (!is.matrix(indices) || ncol(indices) == 0) {
    refuse("forestWeight needs a prediction that was made with indexing = TRUE")
  }
  if (flag(verbose)) message("Weighting")
  core(.Call(C_weights, forest, indices))
}

#' Prediction intervals
#'
#' Intervals that are calibrated on the out-of-bag rows, and wider where the forest is less sure.
#'
#' @inheritParams predict.wealdForest
#' @param object A regression forest from [rfArb()], validated and with its leaves.
#' @param coverage The share of new responses that the intervals are to hold.
#' @return A matrix with the columns `lower` and `upper`.
#' @examples
#' predictInterval(rfArb(mpg ~ ., mtcars, nTree = 100), mtcars[1:3, ], coverage = 0.8)
#' @export
predictInterval <- function(object, newdata, coverage = 0.9, nThread = 0) {
  table <- model_table(object, newdata)
  ends <- core(.Call(C_intervals, object$forest, table, number(coverage), thread_count(nThread)))
  colnames(ends) <- c("lower", "upper")
  ends
}
