# Times the calls on a fitted forest in R, beside ranger and Rborist. Times are in milliseconds.

best <- function(call) {
  times <- numeric(0)
  while (sum(times) < 0.5) {
    start <- Sys.time()
    call()
    times <- c(times, as.double(Sys.time() - start, units = "secs"))
  }
  1000 * min(times)
}

race <- function(title, ours, ...) {
  own <- best(ours)
  others <- sort(vapply(list(...), best, 0))
  cat(sprintf(
    "| %s | %s | %s %s | %.1f |\n", title, signif(own, 3), signif(others[1], 3), names(others)[1],
    others[1] / own
  ))
}

race_calls <- function(rows, size) {
  set.seed(1)
  x <- data.frame(matrix(runif(rows * 9), rows), kind = factor(sample(letters, rows, TRUE)))
  y <- sin(6 * x$X1) + x$X2 * as.integer(x$kind) / 20 + rnorm(rows) / 5
  arborist <- function(package, ...) {
    fit <- getExportedValue(package, "rfArb")
    fit(x, y, nTree = 100, predFixed = 3, minNode = 5, minInfo = 0.01, ...)
  }
  ranger <- function(...) ranger::ranger(x = x, y = y, num.trees = 100, mtry = 3, ...)
  models <- list(arborist("weald"), arborist("Rborist"), ranger(quantreg = TRUE))
  on_all <- function(title, call) {
    each <- lapply(models, function(model) function() call(model))
    race(paste0(title, ", ", size), each[[1]], Rborist = each[[2]], ranger = each[[3]])
  }
  levels <- c(0.05, 0.5, 0.95)
  few <- utils::head(x, 2000)
  file <- tempfile()
  on_all("One row", function(model) predict(model, x[1, ]))
  on_all("All rows", function(model) predict(model, x))
  on_all("Quantiles", function(model) {
    if (inherits(model, "ranger")) {
      predict(model, few, type = "quantiles", quantiles = levels)
    } else {
      predict(model, few, quantVec = levels)
    }
  })
  on_all("`saveRDS` and `readRDS`", function(model) {
    saveRDS(model, file, compress = FALSE)
    readRDS(file)
  })
  race(
    paste("Fit with validation,", size), function() arborist("weald"),
    Rborist = function() arborist("Rborist"), ranger = ranger
  )
  race(
    paste("Fit with permutation importance,", size),
    function() weald::importance(arborist("weald"), x),
    ranger = function() ranger(importance = "permutation")
  )
}

race_calls(200, "small")
race_calls(20000, "large")
