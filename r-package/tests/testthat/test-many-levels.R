patients <- function() {
  set.seed(4)
  data <- data.frame(dose = rnorm(600), ward = sample(paste("ward", 1:30), 600, TRUE))
  effects <- stats::setNames(rnorm(30), paste("ward", 1:30))
  data$y <- data$dose + unname(effects[data$ward]) + rnorm(600, sd = 0.3)
  data$email <- paste0("patient", 1:600, "@example.org")
  data
}

test_that("a column of names does no harm, and levels with signal are used", {
  data <- patients()
  error <- function(formula) rfArb(formula, data, nTree = 60, seed = 1)$validation$mse
  expect_lt(error(y ~ .), 1.05 * error(y ~ dose + ward))
  expect_lt(error(y ~ .), 0.4 * error(y ~ dose + email))
})

test_that("names are neither saved nor kept by Streamline", {
  data <- patients()
  path <- tempfile()
  holds_names <- function(bytes) length(grepRaw("@example.org", bytes, fixed = TRUE)) > 0
  forest <- rfArb(y ~ ., data, nTree = 20, seed = 1)
  expect_false(holds_names(serialize(Streamline(forest), NULL)))
  boosted <- boostArb(y ~ ., data, seed = 1)
  expect_false(holds_names(serialize(boosted, NULL)))
  for (model in list(forest, boosted)) {
    saveForest(model, path)
    expect_false(holds_names(readBin(path, "raw", file.size(path))))
    expect_identical(predict(loadForest(path), data)$yPred, predict(model, data)$yPred)
  }
})
