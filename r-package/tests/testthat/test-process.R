test_that("forests and presorted data survive saveRDS into a new process", {
  forest <- rfArb(y ~ ., cbind(mixed, y = response), nTree = 60, seed = 1)
  for (version in 2:3) {
    path <- tempfile()
    saveRDS(list(forest, preformat(mixed), response), path, version = version)
    output <- run_script(
      "library(weald)", paste0("kept <- readRDS(", deparse(path), ")"),
      "again <- rfArb(kept[[2]], kept[[3]], nTree = 60, seed = 1)",
      "total <- function(forest) sum(predict(forest, kept[[2]])$yPred)",
      "writeLines(sprintf('%a', c(total(kept[[1]]), total(again))))"
    )
    expect_identical(output, rep(sprintf("%a", sum(predict(forest, mixed)$yPred)), 2))
  }
})

test_that("forked children fit and predict, and their forests come back", {
  skip_on_os("windows")
  forest <- fit()
  results <- parallel::mclapply(1:2, function(i) list(fit(), predict(forest, mixed)), mc.cores = 2)
  expect_identical(predict(results[[1]][[1]], mixed), results[[2]][[2]])
})

test_that("files load, and damage is an error", {
  forest <- fit(y = classes)
  path <- saveForest(forest, tempfile())
  expect_identical(predict(loadForest(path), mixed, bagging = TRUE), forest$prediction)
  expect_identical(readBin(path, "raw", file.size(path)), forest$forest[])
  writeBin(forest$forest[1:500], path)
  expect_error(loadForest(path), "damaged", class = "wealdError")
  expect_error(loadForest(tempfile()), "No such file", class = "wealdError")
  forest$forest[600] <- xor(forest$forest[600], as.raw(1))
  expect_error(predict(forest, mixed), "damaged")
  forest$forest <- "something else"
  expect_error(predict(forest, mixed), "no weald model")
})

test_that("Ctrl-C stops a fit, and R lives on", {
  skip_on_os("windows")
  output <- run_script(
    "library(weald)", "x <- matrix(rnorm(1e5), ncol = 5)",
    "system(paste('(sleep 1; kill -INT', Sys.getpid(), ')'), wait = FALSE)",
    "cat(tryCatch(rfArb(x, x[, 1], nTree = 1e6), interrupt = function(signal) 'interrupted\\n'))",
    "cat(class(rfArb(x, x[, 1], nTree = 2, noValidate = TRUE))[2], '\\n', sep = '')"
  )
  expect_identical(output, c("interrupted", "rfArb"))
})

test_that("weald and Rborist can be attached in either order", {
  skip_if_not_installed("Rborist")
  for (packages in list(c("weald", "Rborist"), c("Rborist", "weald"))) {
    output <- run_script(
      sprintf("suppressMessages(library(%s))", packages), "x <- as.matrix(mtcars[, -1])",
      "for (grow in list(weald::rfArb, Rborist::rfArb)) {",
      "  forest <- grow(x, mtcars$mpg, nTree = 60)",
      "  prediction <- predict(forest, x, indexing = TRUE)",
      "  writeLines(paste(class(forest)[1], toString(dim(forestWeight(forest, prediction)))))",
      "}"
    )
    expect_identical(output, c("wealdForest 32, 32", "rfArb 32, 32"))
  }
})

test_that("importance reaches each forest's own package", {
  skip_if_not_installed("ranger")
  theirs <- ranger::ranger(x = mixed, y = response, importance = "impurity", num.threads = 1)
  expect_identical(importance(theirs), ranger::importance(theirs))
  expect_identical(ranger::importance(fit()), importance(fit()))
})

test_that("running out of memory is an error in every learner, and R lives on", {
  skip_if_not(file.exists("/proc/self/status") && nzchar(Sys.which("prlimit")))
  output <- run_script(
    "library(weald)", "x <- matrix(runif(2e6), ncol = 2)", "y <- runif(1e6)",
    "size <- grep('VmSize', readLines('/proc/self/status'), value = TRUE)",
    "most <- 1024 * as.numeric(gsub('[^0-9]', '', size)) + 2^26",
    "system(sprintf('prlimit --pid %d --as=%.0f', Sys.getpid(), most))",
    "fails <- function(call) writeLines(tryCatch(class(call), wealdError = conditionMessage))",
    "fails(rfArb(x, y))", "fails(boostArb(x, y, nTree = 1e5, maxDepth = 0, minChildWeight = 1))",
    "fails(abcEstimate(x, y, x[1, ], noiseColumns = 1000))",
    "writeLines(class(rfArb(mpg ~ ., mtcars, nTree = 50, nThread = 1))[1])"
  )
  expect_identical(output, c(rep("out of memory", 3), "wealdForest"))
})

test_that("too many trees or classes are refused", {
  expect_error(fit(nTree = 1e7 + 1), "nTree", class = "wealdError")
  many <- structure(1:2, levels = as.character(0:1e6), class = "factor")
  expect_error(rfArb(cbind(1:2), many), "the limit is 1000000", class = "wealdError")
  expect_error(boostArb(cbind(1:2), many), "the limit is 1000000", class = "wealdError")
})
