#' Save and load a forest
#'
#' The file opens in Python too, with `weald.load`. It holds the trees, and not the formula or the
#' validation; [saveRDS()] keeps those as well. A failed save leaves any earlier file as it was.
#'
#' @param model From [rfArb()], [boostArb()], [rfTrain()] or [loadForest()].
#' @param path The file.
#' @return `loadForest` returns an `rfArb` or a `wealdBoost`; `saveForest` returns `path`,
#'   invisibly.
#' @examples
#' path <- tempfile(fileext = ".weald")
#' saveForest(rfArb(Species ~ ., iris, nTree = 50), path)
#' predict(loadForest(path), iris[1:3, ])$yPred
#' @export
saveForest <- function(model, path) {
  core(.Call(C_save, forest_of(model), native_path(path)))
  invisible(path)
}

#' @rdname saveForest
#' @export
loadForest <- function(path) {
  forest <- core(.Call(C_load, native_path(path)))
  if (core(.Call(C_describe, forest))$boosted) {
    return(new_boost(forest))
  }
  new_forest(new_train(forest, model_signature(forest), NULL))
}

native_path <- function(path) enc2native(path.expand(word(path)))

#' Make a forest smaller
#'
#' Drops the record of which rows are in each leaf, as `thinLeaves = TRUE` would have.
#'
#' @param arbOut From [rfArb()].
#' @return The forest, which predicts as before but gives no quantiles or weights.
#' @examples
#' Streamline(rfArb(mpg ~ ., mtcars, nTree = 50))
#' @export
Streamline <- function(arbOut) {
  if (is_rborists(arbOut)) {
    return(call_rborist("Streamline", arbOut))
  }
  arbOut$forest <- core(.Call(C_thin, forest_of(arbOut)))
  arbOut$leaf$thin <- TRUE
  arbOut
}

#' Show the change log
#'
#' @return Nothing.
#' @examples
#' RboristNews()
#' @export
RboristNews <- function() {
  writeLines(readLines(system.file("NEWS.md", package = "weald"), encoding = "UTF-8"))
}
