print_by_observation <- function(...) {
  table <- data.frame(..., check.names = FALSE)
  table <- cbind(observation = seq_len(nrow(table)), table)
  print(utils::head(table, 20), digits = 5, row.names = FALSE)
  if (nrow(table) > 20) writeLines(sprintf("... and %s more", with_commas(nrow(table) - 20)))
}

print_leaders <- function(importance) {
  writeLines(c("", paste("Most important:", toString(utils::head(names(importance), 5)))))
}

#' @rdname plot.wealdModelChoice
#' @export
print.wealdModelChoice <- function(x, ...) {
  writeLines(sprintf(
    "ABC model choice: %s simulations, %s trees\n",
    with_commas(nrow(x$axes)), with_commas(length(x$oobCurve))
  ))
  by_model <- cbind(x$votes, x$modelProbabilities)
  formats <- rep(c("votes %s", "P(%s)"), each = ncol(x$votes), length.out = ncol(by_model))
  colnames(by_model) <- sprintf(formats, colnames(by_model))
  print_by_observation(
    selected = x$selected, "posterior probability" = x$posteriorProbability, by_model
  )
  writeLines(sprintf("\nPrior error rate: %.4g\n", x$priorError))
  print(x$confusion)
  print_leaders(x$importance)
  invisible(x)
}

#' @rdname plot.wealdModelChoice
#' @export
print.wealdEstimate <- function(x, ...) {
  writeLines(sprintf("ABC estimate of %s: %s simulations\n", x$name, with_commas(length(x$values))))
  print_by_observation(mean = x$mean, median = x$median, variance = x$variance, x$quantiles)
  if (!is.null(x$errors)) {
    local <- t(utils::head(x$errors$posterior, 5))
    rows <- match(names(x$errors$prior), rownames(local))
    table <- cbind(x$errors$prior, local[rows, , drop = FALSE])
    colnames(table) <- c("prior", paste("posterior", seq_len(ncol(local))))
    writeLines("")
    print(table, digits = 4, na.print = "")
    print_leaders(x$importance)
  }
  invisible(x)
}

#' @rdname plot.wealdModelChoice
#' @export
print.wealdEstimates <- function(x, ...) {
  for (one in x) {
    print(one)
    writeLines("")
  }
  covariance <- attr(x, "covariance")
  for (row in seq_len(min(5, NROW(covariance)))) {
    writeLines(paste("Posterior covariance for observation", row))
    print(covariance[row, , ], digits = 5)
  }
  invisible(x)
}

#' Print and plot ABC results
#'
#' @param x From [abcModelChoice()] or [abcEstimate()].
#' @param type `"lda"` shows the simulations and the observations on the first two LDA axes, or
#'   along the only one. `"posterior"` shows the posterior against the prior. `"importance"` shows
#'   the leading columns against the best noise column, and `"error"` the out-of-bag error as trees
#'   are added.
#' @param observation Whose posterior to show.
#' @param top How many columns to show.
#' @param ... Passed to the plot.
#' @return `x`, invisibly.
#' @examples
#' choice <- abcModelChoice(iris[-1, -5], iris$Species[-1], iris[1, ], nTree = 50)
#' plot(choice)
#' plot(choice, "importance")
#' plot(abcEstimate(iris[-1, 2:4], iris[-1, 1], iris[1, ], nTree = 50))
#' @export
plot.wealdModelChoice <- function(x, type = if (ncol(x$axes) > 0) "lda" else "importance",
                                  top = 20, ...) {
  switch(word(type, choices = c("lda", "importance", "error")),
    lda = plot_lda(x, list(...)),
    importance = plot_importance(x$importance, count(top, least = 1), list(...)),
    error = plot_errors(x$oobCurve, "Prior error rate", list(...))
  )
  invisible(x)
}

#' @rdname plot.wealdModelChoice
#' @export
plot.wealdEstimate <- function(x, type = "posterior", observation = 1, top = 20, ...) {
  word(type, choices = c("posterior", "importance", "error"))
  if (type != "posterior" && is.null(x$errors)) {
    refuse("this plot needs an estimate that was made with errors = TRUE")
  }
  switch(type,
    posterior = plot_posterior(x, count(observation, least = 1), list(...)),
    importance = plot_importance(x$importance, count(top, least = 1), list(...)),
    error = plot_errors(x$oobCurve, paste("Out-of-bag mean squared error of", x$name), list(...))
  )
  invisible(x)
}

#' @rdname plot.wealdModelChoice
#' @export
plot.wealdEstimates <- function(x, ...) {
  earlier <- graphics::par(mfrow = grDevices::n2mfrow(length(x)))
  on.exit(graphics::par(earlier))
  for (one in x) plot(one, ...)
  invisible(x)
}

# The user's arguments, `given`, replace ours.
draw_with <- function(how, given, ...) {
  do.call(how, utils::modifyList(list(...), given), quote = TRUE)
}

plot_errors <- function(errors, label, given) {
  draw_with(
    graphics::plot.default, given,
    x = seq_along(errors), y = errors, type = "l", xlab = "Trees", ylab = label
  )
}

plot_importance <- function(importance, top, given) {
  is_noise <- grepl("^NOISE[0-9]+$", names(importance))
  best_noise <- utils::head(which(is_noise), 1)
  shown <- rev(union(utils::head(seq_along(importance), top), best_noise))
  draw_with(
    graphics::dotchart, given,
    x = importance[shown], xlim = range(0, importance), pch = 19,
    color = ifelse(is_noise[shown], "firebrick", "black"), xlab = "Mean fall in impurity"
  )
  if (any(is_noise)) {
    graphics::abline(v = importance[best_noise], col = "firebrick", lty = 2)
    graphics::legend("bottomright", "Best noise column", col = "firebrick", lty = 2, bg = "white")
  }
}

# Overlaid histograms on the same bins. Each of `samples` has `values` and `weights` that sum to 1.
plot_densities <- function(samples, colours, label, given) {
  edges <- pretty(range(lapply(samples, `[[`, "values")), 40, min.n = 2)
  bins <- seq_along(edges[-1])
  heights <- lapply(samples, function(one) {
    bin <- factor(findInterval(one$values, edges, all.inside = TRUE), bins)
    tapply(rep_len(one$weights, length(bin)), bin, sum, default = 0) / diff(edges)
  })
  draw_with(
    graphics::plot.default, given,
    x = range(edges), y = c(0, 1.25 * max(unlist(heights))), type = "n", xlab = label,
    ylab = "Density"
  )
  for (i in seq_along(heights)) {
    steps <- c(0, rep(heights[[i]], each = 2), 0)
    graphics::polygon(rep(edges, each = 2), steps, col = colours[i], border = NA)
  }
}

plot_posterior <- function(x, observation, given) {
  if (observation > length(x$mean)) refuse("observation must be at most ", length(x$mean))
  own <- x$weights[x$weights$observation == observation, ]
  samples <- list(
    list(values = x$values, weights = 1 / length(x$values)),
    list(values = x$values[own$simulation], weights = own$weight)
  )
  colours <- c("grey70", "#2a6fbb99")
  plot_densities(samples, colours, x$name, given)
  graphics::abline(v = x$mean[observation])
  graphics::abline(v = x$quantiles[observation, ], lty = 3)
  labels <- c("Prior", "Posterior", "Posterior mean")
  if (length(x$levels) > 0) labels[4] <- paste("Quantiles:", toString(colnames(x$quantiles)))
  graphics::legend(
    if (x$mean[observation] > mean(range(x$values))) "topleft" else "topright", labels,
    col = c(colours, "black", "black"), lty = c(0, 0, 1, 3), pch = c(15, 15, NA, NA), bg = "white"
  )
}

plot_lda <- function(x, given) {
  if (ncol(x$axes) == 0) refuse("this result has no LDA axes; they need lda = TRUE")
  models <- droplevels(x$simulatedModels)
  colours <- grDevices::hcl.colors(nlevels(models), "Dark 3")
  faint <- grDevices::adjustcolor(colours, 0.5)
  is_plane <- ncol(x$axes) > 1
  if (is_plane) {
    # In scrambled order, so that no model hides the others, and without using R's generator.
    shown <- utils::head(order((seq_along(models) * (sqrt(5) - 1) / 2) %% 1), 5000)
    both <- rbind(x$axes[shown, 1:2], x$observedAxes[, 1:2])
    draw_with(
      graphics::plot.default, given,
      x = x$axes[shown, 1], y = x$axes[shown, 2], xlim = range(both[, 1]), ylim = range(both[, 2]),
      col = faint[models[shown]], pch = 16, cex = 0.5, xlab = "LDA1", ylab = "LDA2"
    )
    graphics::points(x$observedAxes[, 1], x$observedAxes[, 2], pch = 23, cex = 2, bg = "black")
  } else {
    sample_of <- function(values) list(values = values, weights = 1 / length(values))
    given <- utils::modifyList(list(xlim = range(x$axes, x$observedAxes)), given)
    plot_densities(lapply(split(x$axes[, 1], models), sample_of), faint, "LDA1", given)
    graphics::abline(v = x$observedAxes[, 1])
  }
  graphics::legend(
    "topright", c(levels(models), "Observed"),
    col = c(colours, "black"), pch = c(rep(16, length(colours)), if (is_plane) 18 else 124),
    bg = "white"
  )
}
