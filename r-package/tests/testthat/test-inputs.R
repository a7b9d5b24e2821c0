same_forest <- function(x, expected = mixed, y = response) {
  forest <- fit(expected, y)
  expect_identical(trees_of(fit(x, y)), trees_of(forest))
  expect_identical(predict(forest, x), predict(forest, expected))
}

test_that("every kind of table gives one forest, and stays as it was", {
  gaps <- mixed
  gaps[cbind(1:40, 1:4)] <- NA
  same_forest(transform(gaps, count = as.double(count), alive = as.integer(alive)), gaps)
  same_forest(transform(gaps, kind = as.character(kind)), gaps)
  same_forest(transform(gaps, kind = addNA(kind)), gaps)
  same_forest(transform(gaps, kind = factor(kind, c("oak", "yew", "elm", "ash"))), gaps)
  same_forest(transform(gaps, size = I(size)), gaps)
  same_forest(tibble::as_tibble(gaps), gaps)
  table <- data.table::as.data.table(gaps)
  same_forest(table, gaps)
  expect_identical(table, data.table::as.data.table(gaps))
  expect_identical(class(gaps), "data.frame")
})

test_that("matrices, dense or sparse, give the forest of their data frame", {
  x <- matrix(rbinom(rows * 5, 3, 0.2), rows, dimnames = list(NULL, letters[1:5]))
  x[3, 2] <- NA
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  for (form in list(x, x + 0, sparse, methods::as(sparse, "TsparseMatrix"))) {
    same_forest(form, as.data.frame(x))
  }
  same_forest(sparse > 0, x > 0)
  expect_identical(predict(fit(x), sparse[, 5:1]), predict(fit(x), x))
  expect_identical(fit(sparse, impPermute = 1)$importance, fit(x, impPermute = 1)$importance)
})

test_that("a presorted data.table does not follow later changes by reference", {
  table <- data.table::as.data.table(mixed)
  presorted <- preformat(table)
  data.table::set(table, seq_len(rows), "size", 0)
  expect_identical(fit(presorted)$validation, fit()$validation)
})

test_that("named columns match by name", {
  forest <- fit()
  expected <- predict(forest, mixed)
  expect_identical(predict(forest, cbind(seen = Sys.Date(), mixed[4:1])), expected)
  expect_identical(predict(forest, mixed[4:1], keyedFrame = TRUE), expected)
  expect_error(predict(forest, mixed[-2]), "no column named 'count'")
  expect_error(predict(forest, cbind(mixed, size = 0)), "more than one column named 'size'")
  expect_error(predict(forest, matrix(0, 2, 3)), "3 features.*4 features")
  expect_length(predict(forest, mixed[0, ])$yPred, 0)
})

test_that("levels match by label, in any encoding", {
  labels <- c("\u00e9rable", "h\u00eatre", "oak")
  x <- stats::setNames(data.frame(rep(labels, 3)), "esp\u00e8ce")
  latin <- stats::setNames(
    data.frame(factor(iconv(labels[2], "UTF-8", "latin1"))),
    iconv(names(x), "UTF-8", "latin1")
  )
  expect_identical(as.character(predict(whole_tree(x, x[[1]]), latin)$yPred), labels[2])
})

test_that("a class with no rows keeps its place", {
  y <- factor(ifelse(mixed$size > 0, "high", "low"), c("low", "mid", "high"))
  prediction <- predict(fit(y = y), mixed, ctgCensus = "prob")
  expect_identical(prediction$yPred, y)
  expect_equal(max(prediction$prob[, "mid"]), 0)
})

test_that("formulas choose and compute predictors", {
  data <- cbind(mixed, y = response, id = seq_len(rows))
  same <- function(formula, x, y = response) {
    forest <- rfArb(formula, data, nTree = 60, seed = 1)
    expect_identical(predict(forest, data[rev(names(data))]), predict(fit(x, y), x))
  }
  same(y ~ . - id, mixed)
  same(y ~ (kind + size) - 1, mixed[c("kind", "size")])
  same(
    abs(y) ~ log(count) + . - (id + count),
    data.frame(a = log(mixed$count), mixed[-2]),
    abs(response)
  )
  expect_error(rfArb(y ~ size * kind, data), "size \\* kind")
  expect_error(rfArb(y ~ height, data), "no column named 'height'")
  expect_error(rfArb(y ~ . - idd, data), "idd")
})

test_that("a slip in a formula, or in its place, is named", {
  for (grow in list(rfArb, boostArb)) {
    expect_error(grow(mtcars, mpg ~ .), "must come first", class = "wealdError")
    expect_error(grow("mpg ~ .", mtcars), "as.formula", class = "wealdError")
    expect_error(grow(mtcars), "y is missing", class = "wealdError")
    expect_error(grow(mpg ~ .), "needs data", class = "wealdError")
    expect_error(grow(MPG ~ ., mtcars), "no column named 'MPG'", class = "wealdError")
    expect_error(grow(mpg ~ poly(wt, 2), mtcars), "more than one column", class = "wealdError")
  }
})

test_that("a formula may have 40,000 columns", {
  data <- as.data.frame(matrix(rnorm(20 * 40001), 20))
  grow <- function(formula) rfArb(formula, data, nTree = 1, seed = 1, noValidate = TRUE)
  spelt_out <- V1 ~ .
  spelt_out[[3]] <- Reduce(
    function(left, right) call("+", left, right),
    lapply(names(data)[-1], as.name)
  )
  expect_identical(predict(grow(V1 ~ .), data), predict(grow(spelt_out), data))
})

test_that("data that cannot be read says why", {
  expect_error(fit(transform(mixed, size = as.character(size))), "'size' holds numbers such as")
  expect_error(fit(transform(mixed, size = chartr(".", ",", size))), "'size' holds numbers")
  expect_error(fit(transform(mixed, size = as.complex(size))), "'size' is of class complex")
  expect_error(fit(mixed$size), "data frame, a matrix")
  expect_error(fit(mixed[0, ], numeric(0)), "empty")
  expect_error(fit(mixed[0]), "empty")
  expect_error(fit(y = response[-1]), "200 rows, but y has 199")
  expect_error(fit(y = replace(response, 3, Inf)), "infinity in row 3")
  expect_error(fit(y = rep(NA_real_, rows)), "missing value")
  expect_error(fit(y = cbind(response, response)), "y must be")
  expect_error(predict(fit(), transform(mixed, size = "big")), "'size' is numeric.*'big'")
})

test_that("a computed term gives a row the same value in any batch, or is refused", {
  grow <- function(shift, bulk = numeric(1e6)) {
    force(bulk)
    mtcars |> rfArb(formula = mpg ~ scale(wt) + log(hp + shift), nTree = 60, seed = 1)
  }
  forest <- grow(2)
  expect_identical(predict(forest, mtcars[1:3, ])$yPred, predict(forest, mtcars)$yPred[1:3])
  expect_lt(length(serialize(forest, NULL)), 1e6)
  expect_error(predict(forest, mtcars["wt"]), "no column named 'hp'")
  expect_error(rfArb(mpg ~ rank(wt), mtcars), "rank\\(wt\\) depends on more")
})

test_that("the response is no predictor, and a predictor's last mention decides", {
  expect_warning(forest <- rfArb(mpg ~ mpg + wt - hp + hp, mtcars, nTree = 60), "response is also")
  expect_named(importance(forest), c("wt", "hp"))
})

test_that("levels match their other spellings, and codes are refused", {
  x <- data.frame(size = c(1e5, 2e5, 2e5), alive = c(TRUE, TRUE, FALSE))
  expect_equal(predict(whole_tree(as.data.frame(lapply(x, factor)), 1:3), x)$yPred, 1:3)
  expect_error(predict(fit(), data.matrix(mixed)), "'kind' holds numbers")
  expect_error(predict(fit(y = classes), mixed, yTest = as.integer(classes)), "none of the")
})
