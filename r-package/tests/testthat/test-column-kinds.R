trend <- as.double(seq_len(60))
one <- function(values) list2DF(list(a = values))
grow <- function(values, y = trend, ...) fit(one(values), y, ...)
predicted <- function(model, values) predict(model, one(values))$yPred

test_that("dates and durations give one forest in any class, unit and time zone", {
  days <- replace(as.Date("1969-12-01") + 0:59, 5, NA)
  moments <- .POSIXct(as.double(days) * 86400, "Asia/Tokyo")
  text <- ifelse(is.na(days), "", format(days))
  for (form in list(moments, as.POSIXlt(moments), data.table::as.IDate(days), text)) {
    expect_identical(trees_of(grow(form)), trees_of(grow(days)))
    expect_identical(predicted(grow(days), form), predicted(grow(days), days))
  }
  expect_gt(predicted(grow(days), as.Date("2040-01-01")), 55)
  spans <- as.difftime(trend * 100, units = "secs")
  expect_identical(trees_of(grow(`units<-`(spans, "days"))), trees_of(grow(spans)))
  expect_error(predicted(grow(days), 3), "'a' is of dates")
  expect_error(grow(format(days, "%d/%m/%Y")), "'a' holds dates or times")
  expect_error(boostArb(one(trend), trend, weights = days), "weights holds dates")
})

test_that("ordered factors split in their order, and an ordered response comes back so", {
  grades <- c("poor", "fair", "good", "best")
  x <- ordered(rep(grades[-3], 20), grades)
  y <- as.integer(x) + sin(trend)
  expect_identical(predicted(grow(x, y), grades), predicted(grow(as.integer(x), y), 1:4))
  expect_false(is.unsorted(rev(predicted(grow(x, y, regMono = c(a = -1)), grades))))
  path <- tempfile()
  saveForest(grow(x, x), path)
  for (model in list(grow(x, x), loadForest(path), boostArb(one(x), x))) {
    expect_identical(predicted(model, x), x)
  }
  expect_identical(streamPredict(one(x), x, one(x), nTree = 20)$yPred, x)
})

test_that("numbers in text are refused, equal levels match, and unknown ones are pointed out", {
  expect_error(grow(c("n/a", trend[-1])), "'a' holds numbers.*to numbers.*categorical")
  forest <- grow(factor(rep(c(1 / 3, 2 / 3), 30)), rep(0:1, 30))
  expect_equal(predicted(forest, c(2 / 3, 1 / 3)), 1:0)
  expect_warning(predicted(forest, rep(1:2, 5)), "'a' has levels that the model does not know")
  expect_equal(predicted(grow(rep(c("Oui", "Non"), 30), rep(0:1, 30)), c("NON", "oui")), 1:0)
  expect_warning(predict(fit(mixed[1:2]), unname(as.matrix(mixed[1:2]))), "no column names")
})

as_integer64 <- function(values) {
  halves <- rbind(replace(values, is.na(values), 0L), ifelse(is.na(values), NA, -(values < 0)))
  bits <- readBin(writeBin(as.vector(halves), raw()), "double", length(values))
  structure(bits, class = "integer64")
}

test_that("integer64 and declared missing codes are read as their values, everywhere", {
  registerS3method("is.na", "survey", function(x) unclass(x) %in% c(999, "refused"))
  coded <- function(values) structure(replace(values, is.na(values), 999L), class = "survey")
  whole <- seq_len(60) - 30L
  gaps <- replace(whole, c(3, 40), NA)
  for (form in list(as_integer64, coded)) {
    expect_identical(trees_of(grow(form(gaps))), trees_of(grow(gaps)))
    expect_warning(forest <- grow(trend, form(gaps)), "2 rows have no response")
    expect_identical(trees_of(forest), trees_of(suppressWarnings(grow(trend, gaps))))
    expect_identical(
      trees_of(grow(trend, samplingWeight = form(whole + 30L), groups = form(whole %/% 2L))),
      trees_of(grow(trend, samplingWeight = whole + 30L, groups = whole %/% 2L))
    )
    expect_error(grow(trend, samplingWeight = form(abs(gaps))), "missing value")
    expect_error(boostArb(one(trend), trend, offset = form(gaps)), "missing value")
    by_term <- function(a) rfArb(trend ~ I(a * 2), one(a), nTree = 60, seed = 1)
    expect_identical(trees_of(by_term(form(gaps))), trees_of(by_term(gaps)))
  }
  answers <- rep(c("yes", "no", "refused"), 20)
  expect_identical(
    trees_of(grow(structure(answers, class = "survey"))),
    trees_of(grow(replace(answers, answers == "refused", NA)))
  )
})

test_that("the response is no predictor, however the formula reaches it", {
  cars <- mtcars[c("wt", "mpg", "hp")]
  economy <- cars$mpg
  for (formula in c(cars[[2]] ~ ., log(cars[, "mpg"]) ~ ., economy ~ ., unlist(cars[2]) ~ .)) {
    expect_named(importance(rfArb(formula, cars, nTree = 60)), c("wt", "hp"))
  }
  expect_named(importance(boostArb(as.matrix(cars[2:3]) ~ ., cars)), "wt")
  expect_error(boostArb(cars$mpg ~ ., cars, evalSet = cars[32:1, ]), "from outside")
})

test_that("a term that is right only in a full batch is refused, and codes are the training's", {
  data <- data.frame(g = rep(c("p", "q", "r"), 20), n = rep(1:3, 20), y = rep(1:3, 20) * 5)
  for (formula in c(y ~ as.numeric(as.factor(g)), y ~ I(n / max(n)), y ~ I(n > median(n)))) {
    expect_error(rfArb(formula, data), "depends on more")
  }
  data$g <- factor(data$g)
  forest <- rfArb(y ~ as.integer(g), data, nTree = 60)
  expect_equal(predict(forest, data.frame(g = factor("r")))$yPred, 15)
  expect_equal(predict(forest, data.frame(g = c("r", "q")))$yPred, c(15, 10))
})

test_that("no learner takes a survival response for two numbers", {
  y <- structure(cbind(time = trend, status = trend %% 2), class = "Surv")
  for (learner in list(rfArb, boostArb, function(x, y) streamPredict(x, y, x))) {
    expect_error(learner(one(trend), y), "survival response", class = "wealdError")
  }
  expect_error(boostArb(y ~ a, one(trend)), "survival response")
})

test_that("named options may leave out columns and classes", {
  expect_identical(trees_of(fit(regMono = c(count = 1))), trees_of(fit(regMono = c(0, 1, 0, 0))))
  weights <- replace(rep(1, nlevels(classes)), 2, 4)
  expect_identical(
    trees_of(fit(y = classes, classWeight = stats::setNames(4, levels(classes)[2]))),
    trees_of(fit(y = classes, classWeight = weights))
  )
  expect_error(fit(regMono = c(cuont = 1)), "'cuont'")
  expect_error(fit(predWeight = c(count = 1)), "do not match")
})
