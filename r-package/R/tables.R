# R's data as the tables that the core views in place. The caller's objects are never changed.

new_table <- function(rows, parts = list(), names = NULL, sparse = NULL) {
  list(rows = rows, parts = parts, names = if (!is.null(names)) enc2utf8(names), sparse = sparse)
}

# Dates and durations are in seconds. core/frame/table.h describes the kinds.
new_part <- function(values, columns = 1, labels = NULL, kind = "plain") {
  list(values = values, columns = columns, labels = labels, kind = kind)
}

# bit64 keeps each integer in the bits of a double, and its methods may not be loaded.
from_integer64 <- function(values) {
  bytes <- writeBin(as.vector(unclass(values)), raw(), endian = "little")
  words <- readBin(bytes, "integer", 4 * length(values), 2, signed = FALSE, endian = "little")
  dim(words) <- c(4, length(values))
  high <- (words[4, ] - 65536 * (words[4, ] >= 32768)) * 65536 + words[3, ]
  low <- words[2, ] * 65536 + words[1, ]
  replace(high * 2^32 + low, high == -2^31 & low == 0, NA)
}

# The values that a class stands for: NA wherever its is.na() says so, and numbers for integer64.
declared_values <- function(values) {
  if (!is.object(values) || !is.atomic(values)) {
    return(values)
  }
  if (inherits(values, "integer64")) {
    return(`dim<-`(from_integer64(values), dim(values)))
  }
  plain <- unclass(values)
  codes <- which(is.na(values) & !is.na(plain))
  if (length(codes) == 0) values else `oldClass<-`(replace(plain, codes, NA), oldClass(values))
}

as_numbers <- function(values) as.double(declared_values(values))

# An integer NA is no NaN, so only integers without one are passed as they are.
numeric_part <- function(values, columns = 1) {
  is_plain <- !is.object(values) && (is.double(values) || (is.integer(values) && !anyNA(values)))
  new_part(if (is_plain) values else as_numbers(values), columns)
}

# A level that is NA itself counts as missing.
labelled_part <- function(codes, labels, kind) {
  positions <- cumsum(!is.na(labels)) - 1L
  positions[is.na(labels)] <- NA
  new_part(positions[codes], labels = enc2utf8(labels[!is.na(labels)]), kind = kind)
}

is_time <- function(values) inherits(values, c("Date", "POSIXt", "difftime"))

time_part <- function(values) {
  if (!inherits(values, "difftime")) {
    return(new_part(as.double(values) * if (inherits(values, "Date")) 86400 else 1, kind = "date"))
  }
  seconds <- as.double(values, units = "secs")
  # Minutes and longer units were rounded when R divided by them.
  new_part(if (units(values) == "secs") seconds else round(seconds * 1e6) / 1e6, kind = "duration")
}

column_part <- function(values, name) {
  if (is.null(attributes(values)) && is.numeric(values)) {
    return(numeric_part(values))
  }
  is_known <- is.numeric(values) || is.logical(values) || is_label(values) || is_time(values)
  if (NCOL(values) != 1 || !is_known) {
    refuse(name, " is of class ", class(values)[1], ", and not one column of numbers or labels")
  }
  if (is.factor(values)) {
    kind <- if (is.ordered(values)) "ordered" else "plain"
    labelled_part(as.integer(declared_values(values)), levels(values), kind)
  } else if (is.character(values)) {
    text <- as.vector(unclass(declared_values(values)))
    labels <- unique(text)
    labelled_part(match(text, labels), labels, "text")
  } else if (is_time(values)) {
    time_part(values)
  } else {
    numeric_part(values)
  }
}

is_label <- function(values) is.factor(values) || is.character(values)

is_sparse <- function(x) isS4(x) && methods::is(x, "sparseMatrix")

# A matrix whose names do not tell its columns apart is matched by position.
column_names <- function(x) {
  given <- if (is.data.frame(x)) names(x) else colnames(x)
  is_usable <- all(nzchar(given)) && !anyNA(given) && (is.data.frame(x) || !anyDuplicated(given))
  if (length(given) > 0 && is_usable) enc2utf8(given)
}

# Presorted predictors give way to the table that they were made from.
as_predictors <- function(x, name) {
  if (inherits(x, "wealdDeframe")) x <- x$rleFrame$x
  if (!is.data.frame(x) && !is.matrix(x) && !is_sparse(x)) {
    refuse(name, " must be a data frame, a matrix or a sparse matrix; got ", class(x)[1])
  }
  x
}

# `columns` picks columns by position.
predictor_table <- function(x, columns = seq_len(ncol(x))) {
  names <- column_names(x)[columns]
  if (!is.data.frame(x) && !identical(columns, seq_len(ncol(x)))) x <- x[, columns, drop = FALSE]
  if (is_sparse(x)) {
    general <- Reduce(methods::as, c("CsparseMatrix", "generalMatrix", "dMatrix"), x)
    return(new_table(nrow(x), names = names, sparse = general))
  }
  if (is.matrix(x) && (is.numeric(x) || is.logical(x))) {
    return(new_table(nrow(x), list(numeric_part(x, ncol(x))), names))
  }
  values <- if (is.matrix(x)) lapply(seq_len(ncol(x)), function(j) x[, j]) else .subset(x, columns)
  titles <- paste("column", if (is.null(names)) columns else sQuote(names, FALSE))
  new_table(nrow(x), unname(Map(column_part, values, titles[seq_along(values)])), names)
}

# The model's columns of `newdata`, in the model's order.
model_table <- function(object, newdata) {
  forest <- forest_of(object)
  newdata <- as_predictors(newdata, "newdata")
  if (!is.null(object$predictors)) newdata <- evaluate_terms(object$predictors, newdata)
  columns <- core(.Call(C_locate, forest, column_names(newdata), ncol(newdata)))
  table <- predictor_table(newdata, as.integer(columns) + 1L)
  warn_of(forest, table)
  table
}

warn_of <- function(forest, table) {
  for (text in core(.Call(C_input_warnings, forest, table))) {
    warning(sub("^X ", "the data ", text), call. = FALSE)
  }
}

refuse_survival <- function(y, name) {
  if (inherits(y, c("Surv", "Surv2", "Hist"))) {
    refuse(name, " is a survival response, and this model knows nothing of censoring")
  }
}

# Text and logical responses are classes.
as_response <- function(y, name = "y") {
  if (is.null(y)) refuse(name, " must be given; a file does not keep it, nor does Streamline")
  if (is.data.frame(y) && ncol(y) == 1) y <- y[[1]]
  refuse_survival(y, name)
  if (NCOL(y) != 1 || !(is.numeric(y) || is.logical(y) || is_label(y))) {
    refuse(name, " must be a numeric vector or a factor; got ", class(y)[1])
  }
  y <- declared_values(y)
  if (is.numeric(y)) {
    as.double(y)
  } else if (is.factor(y)) {
    factor(y, levels(y), exclude = NA)
  } else {
    factor(y, sort(unique(as.vector(y)), method = "radix"))
  }
}

vector_table <- function(values, name) {
  if (is_time(values)) refuse(name, " holds dates or times; convert it with as.numeric()")
  if (length(values) > 0 || name == "y") new_table(length(values), list(column_part(values, name)))
}
