# Times one R package on the data that learners.py wrote, and writes back seconds and predictions.

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[2]
numbers <- as.integer(arguments[-(1:2)])
trees <- numbers[1]
candidates <- numbers[2]
threads <- numbers[3]
regression <- numbers[5] == 1

read_doubles <- function(name) {
  path <- file.path(folder, name)
  readBin(path, "double", file.size(path) / 8)
}
x <- as.data.frame(matrix(read_doubles("x"), ncol = numbers[4]))
for (column in numbers[-(1:5)]) x[[column]] <- factor(x[[column]])
y <- if (regression) read_doubles("y") else factor(read_doubles("y"))
x_test <- x[-seq_along(y), ]
x <- x[seq_along(y), ]

# weald and Rborist take the same calls.
arborist <- function(package) {
  list(
    fit = function() {
      getExportedValue(package, "rfArb")(
        x, y,
        nTree = trees, predFixed = candidates, nThread = threads, minNode = 2, minInfo = 0,
        noValidate = TRUE
      )
    },
    predict = function(model) {
      census <- if (regression) "votes" else "prob"
      prediction <- predict(model, x_test, ctgCensus = census, nThread = threads)
      if (regression) prediction$yPred else prediction$prob
    }
  )
}

predict_ranger <- function(model) {
  predict(model, x_test, num.threads = threads, verbose = FALSE)$predictions
}

learners <- list(
  "ranger-defaults" = list(
    fit = function() ranger::ranger(x = x, y = y, probability = !regression, verbose = FALSE),
    predict = predict_ranger
  ),
  ranger = list(
    fit = function() {
      ranger::ranger(
        x = x, y = y, num.trees = trees, mtry = candidates, num.threads = threads,
        min.node.size = 1, probability = !regression, respect.unordered.factors = "order",
        oob.error = FALSE, verbose = FALSE, seed = 1
      )
    },
    predict = predict_ranger
  ),
  weald = arborist("weald"),
  Rborist = arborist("Rborist"),
  randomForest = list(
    fit = function() {
      randomForest::randomForest(x, y, ntree = trees, mtry = candidates, nodesize = 1)
    },
    predict = function(model) predict(model, x_test, if (regression) "response" else "prob")
  )
)

learner <- learners[[arguments[1]]]
invisible(loadNamespace(sub("-.*", "", arguments[1])))
set.seed(1)
seconds <- NULL
# A learner at its defaults is scored and not timed, so it runs once.
while (NROW(seconds) < (if (trees > 0) 20 else 1) && sum(seconds) < 2) {
  fit_time <- system.time(model <- learner$fit())
  predict_time <- system.time(predictions <- learner$predict(model))
  seconds <- rbind(seconds, c(fit_time[["elapsed"]], predict_time[["elapsed"]]))
}
writeBin(apply(seconds, 2, min), file.path(folder, "seconds"))
writeBin(as.double(predictions), file.path(folder, "predictions"))
