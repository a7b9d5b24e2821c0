#' Fit a random forest
#'
#' Presorts, samples, trains with exact splits, and validates out of bag. The arguments and results
#' are Rborist's. `Rborist` is another name for `rfArb`.
#'
#' @inheritParams preformat
#' @param y The response: numeric for regression; a factor, character or logical vector for
#'   classification. Rows where it is `NA` are never sampled. An ordered factor is predicted as one.
#' @param autoCompress,treeBlock Accepted, but without effect.
#' @param ctgCensus `"prob"` adds class probabilities to the votes.
#' @param classWeight A weight in the loss for each class, or `"balance"`. If it has names,
#'   the other classes get 1.
#' @param discardState Keep only the prediction, validation and importance.
#' @param impPermute How many times to permute each predictor and measure the out-of-bag error.
#' @param indexing Report the node that each row ends in, in each tree, counting from 0.
#' @param maxLeaf The most leaves in a tree, grown best first; 0 is no limit.
#' @param minInfo,minRatio A split must gain more than this share of its parent's gain. Rborist's
#'   default is 0.01, which lets one strong split end its branch.
#' @param minNode The fewest distinct sampled rows in a node that may split.
#' @param nHoldout How many random rows to leave out of every sample.
#' @param nLevel The most levels, leaves included; 0 is no limit.
#' @param nSamp Draws for each tree; 0 is as many as there are rows, or 63% of that without
#'   replacement.
#' @param nTree The number of trees.
#' @param noValidate Skip the out-of-bag validation.
#' @param predFixed Candidate predictors in each node; 0 is automatic.
#' @param predProb Or else, each predictor's chance of being a candidate.
#' @param predWeight Each predictor's relative chance of being a candidate.
#' @param quantVec Increasing quantile levels.
#' @param quantiles Whether to compute quantiles. The default levels are 0.25, 0.5, 0.75 and 1.
#' @param regMono For each predictor: 1 if predictions must rise with it, -1 if fall, or 0. If it
#'   has names, the other predictors get 0.
#' @param samplingWeight Each row's relative chance of being drawn.
#' @param rowWeight An older name for `samplingWeight`.
#' @param splitQuant For each predictor, where a threshold lies between the values either side.
#' @param streamline Switches on `thinLeaves`.
#' @param thinLeaves Do not record which rows are in each leaf. Quantiles, intervals and forest
#'   weights need that record. [saveForest()] writes it only if `thinLeaves = FALSE` was given.
#' @param trapUnobserved Stop a row at the first node that never saw its value. Otherwise it follows
#'   the heavier child.
#' @param withRepl Whether to sample with replacement.
#' @param seed A whole number, equal to Python's `random_state`. By default it is drawn from R's
#'   generator, so [set.seed()] governs.
#' @param groups A label for each row. Whole groups are then sampled, and `samplingWeight` weights
#'   the loss.
#' @param sampler A `function(tree, nRow)` that returns the row numbers of one tree's sample.
#' @param minLeaf The fewest distinct sampled rows in a leaf.
#' @param maxBins The most distinct values of a numeric predictor; by default all are kept.
#' @param criterion `"gini"` or `"entropy"`; `"squared_error"`, `"absolute_error"` or `"poisson"`.
#' @param categorySmoothing Shrinks each level's mean in a node toward its mean at the root, with a
#'   prior weight of this many rows; 50 by default. A factor of more than 16 levels is also used
#'   only as far as its levels differ by more than chance. 0 turns both off, as in plain CART.
#' @param device `"cpu"`, or `"cuda"` to grow the same trees on a GPU.
#' @param formula Such as `y ~ .`, `y ~ . - id` or `log(y) ~ a + sqrt(b)`.
#' @param data A data frame with the formula's columns.
#' @return An `rfArb`, with the fields `sampler`, `leaf`, `forest`, `signature`, `training`,
#'   `prediction` and `validation`, and `importance` if `impPermute` is positive. It survives
#'   [saveRDS()], with the response and the out-of-bag predictions; [Streamline()] removes those.
#' @seealso [predict.wealdForest()], [importance()], [shapValues()], [saveForest()]
#' @examples
#' forest <- rfArb(iris[, -5], iris$Species, nTree = 100)
#' forest$validation$confusion
#' summary(rfArb(mpg ~ ., mtcars, nTree = 100, seed = 1))
#' @export
rfArb <- function(x, ...) UseMethod("rfArb", if ("formula" %in% ...names()) y ~ . else x)

#' @rdname rfArb
#' @export
Rborist <- rfArb

#' @rdname rfArb
#' @export
rfArb.default <- function(x, y, autoCompress = 0.25, ctgCensus = "votes", classWeight = numeric(0),
                          discardState = FALSE, impPermute = 0, indexing = FALSE, maxLeaf = 0,
                          minInfo = 0, minNode = if (is.factor(y)) 2 else 3, nHoldout = 0,
                          nLevel = 0, nSamp = 0, nThread = 0, nTree = 500, noValidate = FALSE,
                          predFixed = 0, predProb = 0, predWeight = numeric(0),
                          quantVec = numeric(0), quantiles = length(quantVec) > 0,
                          regMono = numeric(0), rowWeight = numeric(0), samplingWeight = rowWeight,
                          splitQuant = numeric(0), streamline = FALSE,
                          thinLeaves = streamline || (is.factor(y) && !indexing),
                          trapUnobserved = FALSE, treeBlock = 1, verbose = FALSE, withRepl = TRUE,
                          seed = NULL, groups = NULL, sampler = NULL, minRatio = NULL, minLeaf = 1,
                          maxBins = NULL, criterion = NULL, categorySmoothing = NULL,
                          device = "cpu", ...) {
  refuse_unknown(...)
  refuse_formula_slips(x, y)
  y <- as_response(y)
  wanted <- wanted_results(quantVec, quantiles, ctgCensus, indexing, trapUnobserved, nThread)
  if (flag(noValidate) && count(impPermute) > 0) refuse("impPermute needs noValidate = FALSE")
  if (length(rowWeight) > 0 && !identical(samplingWeight, rowWeight)) {
    refuse("rowWeight is the old name of samplingWeight; set one")
  }
  if (is.factor(y) && length(wanted$levels) > 0) refuse("quantiles need a numeric response")
  flag(streamline)
  given <- c(as.list(environment()), saves_leaves = !missing(thinLeaves) && !flag(thinLeaves))
  given$thinLeaves <- flag(thinLeaves) && length(wanted$levels) == 0
  plan <- plan_samples(y, given)
  trained <- train(x, plan, y, given, scores = !noValidate && !is.factor(y))
  forest <- new_forest(trained, plan, brief_call(sys.call()))
  if (!noValidate) {
    results <- validation_summary(forest, x, y, wanted, count(impPermute), fitted = !is.factor(y))
    forest[names(results)] <- unclass(results)
  }
  if (flag(discardState)) forest[c("sampler", "leaf", "forest", "signature", "training")] <- NULL
  forest
}

#' @rdname rfArb
#' @export
rfArb.formula <- function(formula, data, ...) {
  predictors <- formula_predictors(formula, data)
  y <- evaluate_in(formula[[2]], data, environment(formula))
  forest <- rfArb.default(evaluate_terms(predictors, data), y, ...)
  forest$predictors <- predictors
  if (!is.null(forest$training)) forest$training$call <- brief_call(sys.call())
  forest
}

# do.call() puts the data itself into the call, and a formula or a quosure brings its environment.
# A saved forest must not carry either.
brief_call <- function(call) {
  brief <- function(part) {
    if (is.call(part) && !is_call_to(part, "function")) {
      return(as.call(lapply(unclass(part), brief)))
    }
    is_brief <- is.name(part) || is.null(part) || (is.atomic(part) && length(part) <= 1)
    if (is_brief) part else quote(.)
  }
  as.call(c(quote(rfArb), lapply(call, brief)[-1]))
}
