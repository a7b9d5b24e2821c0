test_that("a weaker predictor is found beside a dominant one", {
  set.seed(2)
  x <- data.frame(idle = runif(400), weak = runif(400), strong = runif(400))
  forest <- rfArb(x, 20 * x$strong + 4 * x$weak + rnorm(400), nTree = 40, seed = 1)
  found <- permutationTest(forest, x, nPermutations = 19)$importancePValue
  expect_equal(found[c("weak", "strong")], c(weak = 0.05, strong = 0.05))
})

test_that("p-values are uniform with unequal groups and no signal", {
  set.seed(3)
  found <- replicate(100, {
    groups <- rep(1:14, 1 + rgeom(14, 0.2))
    by_group <- function() rnorm(14)[groups] + rnorm(length(groups)) / 4
    x <- data.frame(a = by_group(), b = by_group())
    forest <- suppressWarnings(rfArb(x, by_group(), groups = groups, nTree = 20, nThread = 1))
    permutationTest(forest, x, nPermutations = 9, nThread = 1)$pValue
  })
  # Those of 0.1, 0.2, ... 1, within about three standard errors.
  expect_lt(abs(mean(found) - 0.55), 0.09)
  expect_lt(abs(sd(found) - 0.287), 0.04)
})
