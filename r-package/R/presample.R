#' Plan each tree's sample
#'
#' A bag depends only on the seed and these settings, so the plan is stored and not the bags.
#'
#' @inheritParams rfArb
#' @param nRep The number of trees.
#' @param nFold Must be 1.
#' @param nTree Ignored, with a warning; use `nRep`.
#' @return A `Sampler`, for [rfTrain()].
#' @examples
#' presample(iris$Species, nRep = 50, withRepl = FALSE)
#' @export
presample <- function(y, samplingWeight = numeric(0), nSamp = 0, nRep = 500, withRepl = TRUE,
                      nHoldout = 0, nFold = 1, verbose = FALSE, nTree = 0, seed = NULL,
                      groups = NULL, sampler = NULL, ...) {
  refuse_unknown(...)
  y <- as_response(y)
  nSamp <- size(nSamp)
  nHoldout <- size(nHoldout)
  if (count(nTree) != 0) warning("presample ignores nTree; use nRep", call. = FALSE)
  if (count(nFold) != 1) warning("presample ignores nFold; it makes no folds", call. = FALSE)
  if (anyNA(y) && !all(is.na(y))) {
    warning(sum(is.na(y)), " rows have no response and are never sampled", call. = FALSE)
  }
  if (!is.null(sampler) && (!is.function(sampler) || !flag(withRepl))) {
    refuse("sampler must be a function(tree, nRow), and withRepl cannot apply to it")
  }
  if (flag(verbose)) message("Sampling")
  groups <- declared_values(groups)
  settings <- list(
    n_estimators = whole(nRep, "the number of trees", 1), random_state = choose_seed(seed),
    bootstrap = TRUE, replace = flag(withRepl), max_samples = unless_zero(whole(nSamp)),
    holdout = whole(nHoldout), skip_missing_y = TRUE
  )
  samples <- list(
    settings = settings, weights = numbers(samplingWeight)[[1]],
    groups = if (!is.null(groups)) match(groups, unique(groups[!is.na(groups)])), sampler = sampler
  )
  eligible <- sum(!is.na(y)) - nHoldout
  fields <- list(
    yTrain = y, samples = samples,
    nSamp = if (nSamp > 0) nSamp else round(eligible * if (withRepl) 1 else 1 - exp(-1)),
    nRep = nRep, nTree = nRep, hash = paste(c(length(y), unlist(settings)), collapse = "-")
  )
  structure(fields, class = c("wealdSampler", "Sampler"))
}

# `given` holds rfArb's arguments by name.
plan_samples <- function(y, given) {
  presample(
    y, given$samplingWeight, given$nSamp, count(given$nTree, "nTree", 1), given$withRepl,
    given$nHoldout,
    seed = given$seed, groups = given$groups, sampler = given$sampler
  )
}

check_sampler <- function(object, sampler) {
  hash <- if (inherits(object, "wealdTrain")) object$samplerHash else object$training$samplerHash
  if (!inherits(sampler, "wealdSampler") || !(is.null(hash) || identical(sampler$hash, hash))) {
    refuse("sampler must be the one that this forest was trained with")
  }
}
