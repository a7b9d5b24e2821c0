#' Save and load a forest
#'
#' The file opens in Python too, with `weald.load`. It holds the trees, and not the formula or the
#' validation; [saveRDS()] keeps those as well. A failed save leaves any earlier file as it was.
#'
#' The file holds nothing for each training row, unless the forest was fitted with
#' `thinLeaves = FALSE` spelt out. Only then does the loaded forest give quantiles, intervals and
#' weights, and out-of-bag results that depend on `samplingWeight`, `groups` or a `sampler`.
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
