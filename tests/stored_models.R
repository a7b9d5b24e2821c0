# Writes the R objects of stored_models.py, with their rows and what they said of them.
library(weald)

folder <- commandArgs(TRUE)
rows <- read.csv(file.path(folder, "rows.csv"), encoding = "UTF-8")
rows$grade <- ordered(rows$grade, c("low", "fair", "good", "top"))
rows$day <- as.Date(rows$day)

models <- list(
  weighted = rfArb(
    y ~ size + kind + grade + day, rows,
    nTree = 25, nLevel = 4, nSamp = 40, samplingWeight = rows$weight, seed = 1
  ),
  grouped = rfArb(
    label ~ abs(size) + kind + grade, rows,
    nTree = 25, nLevel = 4, groups = rows$group, seed = 1
  ),
  boosted = boostArb(
    y ~ size + kind + grade, rows,
    loss = "poisson", offset = rows$exposure, nTree = 4, maxDepth = 3, seed = 1
  )
)
calls <- expression(
  predict(weighted, rows, quantVec = c(0.2, 0.9))[c("yPred", "qPred")],
  predictInterval(weighted, rows, 0.8),
  validate(weighted, rows)$validation$mse,
  predict(grouped, rows, ctgCensus = "prob"),
  validate(grouped, rows)$validation,
  predict(boosted, rows, offset = rows$exposure)$yPred
)
objects <- c(models, list(rows = rows))
saveRDS(
  list(objects = objects, calls = calls, expected = lapply(calls, eval, objects)),
  file.path(folder, "objects.rds")
)
