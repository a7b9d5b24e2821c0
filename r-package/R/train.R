#' Train a forest on a planned sample
#'
#' The training step of [rfArb()] alone.
#'
#' @inheritParams rfArb
#' @param preFormat The predictors, from [preformat()].
#' @param sampler From [presample()].
#' @return An `arbTrain`, with the fields `version`, `signature`, `samplerHash`, `predInfo`,
#'   `forest`, `leaf` and `diag`.
#' @examples
#' sampler <- presample(iris$Species, nRep = 50)
#' trained <- rfTrain(preformat(iris[, -5]), sampler, iris$Species)
#' predict(trained, iris[1:3, ], sampler)$yPred
#' @export
rfTrain <- function(preFormat, sampler, y, autoCompress = 0.25, ctgCensus = "votes",
                    classWeight = numeric(0), maxLeaf = 0, minInfo = 0,
                    minNode = if (is.factor(y)) 2 else 3, nLevel = 0, nThread = 0, predFixed = 0,
                    predProb = 0, predWeight = numeric(0), regMono = numeric(0),
                    splitQuant = numeric(0), thinLeaves = FALSE, treeBlock = 1, verbose = FALSE,
                    minRatio = NULL, minLeaf = 1, maxBins = NULL, criterion = NULL,
                    categorySmoothing = NULL, device = "cpu", ...) {
  refuse_unknown(...)
  if (!inherits(sampler, "wealdSampler")) refuse("sampler must come from weald's presample()")
  y <- as_response(y)
  if (length(y) != length(sampler$yTrain)) refuse("y differs in length from the sampler's response")
  given <- c(as.list(environment()), saves_leaves = !missing(thinLeaves))
  train(preFormat, sampler, y, given, scores = FALSE)
}

# `given` holds rfTrain's arguments by name. With `scores`, the fit keeps its out-of-bag results.
train <- function(x, sampler, y, given, scores) {
  request <- training_request(x, sampler, y, given)
  request$settings$oob_score <- scores
  forest <- with_progress_bar(given$verbose, sampler$nRep, function(on_progress) {
    core(.Call(C_fit, request, thread_count(given$nThread), on_progress))
  })
  new_train(forest, fitted_signature(x, forest), sampler$hash)
}

training_request <- function(x, sampler, y, given) {
  frame <- if (inherits(x, "wealdDeframe")) x$rleFrame$frame
  x <- as_predictors(x, "x")
  fit_request(predictor_table(x), y, sampler$samples, tree_settings(given, x, y), frame)
}

# What the core needs for a fit.
fit_request <- function(table, y, samples, settings = list(), frame = NULL) {
  list(
    x = table, frame = frame,
    y = vector_table(y, "y"), weights = vector_table(samples$weights, "samplingWeight"),
    groups = vector_table(samples$groups, "groups"), settings = c(samples$settings, settings),
    sampler = if (!is.null(samples$sampler)) {
      function(tree, rows) {
        drawn <- samples$sampler(tree, rows)
        if (!is.numeric(drawn)) refuse("sampler must return row numbers; got ", class(drawn)[1])
        as.double(drawn)
      }
    }
  )
}

new_train <- function(forest, signature, hash) {
  fields <- list(
    version = as.character(utils::packageVersion("weald")), signature = signature,
    samplerHash = hash,
    predInfo = by_predictor(core(.Call(C_importance, forest, FALSE)), signature),
    forest = forest, leaf = list(thin = !core(.Call(C_describe, forest))$keeps_leaves),
    diag = character(0)
  )
  structure(fields, class = c("wealdTrain", "arbTrain"))
}

new_forest <- function(trained, sampler = NULL, call = NULL) {
  training <- list(
    call = call, info = trained$predInfo, version = trained$version, diag = trained$diag,
    samplerHash = trained$samplerHash, signature = trained$signature
  )
  fields <- list(
    sampler = sampler, leaf = trained$leaf, forest = trained$forest, signature = trained$signature,
    training = training, prediction = NULL, validation = NULL
  )
  structure(fields, class = c("wealdForest", "rfArb"))
}
