#' Remove the training rows from a forest
#'
#' Drops everything that a forest holds for each training row: the `sampler` with its response,
#' weights and groups, the out-of-bag `prediction`, and the record of which rows are in each leaf.
#' `butcher::butcher()` does the same.
#'
#' @param arbOut From [rfArb()], [rfTrain()] or [loadForest()].
#' @return The forest. It predicts as before and keeps its `validation`, but gives no quantiles,
#'   intervals or weights.
#' @examples
#' Streamline(rfArb(mpg ~ ., mtcars, nTree = 50))
#' @export
Streamline <- function(arbOut) {
  if (is_rborists(arbOut)) {
    return(call_rborist("Streamline", arbOut))
  }
  refuse_boosted(arbOut, "leaf records")
  arbOut$forest <- core(.Call(C_strip, forest_of(arbOut)))
  arbOut$leaf$thin <- TRUE
  arbOut$signature <- model_signature(arbOut$forest)
  if (inherits(arbOut, "wealdForest")) {
    arbOut[c("sampler", "prediction")] <- list(NULL)
    arbOut$training$signature <- arbOut$signature
    if (!is.null(arbOut$training$call)) arbOut$training$call <- brief_call(arbOut$training$call)
  }
  arbOut
}

#' @rawNamespace S3method(butcher::axe_data, wealdForest, axe_training_rows)
#' @rawNamespace S3method(butcher::axe_data, wealdTrain, axe_training_rows)
NULL

axe_training_rows <- function(x, verbose = FALSE, ...) {
  if (!is.null(x[["forest"]])) {
    return(Streamline(x))
  }
  x["prediction"] <- list(NULL)
  x
}
