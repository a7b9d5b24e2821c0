#' Fit gradient-boosted trees
#'
#' Each round fits trees to the gradients of a loss, by a histogram search. One seed gives the trees
#' of Python's `BoostedTreesRegressor` or `BoostedTreesClassifier`.
#'
#' @inheritParams rfArb
#' @param y The response: numbers, or classes as a factor, character or logical vector. A matrix or
#'   a data frame holds several outputs, which share their splits.
#' @param loss For numbers: `"squared_error"` (the default), `"absolute_error"`, `"quantile"`,
#'   `"log_loss"`, `"poisson"`, `"gamma"`, `"tweedie"`, `"gaussian"`, `"logistic"`,
#'   `"credibility_variance"` or `"credibility_std"`. For classes: `"log_loss"`. Or a
#'   `function(y, raw)` that returns `list(gradient, hessian)`, each shaped like `raw`, or else each
#'   row's loss, which is then differentiated numerically. Classes reach it as numbers from 0.
#' @param nTree The most rounds.
#' @param learningRate The share of each tree's step that is taken.
#' @param maxDepth The most splits between the root and a leaf; 0 is no limit.
#' @param maxBins The most bins of a numeric predictor.
#' @param subsample,colsample The shares of the rows, and of the columns, that each tree draws.
#' @param l2Regularization,weightRegularization What is added to a node's curvature: a constant,
#'   and a multiple of its weight. The constant is by default 1, in units that follow those of
#'   `weights` and `y`.
#' @param minChildWeight The least weight of the rows in a leaf: by default a 500th of the total,
#'   rounded down, from 1 row (8 under a likelihood) to 20.
#' @param minGain A split must gain more than this.
#' @param baggingSize The trees in each round, which are averaged.
#' @param treeType `"binary"`, or `"oblivious"` for one split on each level.
#' @param quantVec The increasing levels for `loss = "quantile"`; by default 0.5.
#' @param tweediePower The variance power for `loss = "tweedie"`.
#' @param classWeight A weight for each class, or `"balance"`. It weighs `evalSet` too.
#' @param weights Each row's weight in the loss. Whole numbers act as copies of the row; the unit
#'   of any others changes nothing.
#' @param offset Added to the raw scores: a vector, or a matrix with a column for each. The model
#'   then needs one for every prediction.
#' @param evalSet Held-out rows to score after each round: a list of `x`, `y` and optionally
#'   `weights` and `offset`, or with a formula just a data frame. Or an unnamed list of those, of
#'   which the last decides early stopping.
#' @param metric What to score them by: the name of a loss, `"rmse"`, `"error"`, `"auc"` or
#'   `"gini"`; by default the loss. Without `evalSet` it scores the training rows.
#' @param earlyStoppingRounds,earlyStoppingTolerance Stop after this many rounds without improving
#'   by more than the tolerance, and keep the rounds up to the best.
#' @param categorySmoothing How many average rows each level is given before a node orders its
#'   levels. 0 also turns off the guards against levels that differ only by chance, or that
#'   training saw once.
#' @param device `"cpu"`, or `"cuda"` to build the histograms on a GPU. The trees are the same.
#' @return A `wealdBoost`, with the fields `nRound` (the rounds kept), `baseScore`, `metric`,
#'   `history` (rounds run by evaluation sets), `forest` and `signature`. It survives [saveRDS()].
#' @seealso [predict.wealdBoost()], [importance()], [shapValues()], [saveForest()]
#' @examples
#' held <- seq(5, 150, 5)
#' boostArb(Species ~ ., iris[-held, ], evalSet = iris[held, ], earlyStoppingRounds = 5)
#'
#' bands <- boostArb(dist ~ speed, cars, loss = "quantile", quantVec = c(0.1, 0.9), maxDepth = 2)
#' predict(bands, data.frame(speed = c(10, 20)))$yPred
#'
#' boostArb(mpg ~ ., mtcars, loss = function(y, raw) sqrt(1 + (y - raw)^2), nTree = 20)
#' @export
boostArb <- function(x, ...) UseMethod("boostArb", if ("formula" %in% ...names()) y ~ . else x)

#' @rdname boostArb
#' @export
boostArb.default <- function(x, y, loss = NULL, nTree = 100, learningRate = 0.1, maxDepth = 5,
                             maxBins = 255, subsample = 1, colsample = 1, l2Regularization = NULL,
                             weightRegularization = 0, minChildWeight = NULL, minGain = 0,
                             baggingSize = 1, treeType = "binary", regMono = numeric(0),
                             quantVec = numeric(0), tweediePower = 1.5, classWeight = numeric(0),
                             weights = NULL, offset = NULL, evalSet = NULL, metric = NULL,
                             earlyStoppingRounds = NULL, earlyStoppingTolerance = 0,
                             categorySmoothing = 50, device = "cpu", nThread = 0, seed = NULL,
                             verbose = FALSE, ...) {
  refuse_unknown(...)
  refuse_formula_slips(x, y)
  x <- as_predictors(x, "x")
  training <- boost_data(predictor_table(x), y, weights, offset)
  held_out <- lapply(evaluation_sets(evalSet), held_out_data, x)
  settings <- boost_settings(as.list(environment()), column_names(x), response_columns(y)[[1]])
  own_loss <- if (is.function(loss)) loss_on_tables(loss)
  threads <- thread_count(nThread)
  forest <- with_progress_bar(verbose, nTree, function(on_progress) {
    core(
      .Call(C_boost_fit, training, held_out, settings, own_loss, threads, on_progress),
      boost_names
    )
  })
  for (set in held_out) warn_of(forest, set$x)
  # saveRDS() would otherwise write out labels such as names, which no prediction needs.
  new_boost(core(.Call(C_strip, forest)))
}

#' @rdname boostArb
#' @export
boostArb.formula <- function(formula, data, ..., evalSet = NULL) {
  predictors <- formula_predictors(formula, data)
  read <- function(set) {
    if (is.data.frame(set)) set <- list(x = set)
    if (!is.list(set) || !is.data.frame(set[["x"]])) {
      refuse("with a formula, evalSet holds data frames")
    }
    if (is.null(set[["y"]])) {
      if (reads_outside) refuse("the response comes from outside data, so evalSet must give its y")
      absent <- setdiff(intersect(all.vars(formula[[2]]), names(data)), names(set$x))
      if (length(absent) > 0) refuse("evalSet has no column named ", sQuote(absent[1], FALSE))
      set$y <- evaluate_in(formula[[2]], set$x, environment(formula))
    }
    set$x <- evaluate_terms(predictors, set$x)
    set
  }
  training <- read(list(x = data, y = evaluate_in(formula[[2]], data, environment(formula))))
  outside <- outside_vectors(formula[[2]], data, environment(formula))
  reads_outside <- any(lengths(outside) == nrow(data))
  held_out <- lapply(evaluation_sets(evalSet), read)
  model <- boostArb.default(training$x, training$y, ..., evalSet = held_out)
  model$predictors <- predictors
  model
}

new_boost <- function(forest) {
  about <- core(.Call(C_boost_describe, forest))
  fields <- list(
    nRound = about$rounds, baseScore = about$base_scores, metric = about$metric,
    history = matrix(as.double(unlist(about$history)), ncol = length(about$history)),
    forest = forest, signature = model_signature(forest)
  )
  structure(fields, class = "wealdBoost")
}
