#' Print, summarise and plot a forest
#'
#' `plot` shows the most important predictors or, given the training predictors, the out-of-bag
#' error as trees are added.
#'
#' @inheritParams importance
#' @param x,object A forest from [rfArb()].
#' @param top How many predictors to show.
#' @param ... Passed to the plot.
#' @return `summary` returns a list of `task`, `trees`, `nodes`, `predictors`, `validation` and
#'   `importance`. `plot` returns what it drew, invisibly.
#' @examples
#' forest <- rfArb(Species ~ ., iris, nTree = 100)
#' summary(forest)
#' plot(forest)
#' plot(forest, iris)
#' @export
summary.wealdForest <- function(object, top = 10, ...) {
  fields <- list(validation = object$validation)
  if (!is.null(object$forest)) {
    about <- describe(object)
    fields <- c(fields, list(
      task = if (length(about$classes) > 0) "classification" else "regression",
      trees = about$trees, nodes = about$nodes, predictors = about$columns,
      importance = leading_importance(object, top)
    ))
  }
  structure(fields, class = "wealdSummary")
}

leading_importance <- function(object, top) {
  shares <- importance.wealdForest(object)
  if (is.null(names(shares))) names(shares) <- paste("column", seq_along(shares))
  utils::head(sort(shares, decreasing = TRUE), count(top))
}

print_shares <- function(shares, title) {
  if (length(shares) > 0) {
    writeLines(c("", title))
    print(round(shares, 3))
  }
}

with_commas <- function(number) format(number, big.mark = ",", scientific = FALSE)

headline <- function(summary) {
  scores <- lapply(summary$validation, signif, 4)
  c(
    if (is.null(summary$trees)) {
      "A weald forest whose trees were discarded"
    } else {
      sprintf(
        "A weald %s forest: %s trees, %s nodes, %s predictors", summary$task,
        with_commas(summary$trees), with_commas(summary$nodes), with_commas(summary$predictors)
      )
    },
    sprintf("Out-of-bag error rate: %s", scores$oobError),
    sprintf("Out-of-bag MSE: %s, MAE: %s, R squared: %s", scores$mse, scores$mae, scores$rsq)
  )
}

#' @export
print.wealdSummary <- function(x, ...) {
  writeLines(headline(x))
  if (!is.null(x$validation$confusion)) {
    writeLines(c("", "True classes by predicted classes:"))
    print(x$validation$confusion)
  }
  print_shares(x$importance, "Share of the fall in impurity:")
  invisible(x)
}

#' @rdname summary.wealdForest
#' @export
print.wealdForest <- function(x, ...) {
  writeLines(headline(summary.wealdForest(x)))
  invisible(x)
}

#' @export
print.wealdTrain <- print.wealdForest

#' @export
print.wealdDeframe <- function(x, ...) {
  columns <- with_commas(length(x$signature$predForm))
  writeLines(sprintf("Presorted predictors: %s rows, %s columns", with_commas(x$nRow), columns))
  invisible(x)
}

#' @export
print.wealdSampler <- function(x, ...) {
  writeLines(sprintf("Samples of %s rows for %s trees", with_commas(length(x$yTrain)), x$nRep))
  invisible(x)
}

#' @rdname summary.wealdForest
#' @export
plot.wealdForest <- function(x, data = NULL, y = x[["sampler"]]$yTrain, top = 20,
                             nThread = 0, ...) {
  given <- list(...)
  if (is.null(data)) {
    return(plot_shares(x, top, "Share of the fall in impurity", given))
  }
  y <- as_response(y)
  table <- model_table(x, data)
  found <- core(.Call(C_curve, x$forest, table, vector_table(y, "y"), thread_count(nThread)))
  if (nzchar(found$bias)) refuse("there is no out-of-bag error to plot: ", found$bias)
  errors <- found$errors
  label <- paste("Out-of-bag", if (is.factor(y)) "error rate" else "mean squared error")
  plot_errors(errors, label, given)
  invisible(errors)
}

plot_shares <- function(object, top, label, given) {
  shares <- leading_importance(object, count(top, least = 1))
  plot_ranking(shares, label, given)
  invisible(shares)
}
