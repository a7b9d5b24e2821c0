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

learners <- list(
  ranger = list(
    fit = function() {
      ranger::ranger(
        x = x, y = y, num.trees = trees, mtry = candidates, num.threads = threads,
        min.node.size = 1, probability = !regression, respect.unordered.factors = "order",
        oob.error = FALSE, verbose = FALSE, seed = 1
      )
    },
    predict = function(model) {
      predict(model, x_test, num.threads = threads, verbose = FALSE)$predictions
    }
  )
)

learner <- learners[[arguments[1]]]
invisible(loadNamespace(arguments[1]))
fit_time <- system.time(model <- learner$fit())
predict_time <- system.time(predictions <- learner$predict(model))
writeBin(c(fit_time[["elapsed"]], predict_time[["elapsed"]]), file.path(folder, "seconds"))
writeBin(as.double(predictions), file.path(folder, "predictions"))
