#' Presort predictors
#'
#' Ranks each column once, so that many fits can share the work.
#'
#' @param x The predictors: a data frame, tibble, data.table, matrix or sparse matrix. Factor and
#'   character columns are categorical; ordered factors, dates and durations split as numbers do.
#'   `NA` may appear anywhere.
#' @param nThread Threads to use; 0 means every CPU that the process may use.
#' @param verbose Whether to report progress.
#' @param ... Refused, so that a misspelt argument is noticed.
#' @return A `Deframe`, which stands in for `x` in any call and survives [saveRDS()].
#' @examples
#' presorted <- preformat(iris[, -5])
#' rfArb(presorted, iris$Species, nTree = 50)
#' @export
preformat <- function(x, nThread = 0, verbose = FALSE, ...) {
  refuse_unknown(...)
  if (inherits(x, "wealdDeframe")) {
    return(x)
  }
  x <- as_predictors(x, "x")
  if (flag(verbose)) message("Presorting")
  if (inherits(x, "data.table")) {
    x <- list2DF(lapply(x, function(one) declared_values(one)[seq_along(one)]), nrow(x))
  }
  frame <- core(.Call(C_presort, predictor_table(x), thread_count(nThread)))
  structure(
    list(rleFrame = list(x = x, frame = frame), nRow = nrow(x), signature = data_signature(x)),
    class = c("wealdDeframe", "Deframe")
  )
}
