# The engine "weald" for parsnip::rand_forest(). It is registered whichever package loads first.

.onLoad <- function(libname, pkgname) { # nolint: object_name_linter.
  setHook(packageEvent("parsnip", "onLoad"), function(...) register_engine())
  if (isNamespaceLoaded("parsnip")) register_engine()
}

#' weald as an engine of parsnip
#'
#' Once weald is loaded, `parsnip::rand_forest()` takes `engine = "weald"`, for regression and
#' classification. `mtry`, `trees` and `min_n` are `predFixed`, `nTree` and `minNode`; case weights
#' are `samplingWeight`; and any other argument of [rfArb()] can go to `parsnip::set_engine()`.
#' Factors need no dummy columns. Predictions may be of the types `"numeric"`, `"pred_int"`,
#' `"class"`, `"prob"` and `"raw"`.
#'
#' @name parsnip
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' model <- parsnip::rand_forest("classification", engine = "weald", trees = 100)
#' predict(parsnip::fit(model, Species ~ ., iris), iris[1:3, ], type = "prob")
NULL

register_engine <- function() {
  if ("weald" %in% parsnip::show_engines("rand_forest")$engine) {
    return(invisible())
  }
  for (mode in c("regression", "classification")) register_fit(mode)
  arguments <- c(mtry = "predFixed", trees = "nTree", min_n = "minNode")
  for (name in names(arguments)) {
    parsnip::set_model_arg(
      "rand_forest", "weald", name, arguments[[name]], list(pkg = "dials", fun = name), FALSE
    )
  }
  register_prediction("regression", "numeric", function(found, object) found$yPred)
  register_prediction("classification", "class", function(found, object) found$yPred)
  register_prediction(
    "classification", "prob", function(found, object) as.data.frame(found$prob),
    ctgCensus = "prob"
  )
  register_prediction(
    "regression", "pred_int",
    function(found, object) data.frame(.pred_lower = found[, 1], .pred_upper = found[, 2]),
    coverage = quote(object$spec$method$pred$pred_int$extras$level),
    call = c(pkg = "weald", fun = "predictInterval")
  )
  for (mode in c("regression", "classification")) register_prediction(mode, "raw", NULL)
}

register_fit <- function(mode) {
  parsnip::set_model_engine("rand_forest", mode, "weald")
  parsnip::set_dependency("rand_forest", "weald", "weald", mode)
  parsnip::set_fit("rand_forest", mode, "weald", list(
    interface = "data.frame", data = c(x = "x", y = "y", weights = "samplingWeight"),
    protect = c("x", "y", "weights"), func = c(pkg = "weald", fun = "rfArb"), defaults = list()
  ))
  parsnip::set_encoding("rand_forest", mode, "weald", list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = TRUE
  ))
}

register_prediction <- function(mode, type, present, ..., call = c(fun = "predict")) {
  parsnip::set_pred("rand_forest", mode, "weald", type, list(
    pre = NULL, post = present, func = call,
    args = list(object = quote(object$fit), newdata = quote(new_data), ...)
  ))
}
