# Formulas are read here, and not by terms(), whose memory grows as the square of the columns.

is_call_to <- function(expression, names) {
  is.call(expression) && is.name(expression[[1]]) && as.character(expression[[1]]) %in% names
}

# The terms of a sum, left to right, and whether each is subtracted. A long sum nests to the left.
signed_terms <- function(expression) {
  terms <- list()
  dropped <- logical()
  while (is_call_to(expression, c("+", "-", "("))) {
    if (length(expression) == 2 && !is_call_to(expression, "-")) {
      expression <- expression[[2]]
      next
    }
    last <- signed_terms(expression[[length(expression)]])
    at <- length(terms) + rev(seq_along(last$terms))
    terms[at] <- last$terms
    dropped[at] <- last$dropped | is_call_to(expression, "-")
    expression <- if (length(expression) == 3) expression[[2]] else 1
  }
  list(terms = rev(c(terms, list(expression))), dropped = rev(c(dropped, FALSE)))
}

term_name <- function(term) if (is.name(term)) as.character(term) else deparse1(term)

# For a fit that was not given a formula as its first argument.
refuse_formula_slips <- function(x, y) {
  is_text <- is.character(x) && length(x) == 1 && grepl("~", x, fixed = TRUE)
  if (is_text) refuse("the formula is text; write it without quotes, or use as.formula()")
  if (missing(y)) refuse("y is missing; give the response, or a formula and data as in y ~ ., data")
  if (inherits(y, "formula")) refuse("the formula must come first, or be named: formula = y ~ .")
}

# The predictors' names, and the expressions of those that are not plain columns of `data`.
formula_predictors <- function(formula, data) {
  if (length(formula) != 3) refuse("the formula needs a response, as in y ~ .")
  if (missing(data) || !is.data.frame(data)) refuse("a formula needs data, as a data frame")
  is_known <- function(name) name %in% names(data) || exists(name, environment(formula))
  if (is.name(formula[[2]]) && !is_known(term_name(formula[[2]]))) {
    refuse("the data has no column named ", sQuote(term_name(formula[[2]]), FALSE))
  }
  signed <- signed_terms(formula[[3]])
  used <- !vapply(signed$terms, is.numeric, NA)
  terms <- signed$terms[used]
  names(terms) <- vapply(terms, term_name, "")
  crossed <- vapply(terms, is_call_to, NA, c(":", "*", "^", "/", "%in%", "|", "offset"))
  if (any(crossed)) {
    refuse(
      "the formula has the term ", names(terms)[crossed][1], "; list predictors with + alone, ",
      "since trees find interactions themselves"
    )
  }
  dropped <- signed$dropped[used]
  strays <- setdiff(names(terms)[dropped], c(names(data), names(terms)[!dropped]))
  if (length(strays) > 0) refuse("the formula drops ", strays[1], ", which is not a column of data")
  listed <- as.list(names(terms))
  listed[listed == "."] <- list(setdiff(names(data), response_sources(formula, data)))
  # A predictor's last mention decides.
  mentions <- unlist(listed)
  is_last <- !duplicated(mentions, fromLast = TRUE)
  chosen <- intersect(mentions, mentions[is_last & !rep(dropped, lengths(listed))])
  if (term_name(formula[[2]]) %in% chosen) {
    warning("the response is also among the predictors, and is dropped there", call. = FALSE)
    chosen <- setdiff(chosen, term_name(formula[[2]]))
  }
  computed <- terms[intersect(chosen, names(terms)[!vapply(terms, is.name, NA)])]
  computed <- lapply(computed, fix_term, data, environment(formula))
  inputs <- intersect(unlist(lapply(computed, all.vars)), names(data))
  list(
    names = chosen, computed = computed, inputs = inputs,
    factors = lapply(Filter(is.factor, .subset(data, inputs)), `[`, 0),
    environment = needed_environment(computed, inputs, environment(formula))
  )
}

used_columns <- function(expression, data) {
  lapply(.subset(data, names(data) %in% all.vars(expression)), declared_values)
}

evaluate_in <- function(expression, data, environment) {
  used <- used_columns(expression, data)
  eval(expression, replace(as.list(data), names(used), used), environment)
}

# The vectors that an expression takes from outside `data`, as d[, 3] and d$y do.
outside_vectors <- function(expression, data, environment) {
  if (is_call_to(expression, c("[", "[[", "$", "get"))) {
    values <- evaluate_in(expression, data, environment)
    if (is.matrix(values)) values <- as.data.frame(values)
    if (is.data.frame(values)) as.list(values) else list(values)
  } else if (is.call(expression) && !is_call_to(expression, "function")) {
    do.call(c, lapply(as.list(expression)[-1], outside_vectors, data, environment))
  } else if (is.name(expression) && !as.character(expression) %in% c("", names(data))) {
    list(get0(as.character(expression), environment))
  }
}

# The columns that the response is made of, whether it names them or reaches them another way.
response_sources <- function(formula, data) {
  outside <- Filter(is.atomic, outside_vectors(formula[[2]], data, environment(formula)))
  is_source <- function(column) {
    any(vapply(outside, function(values) identical(as.vector(values), as.vector(column)), NA))
  }
  c(all.vars(formula[[2]]), if (length(outside) > 0) names(Filter(is_source, as.list(data))))
}

# A row must get the same value in any batch. scale() and the like can be told what they learned.
fix_term <- function(term, data, environment) {
  values <- evaluate_in(term, data, environment)
  if (NCOL(values) > 1) refuse("the term ", deparse1(term), " has more than one column")
  fixed <- stats::makepredictcall(values, term)
  plain <- function(column) if (is.factor(column)) as.character(column) else as.vector(column)
  used <- used_columns(term, data)
  changes_in <- function(rows) {
    # A term that cannot be computed for so few rows gives no wrong value.
    again <- tryCatch(
      suppressWarnings(eval(fixed, lapply(used, `[`, rows), environment)),
      error = function(error) values[rows]
    )
    !isTRUE(all.equal(plain(again), plain(values[rows])))
  }
  # Two large batches, and alone: rows with different values, the extremes, and a row with a gap.
  rows <- seq_len(nrow(data))
  alone <- c(
    utils::head(which(!duplicated(values)), 10), which.min(xtfrm(values)), which.max(xtfrm(values)),
    unlist(lapply(used, function(column) utils::head(which(is.na(column)), 1)))
  )
  if (any(vapply(c(split(rows, rows > nrow(data) / 3), alone), changes_in, NA))) {
    refuse(
      "the term ", deparse1(term), " depends on more than each row's own columns, so new rows ",
      "would get other values; compute it as a column of data"
    )
  }
  fixed
}

# Only what the terms use, so that a saved forest does not carry its caller's variables.
needed_environment <- function(computed, inputs, environment) {
  copy_variables(setdiff(unlist(lapply(computed, all.names)), inputs), environment)
}

encloses <- function(outer, inner) {
  is_local <- !identical(inner, topenv(inner)) && !identical(inner, emptyenv())
  is_local && (identical(outer, inner) || encloses(outer, parent.env(inner)))
}

# A function that was defined beside those variables would bring them all, so it too gets only the
# ones that it names.
copy_variables <- function(names, from, copy = new.env(parent = topenv(from))) {
  for (name in as.character(names)) {
    # A name in a function's body may also be that of an argument which its caller was not given.
    value <- tryCatch(get0(name, from), error = function(error) get0(name, topenv(from)))
    if (name %in% names(copy) || identical(value, get0(name, topenv(from)))) next
    copy[[name]] <- value
    home <- if (is.function(value)) environment(value)
    if (is.null(home) || !encloses(home, from)) next
    code <- as.call(c(quote(list), formals(value), body(value)))
    used <- setdiff(all.names(code), c("", names(formals(value))))
    environment(copy[[name]]) <- if (identical(home, from)) {
      copy_variables(used, from, copy)
    } else {
      copy_variables(used, home)
    }
  }
  copy
}

# A term may use a factor's codes or order, so those must be the training factor's.
with_levels_of <- function(trained, values) {
  if (identical(levels(values), levels(trained)) && is.ordered(values) == is.ordered(trained)) {
    return(values)
  }
  text <- as.character(values)
  factor(text, union(levels(trained), text), ordered = is.ordered(trained))
}

evaluate_terms <- function(predictors, data) {
  if (!is.data.frame(data)) {
    if (length(predictors$computed) == 0) {
      return(data)
    }
    data <- as.data.frame(as.matrix(data))
  }
  needed <- c(setdiff(predictors$names, names(predictors$computed)), predictors$inputs)
  absent <- setdiff(needed, names(data))
  if (length(absent) > 0) refuse("the data has no column named ", sQuote(absent[1], FALSE))
  columns <- .subset(data, names(data) %in% predictors$names)
  inputs <- lapply(.subset(data, predictors$inputs), declared_values)
  for (name in names(predictors$factors)) {
    inputs[[name]] <- with_levels_of(predictors$factors[[name]], inputs[[name]])
  }
  columns[names(predictors$computed)] <- lapply(
    predictors$computed,
    eval,
    inputs,
    predictors$environment
  )
  list2DF(columns[order(match(names(columns), predictors$names))], nrow(data))
}
