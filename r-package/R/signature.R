# Rborist's description of a table's columns.

new_signature <- function(columns, names, categorical, level, factor = list(), rowNames = NULL) {
  form <- replace(rep("numeric", columns), categorical, "factor")
  if (length(names) > 0) {
    names(form) <- names
    names(level) <- names[categorical]
  }
  fields <- list(
    predForm = form, level = level, factor = factor, colNames = as.character(names),
    rowNames = as.character(rowNames)
  )
  structure(fields, class = "Signature")
}

# Each level that occurs, once.
realised_levels <- function(column) sort(unique(unname(droplevels(column))))

data_signature <- function(x) {
  if (inherits(x, "wealdDeframe")) {
    return(x$signature)
  }
  columns <- if (is.character(x)) as.data.frame(x) else if (is.data.frame(x)) x else list()
  categorical <- which(vapply(columns, is_label, NA))
  factors <- lapply(.subset(columns, categorical), as.factor)
  has_names <- !is.data.frame(x) || .row_names_info(x) > 0
  new_signature(
    ncol(x), column_names(x), categorical, lapply(factors, levels),
    lapply(factors, realised_levels), if (has_names) rownames(x)
  )
}

# Without the rows' names, or the levels of text that the forest reads as numbers or dates.
fitted_signature <- function(x, forest) {
  given <- data_signature(x)
  labelled <- which(given$predForm == "factor")
  kept <- labelled %in% core(.Call(C_schema, forest))$categorical
  new_signature(
    length(given$predForm), given$colNames, labelled[kept], given$level[kept], given$factor[kept]
  )
}

model_signature <- function(forest) {
  schema <- core(.Call(C_schema, forest))
  new_signature(schema$columns, schema$names, schema$categorical, schema$levels)
}

by_predictor <- function(values, signature) {
  if (length(signature$colNames) > 0) names(values) <- signature$colNames
  values
}
