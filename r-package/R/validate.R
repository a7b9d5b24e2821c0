#' Validate a forest out of bag
#'
#' Scores each training row by the trees that left it out. A row that was in every sample gets `NA`
#' and is left out of the scores, with a warning. If `samplingWeight` or a `sampler` keeps so many
#' rows in every sample that the others would give biased scores, those are `NaN`.
#'
#' @inheritParams rfArb
#' @param train From [rfTrain()] or [rfArb()].
#' @param preFormat The training predictors, presorted or not.
#' @param sampler The forest's `Sampler`, which holds the response.
#' @return A `SummaryReg` or a `SummaryCtg`. Its `prediction` is as from [predict.wealdForest()].
#'   Its `validation` has `mse`, `rsq` and `mae`; or `confusion` (true by predicted),
#'   `misprediction` and `oobError`. Its `importance` has the errors after each permutation.
#' @examples
#' presorted <- preformat(mtcars[, -1])
#' sampler <- presample(mtcars$mpg, nRep = 100)
#' validate(rfTrain(presorted, sampler, mtcars$mpg), presorted, sampler)$validation
#' @export
validate <- function(train, preFormat, sampler = NULL, ctgCensus = "votes", impPermute = 0,
                     quantVec = numeric(0), quantiles = length(quantVec) > 0, indexing = FALSE,
                     trapUnobserved = FALSE, nThread = 0, verbose = FALSE, ...) {
  if (is_rborists(train)) {
    return(call_rborist("validate", train))
  }
  refuse_boosted(train, "out-of-bag results")
  refuse_unknown(...)
  forest_of(train)
  if (is.null(sampler)) sampler <- train[["sampler"]]
  if (is.null(sampler)) {
    refuse("validate needs the forest's sampler, which a file does not keep, nor does Streamline")
  }
  check_sampler(train, sampler)
  wanted <- wanted_results(quantVec, quantiles, ctgCensus, indexing, trapUnobserved, nThread)
  if (flag(verbose)) message("Validating")
  validation_summary(train, preFormat, sampler$yTrain, wanted, count(impPermute))
}

# `fitted` says that the fit kept the out-of-bag predictions of this `x`.
validation_summary <- function(object, x, y, wanted, permutations, fitted = FALSE) {
  table <- model_table(object, x)
  how <- list(bagging = TRUE, trap = wanted$trap)
  is_enough <- fitted && !wanted$trap && !wanted$indexing
  values <- if (is_enough) core(.Call(C_fitted_out_of_bag, object$forest))
  prediction <- predict_table(object, table, how, wanted, values)
  validation <- score_out_of_bag(object, prediction$yPred, y)
  if (!warn_of_bias(attr(validation, "bias"), "the validation") && anyNA(prediction$yPred)) {
    warning(
      sum(is.na(prediction$yPred)), " of ", length(y), " rows were in every sample, and are left ",
      "out of the validation",
      call. = FALSE
    )
  }
  summary <- list(prediction = prediction, validation = validation)
  if (permutations > 0) {
    summary$importance <- permuted_errors(object, table, y, wanted, permutations)
  }
  structure(summary, class = if (is.factor(y)) "SummaryCtg" else "SummaryReg")
}

permuted_errors <- function(object, table, y, wanted, permutations) {
  wanted[c("levels", "indexing")] <- list(NULL, FALSE)
  scores <- lapply(seq_along(object$signature$predForm), function(column) {
    lapply(seq_len(permutations), function(shuffle) {
      how <- list(bagging = TRUE, trap = wanted$trap, column = column, shuffle = shuffle)
      score_out_of_bag(object, predict_table(object, table, how, wanted)$yPred, y)
    })
  })
  scores <- by_predictor(scores, object$signature)
  collect <- function(field) lapply(scores, function(own) do.call(rbind, lapply(own, `[[`, field)))
  as_matrix <- function(field) {
    matrix(unlist(collect(field)), permutations, dimnames = list(NULL, names(scores)))
  }
  if (is.factor(y)) {
    fields <- list(oobErr = as_matrix("oobError"), mispred = collect("misprediction"))
    return(structure(fields, class = "importanceCtg"))
  }
  structure(list(mse = as_matrix("mse"), mae = as_matrix("mae")), class = "ImportanceReg")
}
