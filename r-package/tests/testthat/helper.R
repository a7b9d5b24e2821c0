set.seed(1)
rows <- 200
mixed <- data.frame(
  size = rnorm(rows), count = sample(9L, rows, TRUE), alive = runif(rows) < 0.5,
  kind = factor(sample(c("ash", "elm", "oak"), rows, TRUE))
)
response <- 2 * mixed$size + 3 * (mixed$kind == "elm") + rnorm(rows, sd = 0.5)
classes <- cut(response, c(-Inf, 0, 2, Inf), c("low", "mid", "high"))

fit <- function(x = mixed, y = response, nTree = 60, ...) rfArb(x, y, nTree = nTree, seed = 1, ...)

# One tree that sees every row once and every predictor in every node.
whole_tree <- function(x, y, ...) {
  rfArb(
    x, y,
    nTree = 1, withRepl = FALSE, nSamp = length(y), predFixed = ncol(x), minNode = 2, minInfo = 0,
    noValidate = TRUE, ...
  )
}

trees_of <- function(forest) expandfe(forest)$forest

# Rows by trees.
out_of_bag <- function(forest, x = mixed) {
  !is.na(predict(forest, x, bagging = TRUE, indexing = TRUE)$indices)
}

run_script <- function(...) {
  script <- tempfile(fileext = ".R")
  writeLines(c(paste0(".libPaths(", deparse1(.libPaths()), ")"), ...), script)
  system2(
    file.path(R.home("bin"), "Rscript"),
    c("--vanilla", script),
    stdout = TRUE,
    env = "R_TESTS="
  )
}
