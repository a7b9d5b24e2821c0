engine <- function(mode, ...) {
  skip_if_not_installed("parsnip")
  parsnip::set_engine(parsnip::rand_forest(mode, trees = 60, ...), "weald", seed = 3)
}

test_that("parsnip classifies with the forest that rfArb grows", {
  flowers <- transform(iris, Species = factor(Species, labels = c("a $b", "<c>", "d\"e")))
  fitted <- parsnip::fit(engine("classification", mtry = 3, min_n = 9), Species ~ ., flowers)
  forest <- rfArb(Species ~ ., flowers, nTree = 60, predFixed = 3, minNode = 9, seed = 3)
  expected <- predict(forest, flowers, ctgCensus = "prob")
  expect_identical(predict(fitted, flowers)$.pred_class, expected$yPred)
  shares <- predict(fitted, flowers, type = "prob")
  expect_named(shares, paste0(".pred_", levels(flowers$Species)))
  expect_equal(as.matrix(shares), expected$prob, ignore_attr = TRUE)
  expect_equal(nrow(predict(fitted, flowers[1, ], type = "prob")), 1)
})

test_that("parsnip regresses with factors, missing values, weights and intervals", {
  weights <- seq_len(150) / 10
  x <- iris[-1]
  x$Petal.Width[1:9] <- NA
  model <- engine("regression")
  fitted <- parsnip::fit_xy(model, x, iris[[1]], parsnip::importance_weights(weights / 15 + 1))
  forest <- rfArb(x, iris[[1]], nTree = 60, samplingWeight = weights / 15 + 1, seed = 3)
  expect_identical(predict(fitted, x)$.pred, predict(forest, x)$yPred)
  ends <- predict(fitted, x, type = "pred_int", level = 0.8)
  expect_equal(as.matrix(ends), predictInterval(forest, x, 0.8), ignore_attr = TRUE)
})
