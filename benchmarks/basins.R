# mgcv's λ for each problem that basins.py wrote, in our units. Usage: Rscript basins.R IN OUT FAMILY METHOD
suppressMessages(library(mgcv))
given <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(given[1])

lambdas <- function(data) {
  k <- data$k[1]
  names <- Filter(function(name) !anyNA(data[[name]]), c("x0", "x1", "x2"))
  formula <- reformulate(sprintf('s(%s, bs = "cr", k = %d)', names, k), "y")
  knots <- sapply(names, function(name) seq(0, 1, length.out = k), simplify = FALSE)
  fit <- suppressWarnings(gam(formula, given[3], data, knots = knots, method = given[4]))
  fit$sp / sapply(fit$smooth, `[[`, "S.scale")
}

# A problem that gam refuses, such as one with more coefficients than rows, gets no λ.
line <- function(data) paste(c(data$seed[1], tryCatch(lambdas(data), error = function(e) NULL)), collapse = " ")
writeLines(sapply(split(rows, rows$seed), line), given[2])
