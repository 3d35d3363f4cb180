# fields: the cubic smoothing spline sreg(), and the full thin plate spline Tps().

source("../script.R")
suppressPackageStartupMessages(library(fields))

description <- list(
  name = if (mode == "sreg") "fields" else "fields-tps",
  library = "fields",
  version = packageDescription("fields")$Version,
  capabilities = list(
    bases = I(c("natural", if (mode == "tps") "thin_plate")), constraints = I("none"),
    families = list(gaussian = I("identity")), knots = "data",
    max_terms = 1L, offset = FALSE, intercept = c(TRUE, FALSE), zero_lambda = FALSE,
    zero_weights = FALSE, min_rows = 4L, min_distinct = 4L, max_rows = 400L
  )
)

fit <- scripted(function(problem, options) {
  term <- problem$terms[[1]]
  require_that(is.null(term[["k"]]) && has_knots_on_rows(term, problem), "knots off the rows")
  rounded <- signif(do.call(cbind, problem$data[term$x]), 8)
  if (nrow(unique(rounded)) < NROW(term$knots)) {
    case$reply$outside_contract <- "?sreg takes x that agree to `digits` = 8 digits for replicates"
  }
  run("library(fields)")
  load_data(problem)
  rows <- function(table) {
    sprintf("cbind(%s)", toString(paste0(table, "$", unlist(variable_names(term, 1)))))
  }
  weights <- if (length(problem$weights)) ", weights = d$w" else ""
  if (mode == "sreg") {
    # It divides the sum of squares by the number of distinct x.
    run("model <- sreg(d$x1, d$y%s, lambda = %s)", weights,
        literal(term$lambda / length(term$knots)))
    report(edf = "model$trace")
  } else {
    run("model <- Tps(%s, d$y%s, m = %d, lambda = %s, scale.type = \"unscaled\")", rows("d"),
        weights, c(term[["m"]], (length(term$x) + 3) %/% 2)[1], literal(term$lambda))
    report(edf = "model$eff.df")
  }
  report(fitted = "model$fitted.values")
  another_way("predict", sprintf("predict(model, %s)", rows("d")))
  if (length(problem$predict)) report(predicted = sprintf("predict(model, %s)", rows("new")))
})
