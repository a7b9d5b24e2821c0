#' Read DIYABC's files
#'
#' Line endings, tabs, runs of spaces, blank lines and a byte-order mark make no difference. A table
#' that is truncated, or that disagrees with its header, is refused.
#'
#' @param header The path of a `headerRF.txt`.
#' @param table The path of its `reftableRF.bin`.
#' @param scenario Keep only this scenario's simulations and parameters.
#' @param limit Keep only the first so many of the simulations that would be kept.
#' @param path The path of a `statobsRF.txt`.
#' @return `readReferenceTable` returns a list of `scenarios`, a factor, and the matrices `params`
#'   and `stats`, with a row for each simulation. A parameter is `NA` where the scenario lacks it.
#'   `readObserved` returns a matrix with a row for each observation.
#' @seealso [abcModelChoice()], [abcEstimate()]
#' @examples
#' path <- tempfile()
#' writeLines(c("HWm_1 HWm_2", "", "0.245 0.237"), path)
#' readObserved(path)
#' @export
readReferenceTable <- function(header = "headerRF.txt", table = "reftableRF.bin", scenario = NULL,
                               limit = NULL) {
  settings <- list(
    scenario = if (!is.null(scenario)) whole(scenario, least = 1),
    limit = if (!is.null(limit)) whole(limit, least = 1)
  )
  found <- core(.Call(C_read_reference_table, native_path(header), native_path(table), settings))
  found$params[is.nan(found$params)] <- NA
  colnames(found$params) <- found$param_names
  colnames(found$stats) <- found$stat_names
  list(
    scenarios = factor(found$scenarios, seq_len(found$count)), params = found$params,
    stats = found$stats
  )
}

#' @rdname readReferenceTable
#' @export
readObserved <- function(path = "statobsRF.txt") {
  found <- core(.Call(C_read_observed, native_path(path)))
  if (length(found$names) > 0) colnames(found$values) <- found$names
  found$values
}
