holds <- function(bytes, values) {
  found <- function(value) length(grepRaw(value, bytes, fixed = TRUE)) > 0
  any(vapply(values, function(value) found(writeBin(value, raw())), NA))
}
in_file <- function(forest) {
  path <- saveForest(forest, tempfile())
  readBin(path, "raw", file.size(path))
}
in_rds <- function(object) serialize(object, NULL, xdr = FALSE)
reloaded <- function(forest) loadForest(saveForest(forest, tempfile()))
weights <- runif(rows, 1, 2)

test_that("a file holds nothing for each row unless thinLeaves = FALSE is given", {
  forest <- fit(samplingWeight = weights, minLeaf = 5)
  expect_false(holds(in_file(forest), c(response, weights, forest$prediction$yPred)))
  expect_identical(predict(reloaded(forest), mixed), predict(forest, mixed))
  expect_error(predictInterval(reloaded(forest), mixed), "thinLeaves = FALSE")
  expect_error(importance(reloaded(forest), mixed, response), "with thinLeaves = FALSE, and")
  trained <- rfTrain(preformat(mixed), presample(response, nRep = 5), response, minLeaf = 5)
  expect_false(holds(in_file(trained), response))

  asked <- reloaded(fit(samplingWeight = weights, minLeaf = 5, thinLeaves = FALSE))
  expect_identical(predictInterval(asked, mixed), predictInterval(forest, mixed))
  expect_identical(importance(asked, mixed, response), importance(forest, mixed))
})

test_that("saveRDS keeps quantiles and intervals, but no column of the predictors", {
  forest <- fit(`rownames<-`(mixed, paste("patient", seq_len(rows))))
  again <- unserialize(in_rds(forest))
  expect_identical(predictInterval(again, mixed), predictInterval(forest, mixed))
  expect_identical(forest$signature$factor, list(kind = factor(c("ash", "elm", "oak"))))
  expect_length(grepRaw("patient", in_rds(forest)), 0)
})

test_that("Streamline and butcher leave nothing that grows with the rows", {
  grown <- function(copies) {
    table <- cbind(mixed, y = response)[rep(seq_len(rows), copies), ]
    size <- nrow(table)
    list(
      do.call(rfArb, list(y ~ ., table, nTree = 40, nLevel = 2, groups = seq_len(size) %/% 2)),
      rfArb(y ~ ., table, nTree = 40, nLevel = 2, quantiles = TRUE, thinLeaves = FALSE),
      fit(table[1:4], table$y > 0, 40, nLevel = 2, sampler = function(...) sample(size, 99)),
      rfTrain(preformat(table[1:4]), presample(table$y, runif(size), nRep = 4), table$y, nLevel = 2)
    )
  }
  few <- grown(1)
  many <- grown(20)
  for (slim in c(Streamline, if (requireNamespace("butcher", quietly = TRUE)) butcher::butcher)) {
    sizes <- function(forests) vapply(forests, function(one) length(in_rds(slim(one))), 0)
    expect_lt(max(sizes(many) - sizes(few)), 1000)
    expect_identical(predict(slim(many[[1]]), mixed), predict(many[[1]], mixed))
    expect_identical(slim(many[[1]])$validation, many[[1]]$validation)
  }
})

test_that("a formula's own functions bring what they use, and not the caller's data", {
  secret <- runif(5)
  shift <- 3
  shifted <- function(values) values + shift
  grow <- function(learner, hidden, unit) {
    power <- function(values, times = 2) {
      unit <- shifted(values)
      if (times == 1) unit else unit * power(values, times - 1)
    }
    learner(y ~ power(size) + kind, cbind(mixed, y = hidden), nTree = 40, seed = 1)
  }
  computed <- data.frame((mixed$size + 3) * (mixed$size + 3), mixed$kind)
  for (learner in c(rfArb, boostArb)) {
    model <- grow(learner, response)
    expect_false(holds(in_rds(model$predictors), c(secret, response)))
    direct <- learner(computed, response, nTree = 40, seed = 1)
    expect_identical(predict(unserialize(in_rds(model)), mixed), predict(direct, computed))
  }
})

test_that("out-of-bag calls refuse other rows", {
  forest <- fit()
  sorted <- mixed[order(mixed$size), ]
  expect_error(validate(forest, sorted), "x differs", class = "wealdError")
  expect_error(predict(forest, sorted, bagging = TRUE), "x differs")
  expect_error(importance(forest, sorted), "x differs")
  expect_error(plot(forest, sorted), "x differs")
  as_text <- transform(mixed[4:1], kind = as.character(kind))
  expect_identical(validate(forest, as_text)$validation, forest$validation)
})

test_that("a class that is in every sample makes the scores NaN, and not flattering", {
  rare <- factor(seq_len(rows) <= 6, labels = c("common", "rare"))
  cause <- "is NaN: 6 of the 6 rows of class 'rare' were in every bag"
  chances <- ifelse(rare == "rare", 50, 1)
  expect_warning(forest <- fit(y = rare, samplingWeight = chances, impPermute = 1), cause)
  expect_true(all(is.nan(c(forest$validation$oobError, forest$importance$oobErr))))
  expect_warning(found <- predict(forest, mixed, yTest = rare, bagging = TRUE), cause)
  expect_identical(found$oobError, NaN)
  expect_warning(found <- importance(forest, mixed), cause)
  expect_true(all(is.nan(found$mean)))
  expect_error(plot(forest, mixed), "were in every bag")
  expect_warning(forest <- fit(samplingWeight = chances), "the validation is NaN")
  expect_true(all(is.nan(unlist(forest$validation))))
  expect_error(predictInterval(forest, mixed), "were in every bag")
})

test_that("by default a large step does not hide a small one", {
  x <- data.frame(a = rep(0:1, 50), b = rep(0:1, each = 50))
  y <- 1000 * x$a + x$b
  expect_equal(predict(fit(x, y, predFixed = 2), x)$yPred, y)
  trained <- rfTrain(preformat(x), sampler <- presample(y, nRep = 5), y, predFixed = 2)
  expect_equal(predict(trained, x, sampler)$yPred, y)
})

test_that("a model survives being saved again where weald is not installed", {
  models <- list(fit(), boostArb(mixed, response, nTree = 5))
  path <- tempfile()
  saveRDS(models, path)
  output <- run_script(
    ".libPaths(character(0), include.site = FALSE)",
    sprintf("saveRDS(readRDS(%s), %s)", deparse(path), deparse(path)),
    "cat(isNamespaceLoaded('weald'), '\\n', sep = '')"
  )
  expect_identical(output, "FALSE")
  expect_identical(lapply(readRDS(path), predict, mixed), lapply(models, predict, mixed))
})

test_that("R holds no copy of a model, whether it was measured, saved or read", {
  in_use <- function() 8 * gc()["Vcells", "used"]
  forest <- fit(matrix(runif(4000)), runif(4000), noValidate = TRUE)
  before <- in_use()
  bytes <- as.numeric(object.size(forest$forest))
  expect_gt(bytes, 2e6)
  expect_lt(in_use() - before, bytes / 4)
  again <- unserialize(in_rds(forest))
  expect_identical(predict(again, matrix(0.5)), predict(forest, matrix(0.5)))
  expect_lt(in_use() - before, bytes / 4)
})

test_that("a result that R cannot allocate is freed", {
  skip_if_not(file.exists("/proc/self/statm"))
  output <- run_script(
    "library(weald)", "x <- matrix(runif(2e5))",
    "forest <- rfArb(x[1:9, , drop = FALSE], 1:9, nTree = 100, nLevel = 2, noValidate = TRUE)",
    "invisible(mem.maxVSize(70))",
    "pages <- replicate(4, {",
    "  stopifnot(inherits(try(predict(forest, x, indexing = TRUE), silent = TRUE), 'try-error'))",
    "  scan('/proc/self/statm', quiet = TRUE)[2]",
    "})",
    "cat(pages[4] - pages[1], '\\n')"
  )
  expect_lt(as.numeric(output), 10000)
})
