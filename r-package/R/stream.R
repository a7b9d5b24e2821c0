#' Predict without holding the forest
#'
#' Gives what `predict(rfArb(x, y, ...), newdata)` would, to the bit. Each tree is grown, used and
#' dropped, so memory does not depend on `nTree`. Only quantiles may keep the leaves that `newdata`
#' reaches, and never more than the stored forest would hold. If `newdata` has few rows, only the
#' branches that they go down are grown, which is several times faster.
#'
#' @inheritParams rfArb
#' @inheritParams predict.wealdForest
#' @param ... Further arguments of [rfArb()], such as `nTree`, `seed`, `quantVec` and `nThread`.
#'   Those that need a stored forest, such as `impPermute`, are refused.
#' @return A list of `yPred` and, for a factor response, `prob`; or with quantiles, `qPred`.
#' @examples
#' streamPredict(mtcars[-1, -1], mtcars$mpg[-1], mtcars[1, ], nTree = 100, quantVec = c(0.1, 0.9))
#' @export
streamPredict <- function(x, y, newdata, ...) {
  y <- as_response(y)
  given <- c(forest_arguments(x, y, ...), saves_leaves = FALSE)
  levels <- wanted_results(given$quantVec, given$quantiles, "votes", FALSE, FALSE, 0)$levels
  request <- training_request(x, plan_samples(y, given), y, given)
  read <- function(forest) {
    model_table(structure(list(forest = forest), class = "wealdTrain"), newdata)
  }
  found <- with_tree_count(given$verbose, function(on_progress) {
    threads <- thread_count(given$nThread)
    core(.Call(C_stream_predict, request, read, as.double(levels), threads, on_progress))
  })
  if (is.factor(y)) {
    colnames(found$values) <- levels(y)
    predicted <- from_codes(found$classes[, 1], levels(y), is.ordered(y))
    return(list(yPred = predicted, prob = found$values))
  }
  c(list(yPred = found$values[, 1]), if (length(levels) > 0) list(qPred = found$quantiles))
}

# rfArb's arguments by name, with its defaults.
forest_arguments <- function(x, y, ...) {
  collect <- function(...) {
    refuse_unknown(...)
    as.list(environment())
  }
  formals(collect) <- formals(rfArb.default)
  given <- collect(x, y, ...)
  idle <- c("discardState", "impPermute", "indexing", "streamline", "trapUnobserved")
  if (length(set <- idle[vapply(given[idle], function(value) !isTRUE(value == 0), NA)]) > 0) {
    refuse(set[1], " needs a stored forest; use rfArb()")
  }
  given
}
