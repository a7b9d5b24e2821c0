summaries <- cbind(u = response + rnorm(rows, sd = 0.3), v = mixed$size, w = mixed$count)
observed <- summaries[1:3, ] + 0.1
choose_model <- function(stats = summaries, models = classes, given = observed, ...) {
  abcModelChoice(stats, models, given, nTree = 30, seed = 1, ...)
}
estimate <- function(parameter = response, given = observed, ...) {
  abcEstimate(summaries, parameter, given, nTree = 30, seed = 1, ...)
}

test_that("streamed predictions equal the stored forest's", {
  unseen <- transform(mixed, kind = replace(as.character(kind), 1, "fir"), size = NA_real_)
  for (newdata in list(mixed[1:2, 4:1], unseen)) {
    stored <- predict(fit(minLeaf = 2), newdata, quantVec = c(0.1, 0.9))
    streamed <- streamPredict(
      mixed, response, newdata,
      nTree = 60, seed = 1, minLeaf = 2, quantVec = c(0.1, 0.9)
    )
    expect_identical(streamed, unclass(stored)[c("yPred", "qPred")])
    stored <- predict(fit(y = classes, classWeight = "balance"), newdata, ctgCensus = "prob")
    streamed <- streamPredict(
      preformat(mixed), classes, newdata,
      nTree = 60, seed = 1, classWeight = "balance"
    )
    expect_identical(streamed, unclass(stored)[c("yPred", "prob")])
  }
  expect_error(streamPredict(mixed, response, mixed[-1]), "no column named 'size'")
  expect_error(streamPredict(mixed, response, mixed, ntree = 5), "unknown argument 'ntree'")
  expect_error(streamPredict(mixed, response, mixed, impPermute = 1), "needs a stored forest")
})

test_that("an estimate equals the stored forest's, with whole trees or not", {
  forest <- fit(summaries, nTree = 30, predFixed = 1, minNode = 6, minInfo = 0)
  stored <- predict(forest, observed, quantVec = c(0.05, 0.5, 0.95), indexing = TRUE)
  for (errors in c(TRUE, FALSE)) {
    found <- estimate(pls = FALSE, noiseColumns = 0, errors = errors)
    expect_identical(found$mean, stored$yPred)
    expect_identical(unname(found$quantiles), stored$qPred)
    weights <- matrix(0, 3, rows)
    weights[as.matrix(found$weights[1:2])] <- found$weights$weight
    expect_identical(weights, forestWeight(forest, stored))
    expect_identical(is.null(found$errors), !errors)
  }
})

test_that("observations match by name, alone or in a batch", {
  expected <- estimate()$mean
  expect_identical(estimate(given = data.frame(site = "north", observed[, 3:1]))$mean, expected)
  expect_identical(estimate(given = rev(observed[2, ]))$mean, expected[2])
  expect_identical(estimate(given = unname(observed))$mean, expected)
  expect_error(estimate(given = observed[, -2]), "no statistic named 'v'")
  expect_error(estimate(given = 1:2), "2 statistics, but stats has 3")
})

test_that("a model without simulations shifts no other, and groups merge models", {
  found <- choose_model(models = factor(classes, c("low", "none", "mid", "high")))
  expected <- choose_model()
  expect_identical(found$votes[, -2], expected$votes)
  expect_identical(found$votes[, "none"], c(0L, 0L, 0L))
  expect_identical(as.character(found$selected), as.character(expected$selected))
  groups <- list(ends = c(1e5, 3e5), 200000L)
  grouped <- choose_model(models = as.integer(classes) * 1e5, groups = groups)
  expect_identical(rowSums(grouped$confusion)[["ends"]], sum(classes != "mid") + 0)
})

test_that("threads, and a trip through serialize, change no result", {
  for (analyse in list(choose_model, estimate)) {
    expect_identical(unserialize(serialize(analyse(nThread = 1), NULL)), analyse(nThread = 5))
  }
})

test_that("sides that choose alike keep their probabilities", {
  models <- c(rep(1:100 <= 2, 5), rep(1:100 <= 40, 5))
  found <- choose_model(cbind(rep(0:1, each = 500)), models, cbind(0:1), noiseColumns = 0)
  expect_equal(found$posteriorProbability, c(0.98, 0.6), tolerance = 0.03)
})

test_that("simulations that were in every sample count in no error", {
  found <- abcEstimate(summaries, response + 1000, observed, nTree = 2, seed = 1)
  expect_true(anyNA(found$oobMeans))
  errors <- found$oobMeans - found$values
  expect_equal(found$errors$prior[["mean_mse"]], mean(errors^2, na.rm = TRUE))
  chosen <- abcModelChoice(summaries, classes, observed, nTree = 2, seed = 1)
  expect_equal(sum(chosen$confusion), sum(!is.na(found$oobMeans)))
})

test_that("at boundary settings too, quantiles are in order and within the simulated range", {
  for (setting in list(list(), list(predFixed = 1000), list(nSamp = 1), list(minNodeSize = 1e9))) {
    arguments <- c(list(given = 9 * observed, quantiles = 4:6 / 10), setting)
    expect_warning(found <- do.call(estimate, arguments), "far from all simulations")
    expect_gte(min(diff(t(cbind(min(response), found$quantiles, max(response))))), 0)
    expect_equal(rowSums(do.call(choose_model, setting)$votes), rep(30, 3))
  }
})

test_that("R's generator gives only the seed", {
  seeded <- function() abcEstimate(summaries, response, observed, nTree = 5)
  set.seed(2)
  first <- seeded()
  expect_false(identical(seeded()$mean, first$mean))
  set.seed(2)
  expect_identical(seeded(), first)
})

test_that("bad input is refused with its cause", {
  expect_error(choose_model(replace(summaries, 205, NA)), "missing value in row 5 of column 'v'")
  expect_error(choose_model(mixed, given = mixed), "column 'kind' holds text")
  expect_error(choose_model(models = replace(classes, 3, NA)), "missing value in row 3")
  expect_error(choose_model(models = addNA(replace(classes, 3, NA))), "missing value in row 3")
  expect_error(choose_model(Matrix::Matrix(summaries, sparse = TRUE)), "sparse")
  expect_error(choose_model(models = response), "whole numbers")
  expect_error(choose_model(groups = list("low", "top")), "'top'")
  expect_error(estimate(list(a = response), expressions = "a/b"), "no parameter named 'b'")
  expect_error(estimate(replace(response, 2, NA)), "no value in row 2")
  expect_error(estimate(quantiles = 95), "from 0 to 1")
  expect_error(readObserved(tempfile("absent")), "absent")
})

test_that("results print as labelled tables, and plot", {
  choice <- choose_model(allPosteriors = TRUE)
  both <- estimate(list(a = response, b = mixed$size), covariance = TRUE)
  expect_output(print(choice), "posterior probability votes low.*P\\(high\\).*Prior error.*chosen")
  expect_output(print(both), "estimate of b.*median.*95%.*coverage.*covariance for observation 3")
  path <- tempfile(fileext = ".pdf")
  grDevices::pdf(path, compress = FALSE, useKerning = FALSE)
  for (type in c("lda", "importance", "error")) plot(choice, type)
  plot(choose_model(groups = list("low", "mid")), main = "Two")
  plot(both, observation = 2)
  plot(both$a, "error")
  grDevices::dev.off()
  drawn <- readLines(path, warn = FALSE)
  for (label in c("LDA2", "Best noise column", "Prior error rate", "Two", "Posterior mean")) {
    expect_true(any(grepl(paste0("(", label, ")"), drawn, fixed = TRUE, useBytes = TRUE)), label)
  }
  expect_error(plot(estimate(errors = FALSE), "importance"), "errors = TRUE")
})

test_that("an observation far from all simulations gets a warning that names the statistic", {
  far <- observed
  far[2, "v"] <- 1e4
  expect_warning(found <- choose_model(given = far), "simulations: row 2 in 'v'.", fixed = TRUE)
  expect_false("warning" %in% names(found))
  expect_warning(estimate(given = far), "simulations: row 2 in 'v'.", fixed = TRUE)
  expect_no_warning(choose_model(given = summaries))
})

test_that("axes fitted on noise flatter no error", {
  set.seed(5)
  noise <- matrix(rnorm(800 * 300), 800)
  found <- choose_model(noise, rep(1:2, 400), noise[1, ], predFixed = 60)
  expect_lt(abs(found$priorError - 0.5), 0.06)
  values <- runif(800)
  found <- abcEstimate(noise, values, noise[1, ], nTree = 30, seed = 1, predFixed = 60)
  expect_gt(found$errors$prior[["mean_mse"]], var(values))
})
