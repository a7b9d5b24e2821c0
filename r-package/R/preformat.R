#' Presort predictors
#'
#' Ranks each column once, so that many fits can share the work.
#'
#' @param x The predictors: a data frame, tibble, data.table, matrix or sparse matrix. Factor and
#'   character columns are categorical. `NA` may appear anywhere.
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
  if (flag(verbose)) message("Presorting")
  if (inherits(x, "data.table")) x <- list2DF(lapply(x, function(one) one[seq_along(one)]), nrow(x))
  frame <- core(.Call(C_presort, predictor_table(x), thread_count(nThread)))
  structure(
    list(rleFrame = list(x = x, frame = frame), nRow = nrow(x), signature = data_signature(x)),
    class = c("wealdDeframe", "Deframe")
  )
}

new_signature <- function(columns, names, categorical, level, factor = list(), rowNames = NULL) {
  form <- replace(rep("numeric", columns), categorical, "factor")
  if (length(names) > 0) {
    names(form) <- names
    names(level) <- names[categorical]
  }
  fields <- list(
    predForm = form, level = level, factor = factor, colNames = as.character(names),
    rowNames = as.character(rowNames)
  )
  structure(fields, class = "Signature")
}

data_signature <- function(x) {
  if (inherits(x, "wealdDeframe")) {
    return(x$signature)
  }
  columns <- if (is.character(x)) as.data.frame(x) else if (is.data.frame(x)) x else list()
  categorical <- which(vapply(columns, is_label, NA))
  factors <- lapply(.subset(columns, categorical), as.factor)
  has_names <- !is.data.frame(x) || .row_names_info(x) > 0
  new_signature(
    ncol(x), column_names(x), categorical, lapply(factors, levels), factors,
    if (has_names) rownames(x)
  )
}

model_signature <- function(forest) {
  schema <- core(.Call(C_schema, forest))
  new_signature(schema$columns, schema$names, schema$categorical, schema$levels)
}
