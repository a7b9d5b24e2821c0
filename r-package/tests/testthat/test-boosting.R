boosted <- function(x = mixed, y = response, nTree = 20, ...) {
  boostArb(x, y, nTree = nTree, seed = 1, ...)
}
guess <- function(model, x = mixed, ...) predict(model, x, ...)$yPred
refused <- function(call, words) expect_error(call, words, class = "wealdError")

test_that("a stump has the leaves of the formula", {
  y <- c(1, 3, 10, 14)
  model <- boosted(cbind(1:4), y, 1, learningRate = 0.5, maxDepth = 1, l2Regularization = 4)
  expect_equal(guess(model, cbind(1:4)), 7 + 0.5 * 20 / 8 * c(-1, -1, 1, 1))
  expect_equal(trees_of(model)[[1]]$tree$split, c(2.5, NA, NA))
})

test_that("formulas, presorted tables, sparse matrices and threads give the same model", {
  expected <- guess(boosted(subsample = 0.7, nThread = 1))
  table <- cbind(mixed, response)
  by_formula <- boostArb(response ~ ., table, nTree = 20, seed = 1, subsample = 0.7)
  expect_identical(guess(by_formula), expected)
  expect_identical(guess(boosted(preformat(mixed), subsample = 0.7, nThread = 2)), expected)
  skip_if_not_installed("Matrix")
  dense <- data.matrix(mixed)
  sparse <- Matrix::Matrix(dense, sparse = TRUE)
  expect_identical(guess(boosted(sparse), sparse), guess(boosted(dense), dense))
})

test_that("set.seed governs a fit without a seed", {
  draw <- function(seed) {
    set.seed(seed)
    guess(boostArb(mixed, response, nTree = 3, subsample = 0.5))
  }
  expect_identical(draw(1), draw(1))
  expect_false(identical(draw(1), draw(2)))
})

test_that("columns and levels go by name, and unknown levels follow the heavier side", {
  x <- data.frame(tree = rep(c("ash", "elm", "oak"), c(10, 10, 30)), size = 1)
  model <- boosted(x, rep(c(1, 5, 9), c(10, 10, 30)), 100)
  new <- data.frame(size = 1, tree = addNA(factor(c("oak", "yew", NA, "ash"))))
  expect_equal(guess(model, new), c(9, 9, 9, 1), tolerance = 0.01)
  refused(guess(model, new[1]), "no column named 'tree'")
  refused(guess(model, matrix(1, 3, 1)), "1 features")
  many <- data.frame(site = addNA(factor(rep(c(1:299, NA), 2))))
  expect_equal(round(guess(boosted(many, 1:600 %% 2), many)), 1:600 %% 2)
})

test_that("classes keep the factor's order, and one without rows gets zero", {
  y <- factor(ifelse(response > 1, "high", "low"), c("low", "mid", "high"))
  scored <- predict(boosted(y = y), mixed)
  expect_identical(colnames(scored$prob), levels(y))
  expect_identical(unique(scored$prob[, "mid"]), 0)
  expect_equal(rowSums(scored$prob), rep(1, rows))
  expect_identical(as.integer(scored$yPred), max.col(scored$prob, "first"))
  expect_gt(mean(scored$yPred == y), 0.9)
})

test_that("tiny values, tiny steps and missing values all split", {
  high <- rep(0:1, each = 10)
  for (x in list(cbind(1e-9 * (1 + high)), cbind(ifelse(high == 1, NA, 5)))) {
    expect_equal(guess(boosted(x, 1e-10 * high, 100), x) * 1e10, high, tolerance = 0.001)
  }
})

test_that("weights act as copies, and bad ones are refused by row", {
  copies <- rep(1:4, length.out = rows)
  each <- rep(seq_len(rows), copies)
  expect_identical(guess(boosted(weights = copies)), guess(boosted(mixed[each, ], response[each])))
  refused(boosted(weights = replace(copies, 3, NA)), "weights must be finite.*row 3")
})

test_that("quantiles do not cross, and constraints hold for each", {
  model <- boosted(loss = "quantile", quantVec = c(0.4, 0.5, 0.6), regMono = c(0, 1, 0, 0))
  swept <- guess(model, transform(mixed[rep(1:20, each = 9), ], count = 1:9))
  expect_identical(colnames(swept), c("0.4", "0.5", "0.6"))
  expect_gte(min(diff(t(swept))), 0)
  expect_gte(min(diff(matrix(swept, 9))), 0)
})

test_that("early stopping keeps the best round, and counts every bagged tree", {
  table <- cbind(mixed, response)
  held <- table[101:200, ]
  stopped <- function(patience) {
    boostArb(
      response ~ ., table[1:100, ],
      evalSet = list(table[1:100, ], held[5:1]), earlyStoppingRounds = patience, seed = 1,
      baggingSize = 2, subsample = 0.8, learningRate = 0.4
    )
  }
  model <- stopped(5)
  expect_equal(dim(model$history), c(which.min(model$history[, 2]) + 5, 2))
  stages <- predict(model, held, nRound = seq_len(model$nRound))
  errors <- vapply(stages, function(stage) mean((stage$yPred - held$response)^2), 0)
  expect_equal(errors, model$history[seq_len(model$nRound), 2])
  expect_equal(mean((guess(model, held) - held$response)^2), min(model$history[, 2]))
  expect_lte(summary(stopped(200))$score[2], summary(model)$score[2])
})

test_that("offsets count in training and at prediction", {
  exposure <- rep(c(1, 10), rows / 2)
  model <- boosted(y = 3 * exposure, loss = "poisson", offset = log(exposure))
  refused(guess(model), "fitted with an offset")
  refused(guess(unserialize(serialize(model, NULL))), "fitted with an offset")
  refused(guess(loadForest(saveForest(model, tempfile()))), "fitted with an offset")
  expect_equal(guess(model, offset = 0), rep(3, rows))
  expect_equal(guess(model, offset = log(exposure)), 3 * exposure)
})

test_that("the units of real weights and of rates change nothing", {
  weights <- seq(0.5, 2, length.out = rows)
  rates <- function(unit, weights) {
    y <- unit * exp(response)
    guess(boosted(y = y, loss = "poisson", weights = weights, maxDepth = 2)) / unit
  }
  expect_equal(rates(1e-9, weights / sum(weights)), rates(1, weights))
})

test_that("the metric weighs classes as the fit does", {
  y <- factor(response > stats::quantile(response, 0.8))
  held <- list(x = mixed[1:90, ], y = y[1:90])
  model <- boosted(y = y, classWeight = "balance", evalSet = held)
  losses <- -log(predict(model, held$x)$prob[cbind(1:90, as.integer(held$y))])
  expect_equal(model$history[20, 1], stats::weighted.mean(losses, 1 / tabulate(y)[held$y]))
})

test_that("no round raises a robust loss", {
  y <- 80 * response
  loss <- function(y, raw) sqrt(1 + (y - raw)^2)
  stages <- predict(boosted(y = y, loss = loss, nTree = 40), mixed, nRound = 0:40)
  losses <- vapply(stages, function(stage) mean(loss(y, stage$yPred)), 0)
  expect_lte(max(diff(losses)), 0)
  expect_lt(losses[41], losses[1] / 3)
})

test_that("labels without signal change no prediction", {
  labelled <- cbind(mixed, name = paste0("n", seq_len(rows)), desk = paste0("d", (1:rows)^3 %% 101))
  expect_identical(guess(boosted(labelled), labelled), guess(boosted()))
})

test_that("a loss function gives the model of the same loss built in", {
  expected <- guess(boosted(minChildWeight = 10))
  named <- function(y, raw) list(hessian = rep(2, length(y)), gradient = 2 * (raw - y))
  expect_equal(guess(boosted(loss = named, minChildWeight = 10)), expected)
  squared <- function(y, raw) (y - raw)^2
  expect_equal(guess(boosted(loss = squared, minChildWeight = 10)), expected, tolerance = 1e-4)
})

test_that("bad targets, loss functions and settings are refused in R's terms", {
  refused(boosted(y = replace(abs(response), 4, -1), loss = "poisson"), "row 4 has -1")
  refused(boosted(y = replace(response, 4, NA)), "missing value .* row 4")
  refused(boosted(loss = function(y, raw) list(y[-1], y[-1])), "shape 199 x 1")
  refused(boosted(loss = function(y, raw) replace(y, 5, NA)), "NaN among the losses, in row 5")
  refused(boosted(loss = function(y, raw) list(y)), "must return list")
  expect_error(boosted(loss = function(y, raw) stop("mine")), "mine")
  refused(boosted(learningRate = -1), "learningRate must be")
  refused(boosted(quantVec = 0.3), "quantVec must be left unset")
  refused(boosted(earlyStoppingRounds = 3), "earlyStoppingRounds needs held-out rows in evalSet")
  refused(boosted(evalSet = list(mixed, response)), "named list of x, y")
  refused(boosted(eta = 0.1), "unknown argument 'eta'")
  refused(predict(boosted(), mixed, nRound = 21), "from 0 to 20")
})

test_that("boundary settings give a model", {
  expect_identical(guess(boosted(mixed[1, ], 3), mixed[1:2, ]), c(3, 3))
  for (treeType in c("binary", "oblivious")) {
    model <- boosted(maxDepth = 60, colsample = 0.01, subsample = 0.01, treeType = treeType)
    expect_true(all(is.finite(guess(model))))
  }
})

test_that("calls that need a forest say so", {
  model <- boosted()
  words <- "this is a boosted model"
  refused(predict(model, mixed, quantVec = 0.5), words)
  refused(predictInterval(model, mixed), words)
  refused(forestWeight(model, predict(model, mixed, indexing = TRUE)), words)
  refused(validate(model, preformat(mixed)), words)
  refused(importance(model, mixed, response), words)
  refused(permutationTest(model, mixed, response), words)
  refused(Streamline(model), words)
})

test_that("models are explained, shown and saved", {
  model <- boosted(y = classes, metric = "error")
  values <- shapValues(model, mixed)
  added <- sweep(apply(values, c(1, 3), sum), 2, attr(values, "expected"), "+")
  expect_equal(added, predict(model, mixed)$raw)
  expect_identical(names(which.max(importance(model))), "size")
  expect_output(print(model), "log_loss: 20 rounds.*Evaluation set 1, error")
  expect_output(print(summary(boosted())), "Share of the gain")
  grDevices::pdf(NULL)
  expect_identical(plot(model), model$history)
  expect_named(plot(boosted(), top = 1), "size")
  expect_error(plot(model, mixed), "top must be")
  grDevices::dev.off()
  expect_identical(guess(unserialize(serialize(model, NULL))), guess(model))
  expect_identical(predict(loadForest(saveForest(model, tempfile())), mixed), predict(model, mixed))
})
