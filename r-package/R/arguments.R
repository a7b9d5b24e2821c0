# Each of these checks the type of an argument and marks it for the core, which checks its range.

refuse_unknown <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  given <- c(...names(), "")[1]
  refuse("unknown argument ", if (nzchar(given)) sQuote(given, FALSE) else "without a name")
}

number <- function(value, name = deparse(substitute(value))) {
  if (!(is.numeric(value) || is.logical(value)) || length(value) != 1 || is.na(value)) {
    refuse(name, " must be one number; got ", deparse(value, nlines = 1))
  }
  as_numbers(value)
}

count <- function(value, name = deparse(substitute(value)), least = 0) {
  given <- number(value, name)
  if (!is.finite(given) || given < least || given != round(given)) {
    refuse(name, " must be a whole number of at least ", least, "; got ", given)
  }
  given
}

whole <- function(value, name = deparse(substitute(value)), least = 0) {
  structure(count(value, name, least), class = "whole")
}

# As in Rborist, a size such as sqrt(p) or 0.632 * n loses its fraction, though not down to 0.
size <- function(value, name = deparse(substitute(value))) {
  given <- number(value, name)
  count(if (given >= 1) floor(given) else given, name)
}

# The argument of that name in `given`, checked by `how`, unless it is NULL.
optional <- function(given, how, name) if (!is.null(given[[name]])) how(given[[name]], name)

# Rborist writes "no limit" and "automatic" as 0.
unless_zero <- function(value) if (isTRUE(value != 0)) value

numbers <- function(values, name = deparse(substitute(values))) {
  if (length(values) == 0) {
    return(NULL)
  }
  if (!is.numeric(values) && !is.logical(values)) refuse(name, " must be numbers")
  list(as_numbers(values))
}

# What a column or a class gets if a named argument leaves it out.
unnamed_values <- c(regMono = 0, splitQuant = 0.5, classWeight = 1)

# Values that have names go by them.
numbers_by_name <- function(values, wanted, name) {
  found <- numbers(values, name)
  given <- names(values)
  if (length(given) == 0 || length(wanted) == 0) {
    return(found)
  }
  gaps <- if (!name %in% names(unnamed_values)) setdiff(wanted, given)
  stray <- c(setdiff(given, wanted), given[duplicated(given)], gaps)
  if (length(stray) > 0) refuse("the names of ", name, " do not match, at '", stray[1], "'")
  list(unname(c(found[[1]], unnamed_values[name]))[match(wanted, given, length(given) + 1)])
}

flag <- function(value, name = deparse(substitute(value))) {
  if (!(is.logical(value) || is.numeric(value)) || length(value) != 1 || !value %in% 0:1) {
    refuse(name, " must be TRUE or FALSE; got ", deparse(value, nlines = 1))
  }
  as.logical(value)
}

word <- function(value, name = deparse(substitute(value)), choices = value) {
  if (!is.character(value) || length(value) != 1 || is.na(value) || !value %in% choices) {
    wanted <- if (missing(choices)) "one string" else paste0('"', choices, '"', collapse = " or ")
    refuse(name, " must be ", wanted, "; got ", deparse(value, nlines = 1))
  }
  value
}

thread_count <- function(nThread) as.integer(min(count(nThread), 4096))

# One seed is drawn from R's generator, so set.seed() governs.
choose_seed <- function(seed) {
  whole(if (is.null(seed)) sum(floor(stats::runif(2) * 2^26) * c(2^26, 1)) else seed, "seed")
}
