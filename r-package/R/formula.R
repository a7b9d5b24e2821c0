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

# The predictors' names, and the expressions of those that are not plain columns of `data`.
formula_predictors <- function(formula, data) {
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
  dropped <- names(terms)[signed$dropped[used]]
  listed <- as.list(setdiff(names(terms), dropped))
  listed[listed == "."] <- list(setdiff(names(data), all.vars(formula[[2]])))
  strays <- setdiff(dropped, c(names(data), unlist(listed)))
  if (length(strays) > 0) refuse("the formula drops ", strays[1], ", which is not a column of data")
  chosen <- setdiff(unlist(listed), dropped)
  computed <- terms[intersect(chosen, names(terms)[!vapply(terms, is.name, NA)])]
  environment <- if (length(computed) > 0) environment(formula)
  list(names = chosen, computed = computed, environment = environment)
}

evaluate_terms <- function(predictors, data) {
  if (!is.data.frame(data)) {
    if (length(predictors$computed) == 0) {
      return(data)
    }
    data <- as.data.frame(as.matrix(data))
  }
  absent <- setdiff(predictors$names, c(names(data), names(predictors$computed)))
  if (length(absent) > 0) refuse("the data has no column named ", sQuote(absent[1], FALSE))
  columns <- .subset(data, names(data) %in% predictors$names)
  columns[names(predictors$computed)] <- lapply(
    predictors$computed,
    eval,
    data,
    predictors$environment
  )
  list2DF(columns[order(match(names(columns), predictors$names))], nrow(data))
}
