# boostArb's arguments as the core's tables and settings.

# Those of the core's names that boostArb spells differently from rfArb, or that rfArb lacks.
boost_names <- c(
  sample_weight = "weights", learning_rate = "learningRate", max_depth = "maxDepth",
  l2_regularization = "l2Regularization", weight_regularization = "weightRegularization",
  min_child_weight = "minChildWeight", min_gain = "minGain", bagging_size = "baggingSize",
  tree_type = "treeType", quantiles = "quantVec", tweedie_power = "tweediePower",
  eval_set = "evalSet", early_stopping_rounds = "earlyStoppingRounds",
  early_stopping_tolerance = "earlyStoppingTolerance", n_rounds = "nRound"
)

response_columns <- function(y) {
  refuse_survival(y, "y")
  if (NCOL(y) < 2) {
    return(list(as_response(y)))
  }
  lapply(seq_len(ncol(y)), function(j) as_response(if (is.data.frame(y)) y[[j]] else y[, j]))
}

matrix_table <- function(values, name) {
  if (is.null(values)) {
    return(NULL)
  }
  if (is.data.frame(values)) values <- as.matrix(list2DF(lapply(values, declared_values)))
  if (!(is.numeric(values) || is.logical(values)) || length(dim(values)) > 2 || NCOL(values) == 0) {
    refuse(name, " must be a numeric vector or matrix; got ", class(values)[1])
  }
  new_table(NROW(values), list(numeric_part(values, NCOL(values))))
}

boost_data <- function(table, y, weights, offset) {
  columns <- response_columns(y)
  if (is_label(weights)) refuse("weights must be numbers")
  list(
    x = table, y = new_table(length(columns[[1]]), lapply(columns, column_part, "y")),
    weights = vector_table(weights, "weights"), offset = matrix_table(offset, "offset")
  )
}

evaluation_sets <- function(evalSet) {
  is_one <- !is.list(evalSet) || is.data.frame(evalSet) || "x" %in% names(evalSet)
  if (is_one && !is.null(evalSet)) list(evalSet) else evalSet
}

held_out_data <- function(set, training) {
  fields <- if (is.list(set) && !is.data.frame(set)) names(set)
  if (!all(c("x", "y") %in% fields) || !all(fields %in% c("x", "y", "weights", "offset"))) {
    refuse("each set in evalSet must be a named list of x, y and optionally weights and offset")
  }
  x <- as_predictors(set$x, "the x of evalSet")
  columns <- core(
    .Call(C_boost_locate, column_names(training), ncol(training), column_names(x), ncol(x))
  )
  boost_data(predictor_table(x, as.integer(columns) + 1L), set$y, set$weights, set$offset)
}

loss_on_tables <- function(loss) {
  plain <- function(values) if (ncol(values) == 1) values[, 1] else values
  function(y, raw) {
    answer <- loss(plain(y), plain(raw))
    parts <- if (is.list(answer)) answer else list(answer)
    if (length(parts) != 1 + is.list(answer) || any(vapply(parts, is.null, NA))) {
      refuse("the loss function must return list(gradient, hessian), or each row's loss")
    }
    if (setequal(names(parts), c("gradient", "hessian"))) parts <- parts[c("gradient", "hessian")]
    lapply(parts[1:2], matrix_table, "what the loss function returned")
  }
}

# `given` holds boostArb's arguments by name, and `y` is the first output.
boost_settings <- function(given, predictors, y) {
  read <- function(how, name) optional(given, how, name)
  settings <- list(
    loss = if (!is.function(given$loss)) read(word, "loss"),
    n_estimators = whole(given$nTree, "nTree", least = 1),
    learning_rate = read(number, "learningRate"),
    max_bins = read(whole, "maxBins"),
    subsample = read(number, "subsample"),
    colsample = read(number, "colsample"),
    l2_regularization = read(number, "l2Regularization"),
    weight_regularization = read(number, "weightRegularization"),
    min_child_weight = read(number, "minChildWeight"),
    min_gain = read(number, "minGain"),
    bagging_size = read(whole, "baggingSize"),
    tree_type = read(word, "treeType"),
    monotonic_cst = numbers_by_name(given$regMono, predictors, "regMono"),
    quantiles = read(numbers, "quantVec"),
    tweedie_power = read(number, "tweediePower"),
    class_weight = class_settings(given$classWeight, y)$class_loss,
    metric = read(word, "metric"),
    early_stopping_rounds = read(whole, "earlyStoppingRounds"),
    early_stopping_tolerance = read(number, "earlyStoppingTolerance"),
    category_smoothing = read(number, "categorySmoothing"),
    device = read(word, "device"),
    random_state = choose_seed(given$seed)
  )
  depth <- list(max_depth = unless_zero(whole(given$maxDepth, "maxDepth")))
  c(Filter(Negate(is.null), settings), depth)
}
