#' Choose a model by approximate Bayesian computation
#'
#' A classification forest on simulated summary statistics chooses a model for each observation. A
#' regression forest on its out-of-bag mistakes gives the probability that the choice is right. Each
#' tree is grown, used and dropped, so memory does not depend on `nTree`.
#'
#' A warning names any observation that is far from all simulations, and the statistics concerned.
#'
#' @inheritParams rfArb
#' @param stats A matrix or data frame of finite numbers: the summary statistics of each simulation.
#' @param models The model that made each simulation: a factor, text or whole numbers.
#' @param observed The same statistics for each observation, or a vector for one. They are matched
#'   by name if both have names.
#' @param lda Whether to add linear discriminant axes to the statistics. They are cross-fitted on
#'   five folds, so no row's scores depend on its own model.
#' @param noiseColumns How many random columns to add, as a baseline for importance.
#' @param groups A list, perhaps named, of vectors of models. The choice is then between these
#'   groups, and models in none of them are dropped.
#' @param allPosteriors Whether to grow a further forest for each other model, for its probability.
#' @param minNodeSize A node with no more distinct simulations than this is a leaf. 0 means 1 for
#'   model choice and 5 for estimation.
#' @param predFixed Candidate columns in each node. 0 means the square root of their number for
#'   model choice, and a third for estimation.
#' @param nSamp Draws for each tree; 0 is as many as there are simulations, up to 100,000.
#' @return A `wealdModelChoice`. For each observation it has `selected`, `posteriorProbability`, a
#'   row of `votes` and, with `allPosteriors`, a row of `modelProbabilities`. Out of bag it has
#'   `priorError`, `confusion` (true by chosen models) and `oobCurve`. It also has `importance`, the
#'   LDA scores `axes` and `observedAxes`, and `simulatedModels`.
#' @seealso [abcEstimate()], [readReferenceTable()], [plot.wealdModelChoice()]
#' @examples
#' models <- rep(c("normal", "laplace"), 500)
#' describe <- function(draws) c(sd = sd(draws), mad = mad(draws), range = diff(range(draws)))
#' simulate <- function(model) if (model == "normal") rnorm(50) else rexp(50) - rexp(50)
#' stats <- t(vapply(models, function(model) describe(simulate(model)), numeric(3)))
#' abcModelChoice(stats, models, describe(rnorm(50)), nTree = 100)
#' @export
abcModelChoice <- function(stats, models, observed, nTree = 500, lda = TRUE, noiseColumns = 5,
                           seed = NULL, groups = NULL, allPosteriors = FALSE, minNodeSize = 0,
                           predFixed = 0, nSamp = 0, nThread = 0, verbose = FALSE) {
  models <- as_models(models)
  members <- group_members(groups)
  labels <- if (is.null(groups)) levels(models) else names(members)
  request <- abc_request(
    as.list(environment()),
    lda = flag(lda), all_posteriors = flag(allPosteriors)
  )
  request$models <- new_table(length(models), list(column_part(models, "models")))
  request$groups <- members
  found <- with_tree_count(verbose, function(on_progress) {
    core(.Call(C_abc_choose_model, request, thread_count(nThread), on_progress))
  })
  if (nzchar(found$warning)) warning(found$warning, call. = FALSE)
  for (name in c("selected", "simulatedModels")) found[[name]] <- from_codes(found[[name]], labels)
  colnames(found$votes) <- labels
  found["modelProbabilities"] <- list(
    if (allPosteriors) structure(found$modelProbabilities, dimnames = list(NULL, labels))
  )
  dimnames(found$confusion) <- list(true = labels, chosen = labels)
  found$importance <- ranked(found$importance, found$columns)
  found[c("columns", "warning")] <- NULL
  structure(found, class = "wealdModelChoice")
}

#' Estimate parameters by approximate Bayesian computation
#'
#' A regression forest's weights on the simulations of one model stand for the posterior
#' distribution. Each tree is grown, used and dropped.
#'
#' A warning names any observation that is far from all simulations, and the statistics concerned.
#'
#' @inheritParams abcModelChoice
#' @param parameter The simulated value for each row of `stats`; or a matrix, data frame or list of
#'   several parameters, which then share one presort.
#' @param quantiles Levels from 0 to 1.
#' @param pls Whether to add partial least squares axes to the statistics. They are cross-fitted on
#'   five folds, so no row's scores depend on its own parameter.
#' @param errors Whether to measure errors and importance. Without them, only the observations'
#'   branches are grown, which is several times faster, and `variance` is taken about `mean`.
#' @param expressions Which of several parameters to estimate: names, or `"a/b"`, `"a+b"`, `"a-b"`
#'   or `"a*b"`. By default, all.
#' @param covariance Whether to grow a further forest for each pair of parameters, for their
#'   posterior covariance.
#' @param plsShare The axes explain up to this share of what all could; 0 stops at the elbow.
#' @param oobRows How many random simulations test the median and the 90% interval.
#' @return For a vector or one expression, a `wealdEstimate`. For each observation it has `mean`,
#'   `median`, `variance` and a row of `quantiles`. `weights` is a data frame of each `observation`,
#'   `simulation` and positive `weight`. `errors` has the `prior` errors and, by observation, the
#'   `posterior` ones. It also has `name`, `values`, `levels`, `importance`, `oobCurve`, `oobMeans`,
#'   `axes`, `observedAxes`, `plsExplained` and `plsWeights`.
#'
#'   Otherwise a list of those by name. Its attribute `covariance` is then an array of observations
#'   by parameters by parameters.
#' @seealso [abcModelChoice()], [readReferenceTable()], [plot.wealdEstimate()]
#' @examples
#' prior <- data.frame(centre = rnorm(1000), spread = runif(1000, 0.5, 2))
#' draws <- matrix(rnorm(20000, prior$centre, prior$spread), 1000)
#' stats <- cbind(mean = rowMeans(draws), sd = apply(draws, 1, sd))
#' abcEstimate(stats, prior$centre, c(mean = 0.8, sd = 1), nTree = 100)
#' abcEstimate(stats, prior, c(0.8, 1), nTree = 100, expressions = "centre/spread")$quantiles
#' @export
abcEstimate <- function(stats, parameter, observed, quantiles = c(0.05, 0.5, 0.95), nTree = 500,
                        pls = TRUE, noiseColumns = 5, errors = TRUE, seed = NULL,
                        expressions = NULL, covariance = FALSE, plsShare = 0.9, oobRows = 500,
                        minNodeSize = 0, predFixed = 0, nSamp = 0, nThread = 0, verbose = FALSE) {
  if (!is.null(expressions) && (!is.character(expressions) || length(expressions) == 0)) {
    refuse("expressions must be text, or NULL for every parameter")
  }
  is_vector <- is.atomic(parameter) && length(dim(parameter)) < 2
  is_one <- length(expressions) == 1 || (is.null(expressions) && is_vector)
  if (flag(covariance) && is_one) {
    refuse("covariance needs several parameters; that of one is its variance")
  }
  levels <- as.double(numbers(quantiles)[[1]])
  request <- abc_request(
    as.list(environment()),
    pls = flag(pls), errors = flag(errors), covariance = flag(covariance),
    pls_share = number(plsShare), oob_rows = whole(oobRows)
  )
  if (is_vector) parameter <- list(parameter = parameter)
  request$parameters <- abc_table(parameter, "parameter")
  request["expressions"] <- list(if (!is.null(expressions)) enc2utf8(expressions))
  found <- with_tree_count(verbose, function(on_progress) {
    core(.Call(C_abc_estimate, request, levels, thread_count(nThread), on_progress))
  })
  if (nzchar(found$warning)) warning(found$warning, call. = FALSE)
  each <- lapply(found$each, new_estimate, levels)
  if (is_one) {
    return(each[[1]])
  }
  names(each) <- vapply(each, `[[`, "", "name")
  shape <- c(nrow(found$covariance), length(each), length(each))
  matrices <- if (covariance) array(found$covariance, shape, list(NULL, names(each), names(each)))
  structure(each, covariance = matrices, class = "wealdEstimates")
}

new_estimate <- function(found, levels) {
  found$levels <- levels
  colnames(found$quantiles) <- sprintf("%g%%", 100 * levels)
  found$weights <- data.frame(
    observation = rep(seq_along(found$mean), diff(found$starts)),
    simulation = as.integer(found$neighbours + 1), weight = found$weights
  )
  found$plsWeights <- ranked(found$plsWeights, found$columns)
  found$importance <- ranked(found$importance, found$columns)
  found$errors <- list(prior = unlist(found$prior), posterior = do.call(cbind, found$posterior))
  if (length(found$prior) == 0) {
    found[c("errors", "importance", "oobCurve", "oobMeans")] <- list(NULL)
  }
  found[c("columns", "starts", "neighbours", "prior", "posterior")] <- NULL
  structure(found, class = "wealdEstimate")
}

# The values by name, from the greatest in size down.
ranked <- function(values, names) {
  stats::setNames(values, names[seq_along(values)])[order(-abs(values))]
}

abc_table <- function(x, name) {
  if (is.list(x) && !inherits(x, c("data.frame", "wealdDeframe"))) {
    if (length(unique(lengths(x))) > 1) refuse("the columns of ", name, " differ in length")
    x <- list2DF(x)
  }
  predictor_table(as_predictors(x, name))
}

# `given` holds the arguments that both analyses take, and `...` the other settings.
abc_request <- function(given, ...) {
  observed <- given$observed
  if (is.numeric(observed) && length(dim(observed)) < 2) observed <- t(observed)
  settings <- list(
    n_estimators = whole(given$nTree, "nTree", 1), random_state = choose_seed(given$seed),
    noise_columns = whole(given$noiseColumns, "noiseColumns"),
    min_node_size = unless_zero(whole(given$minNodeSize, "minNodeSize")),
    max_features = unless_zero(whole(size(given$predFixed, "predFixed"))),
    max_samples = unless_zero(whole(size(given$nSamp, "nSamp"))), ...
  )
  list(
    stats = abc_table(given$stats, "stats"), observed = abc_table(observed, "observed"),
    settings = settings
  )
}

as_models <- function(models) {
  models <- as_response(models, "models")
  if (is.factor(models)) {
    return(models)
  }
  if (any(models != round(models) | is.infinite(models), na.rm = TRUE)) {
    refuse("models must be a factor, text or whole numbers")
  }
  factor(models, exclude = c(NA, NaN))
}

# A group without a name is named after its models.
group_members <- function(groups) {
  if (!is.null(groups) && (!is.list(groups) || length(groups) == 0)) {
    refuse("groups must be a list of vectors of models, such as list(1:2, 3)")
  }
  text <- function(group) enc2utf8(as.character(if (is.numeric(group)) as.double(group) else group))
  members <- lapply(groups, text)
  labels <- vapply(members, paste, "", collapse = "+", USE.NAMES = FALSE)
  is_named <- nzchar(names(members))
  labels[is_named] <- names(members)[is_named]
  if (anyDuplicated(labels)) {
    refuse("groups has more than one group named '", labels[anyDuplicated(labels)], "'")
  }
  stats::setNames(members, labels)
}
