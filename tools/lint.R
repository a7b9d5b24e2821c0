# Lints all the R code. weald must be installed, so that lintr can see its functions.

linters <- lintr::linters_with_defaults(
  line_length_linter = lintr::line_length_linter(100),
  # The public arguments keep Rborist's spelling.
  object_name_linter = lintr::object_name_linter(c("snake_case", "camelCase", "CamelCase"))
)
# The tests use testthat's functions and their helpers' variables, which lintr cannot see.
test_linters <- linters[names(linters) != "object_usage_linter"]

r_files <- function(folders) list.files(folders, "[.]R$", full.names = TRUE, recursive = TRUE)
lints <- c(
  lapply(r_files(c("r-package/R", "benchmarks", "tools")), lintr::lint, linters),
  lapply(r_files("r-package/tests"), lintr::lint, test_linters)
)
for (found in lints[lengths(lints) > 0]) print(found)
quit(status = as.integer(any(lengths(lints) > 0)))
