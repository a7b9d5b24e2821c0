test_that("a regression has Rborist's fields, and they agree with each other", {
  forest <- fit(quantVec = c(0.1, 0.9), indexing = TRUE, impPermute = 2)
  expect_s3_class(forest, "rfArb")
  expect_named(
    forest,
    c(
      "sampler",
      "leaf",
      "forest",
      "signature",
      "training",
      "prediction",
      "validation",
      "importance"
    )
  )
  expect_named(forest$training, c("call", "info", "version", "diag", "samplerHash", "signature"))
  expect_named(forest$prediction, c("yPred", "qPred", "qEst", "indices"))
  errors <- forest$prediction$yPred - response
  expect_equal(
    unclass(forest$validation),
    list(
      mse = mean(errors^2),
      rsq = 1 - mean(errors^2) / mean((response - mean(response))^2),
      mae = mean(abs(errors))
    )
  )
  expect_identical(forest$prediction$yPred, fit()$prediction$yPred)
  expect_equal(dim(forest$importance$mse), c(2, 4))
  expect_equal(names(sort(-colMeans(forest$importance$mae)))[1:2], c("size", "kind"))
  expect_false(identical(forest$importance$mse[1, ], forest$importance$mse[2, ]))
})

test_that("a classification has Rborist's fields, and they agree with each other", {
  forest <- fit(y = classes, ctgCensus = "prob", impPermute = 1, minNode = 20, indexing = TRUE)
  prediction <- forest$prediction
  expect_named(prediction, c("yPred", "census", "prob", "indices"))
  expect_equal(rowSums(prediction$census), rowSums(!is.na(prediction$indices)))
  expect_equal(rowSums(prediction$prob), rep(1, rows))
  expect_equal(as.integer(prediction$yPred), max.col(prediction$prob, "first"))
  expect_equal(unname(forest$validation$confusion), matrix(table(classes, prediction$yPred), 3))
  expect_equal(
    forest$validation$misprediction,
    c(tapply(prediction$yPred != classes, classes, mean))
  )
  expect_equal(forest$validation$oobError, mean(prediction$yPred != classes))
  expect_equal(names(which.max(forest$importance$oobErr[1, ])), "size")
  expect_equal(dim(forest$importance$mispred$size), c(1, 3))
  expect_length(fit(y = classes)$prediction$prob, 0)
})

test_that("indices lead to each row's own nodes, whose scores are the votes", {
  forest <- fit(y = classes, nTree = 20, minNode = 20, noValidate = TRUE)
  prediction <- predict(forest, mixed, indexing = TRUE)
  votes <- mapply(
    function(one, nodes) one$tree$score[nodes + 1],
    trees_of(forest),
    asplit(prediction$indices, 2)
  )
  expect_equal(unname(prediction$census), t(apply(votes + 1, 1, tabulate, 3)))
})

test_that("the steps, taken one by one, give what rfArb gives", {
  presorted <- preformat(mixed)
  sampler <- presample(response, nRep = 60, seed = 1)
  trained <- rfTrain(presorted, sampler, response)
  expect_named(
    trained,
    c("version", "signature", "samplerHash", "predInfo", "forest", "leaf", "diag")
  )
  expect_named(sampler, c("yTrain", "samples", "nSamp", "nRep", "nTree", "hash"))
  expect_identical(validate(trained, presorted, sampler)$validation, fit()$validation)
  expect_identical(predict(trained, mixed, sampler), predict(fit(presorted), mixed))
  expect_identical(trees_of(trained), trees_of(Rborist(mixed, response, nTree = 60, seed = 1)))
  expect_identical(Export(trained), expandfe(trained))
  expect_error(predict(trained, mixed), "sampler must be")
  expect_error(predict(trained, mixed, presample(response, nRep = 60)), "sampler must be")
})

test_that("yTest adds the scores to a flat list", {
  forest <- fit(y = classes)
  result <- predict(forest, mixed, yTest = replace(as.character(classes), 1:2, "new"))
  expect_null(attr(result, "class"))
  expect_named(
    result,
    c("yPred", "census", "prob", "indices", "confusion", "misprediction", "oobError")
  )
  expect_equal(result$misprediction[["new"]], 1)
  expect_error(predict(forest, mixed, yTest = classes[-1]), "199 values for 200 rows")
})

test_that("forest weights give the predictions and the quantiles", {
  forest <- fit(minNode = 10)
  for (bagging in c(FALSE, TRUE)) {
    prediction <- predict(forest, mixed, indexing = TRUE, quantiles = TRUE, bagging = bagging)
    weights <- forestWeight(forest, prediction)
    expect_equal(drop(weights %*% response), prediction$yPred)
    reached <- t(apply(weights[, order(response)], 1, cumsum))
    expect_equal(prediction$qPred[, 2], sort(response)[max.col(reached >= 0.5 - 1e-12, "first")])
    expect_equal(prediction$qEst, rowSums(weights * outer(prediction$yPred, response, ">")))
  }
  expect_equal(ncol(prediction$qPred), 4)
  expect_error(forestWeight(forest, predict(forest, mixed)), "indexing = TRUE")
  expect_error(forestWeight(Streamline(forest), prediction), "thinLeaves = FALSE")
  expect_identical(predict(Streamline(forest), mixed), predict(forest, mixed))
})

test_that("training$info is the fall in the sum of squares", {
  tree <- whole_tree(mixed, response)
  expect_equal(sum(tree$training$info), sum((response - mean(response))^2), tolerance = 1e-6)
  expect_equal(importance(tree), prop.table(tree$training$info))
})

test_that("a large offset in the response costs nothing", {
  expect_equal(fit(y = response + 1e9)$validation$rsq, fit()$validation$rsq, tolerance = 1e-2)
})

test_that("rows that were in every sample get NA and are left out", {
  expect_warning(forest <- fit(nTree = 2), "of 200 rows were in every sample")
  expect_equal(is.na(forest$prediction$yPred), rowSums(out_of_bag(forest)) == 0)
  expect_equal(forest$validation$mse, mean((forest$prediction$yPred - response)^2, na.rm = TRUE))
  expect_warning(forest <- fit(y = classes, nTree = 2), "in every sample")
  expect_equal(sum(forest$validation$confusion), sum(!is.na(forest$prediction$yPred)))
})

test_that("a value that a node never saw follows the heavier child, or is trapped there", {
  x <- data.frame(side = c(0, 0, 0, 0, 1, 1, 1), kind = c("a", "a", "b", "c", "a", "b", "b"))
  y <- c(0, 0, 0, 0, 100, 130, 130)
  new <- data.frame(side = c(1, 1, NA, 1), kind = c("c", "new", "a", "b"))
  tree <- whole_tree(x, y)
  expect_equal(predict(tree, new)$yPred, c(130, 130, 0, 130))
  trapped <- predict(tree, new, trapUnobserved = TRUE, indexing = TRUE, quantVec = 0.3)
  expect_equal(trapped$yPred, c(120, 120, mean(y), 130))
  expect_equal(trapped$qPred[, 1], c(100, 100, 0, 130))
  expect_equal(drop(forestWeight(tree, trapped) %*% y), trapped$yPred)
})

test_that("SHAP values, intervals and the permutation test hold together", {
  forest <- fit()
  values <- shapValues(forest, mixed)
  expect_equal(rowSums(values) + attr(values, "expected"), predict(forest, mixed)$yPred)
  expect_equal(colnames(values), names(mixed))
  expect_equal(dim(shapValues(fit(y = classes), mixed[1, ])), c(1, 4, 3))
  ends <- predictInterval(forest, mixed)
  expect_true(all(ends[, "lower"] <= response & response <= ends[, "upper"]))
  test <- permutationTest(forest, mixed, nPermutations = 19)
  expect_equal(c(test$score, test$pValue), c(forest$validation$rsq, 0.05))
  expect_equal(
    rownames(importance(forest, mixed))[which.max(importance(forest, mixed)$mean)],
    "size"
  )
})

test_that("forests print, summarise and plot", {
  expect_output(print(fit()), "regression forest: 60 trees.*R squared")
  expect_output(print(summary(fit(y = classes))), "error rate.*high.*size")
  expect_output(print(fit(discardState = TRUE)), "discarded.*MSE")
  expect_output(print(preformat(mixed)), "200 rows, 4 columns")
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_named(plot(fit(), top = 1, main = "Importance"), "size")
  expect_equal(plot(fit(), mixed, xlab = "Size")[60], fit()$validation$mse)
})
