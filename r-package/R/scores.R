# Rborist's scores of a prediction.

score_prediction <- function(predicted, y) {
  if (NROW(predicted) != length(y)) {
    refuse("yTest has ", length(y), " values for ", NROW(predicted), " rows")
  }
  if (is.factor(predicted)) {
    return(score_classes(predicted, y))
  }
  if (!is.numeric(y) || NCOL(predicted) != 1) refuse("yTest must be one numeric response")
  scored <- !is.na(predicted) & !is.na(y)
  errors <- (predicted - y)[scored]
  rsq <- if (any(scored)) core(.Call(C_r_squared, vector_table(y, "y"), predicted)) else NaN
  fields <- list(mse = mean(errors^2), rsq = rsq, mae = mean(abs(errors)))
  structure(fields, class = "ValidReg")
}

# A row that was in every sample has no out-of-bag prediction. If leaving such rows out would bias
# the scores they are NaN, and the attribute `bias` says why.
score_out_of_bag <- function(object, predicted, y) {
  scores <- score_prediction(predicted, y)
  if (!anyNA(predicted) || all(is.na(y))) {
    return(scores)
  }
  bias <- core(.Call(C_unscored_bias, object$forest, vector_table(y, "y"), is.na(predicted)))
  if (nzchar(bias)) {
    scores[intersect(names(scores), c("mse", "rsq", "mae", "oobError"))] <- NaN
    attr(scores, "bias") <- bias
  }
  scores
}

# Returns whether there is any.
warn_of_bias <- function(bias, what) {
  is_biased <- isTRUE(nzchar(bias))
  if (is_biased) warning(what, " is NaN: ", bias, call. = FALSE)
  is_biased
}

# True classes that the forest never saw get rows of their own.
score_classes <- function(predicted, y) {
  if (length(y) > 0 && !any(levels(as.factor(y)) %in% levels(predicted))) {
    refuse("yTest has none of the forest's classes, such as ", sQuote(levels(predicted)[1], FALSE))
  }
  classes <- union(levels(predicted), levels(as.factor(y)))
  truth <- match(as.character(y), classes)
  cells <- truth + length(classes) * (as.integer(predicted) - 1L)
  confusion <- matrix(
    as.double(tabulate(cells, length(classes) * nlevels(predicted))), length(classes),
    dimnames = list(classes, levels(predicted))
  )
  right <- c(diag(confusion), numeric(length(classes) - nlevels(predicted)))
  fields <- list(
    confusion = confusion, misprediction = (rowSums(confusion) - right) / rowSums(confusion),
    oobError = 1 - sum(right) / sum(confusion)
  )
  structure(fields, class = "ValidCtg")
}
