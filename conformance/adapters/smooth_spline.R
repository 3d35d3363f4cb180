# stats::smooth.spline: the cubic smoothing spline of one variable.

source("smoothing_spline.R")

description <- list(
  name = "smooth.spline",
  version = as.character(getRversion()),
  capabilities = list(
    bases = I("natural"), families = list(gaussian = I("identity")), knots = "data",
    max_terms = 1L, offset = FALSE, intercept = c(TRUE, FALSE), zero_lambda = FALSE,
    min_rows = 4L, min_distinct = 4L, select = I("gcv")
  ),
  conventions = I("count_zero_weights")
)

fit <- function(problem, options) {
  term <- problem$terms[[1]]
  load_data(problem)
  run("spline <- smooth.spline(%s%s)", spline_arguments(term, problem, "x1"),
      if (length(options$select)) "" else
        paste(", lambda =", literal(term$lambda / lambda_unit(term, problem))))
  if (length(options$select)) {
    term$lambda <- peek("spline$lambda") * lambda_unit(term, problem)
    case$reply$terms <- list(term)
  }
  # Its GCV divides the weighted sum of squares by the total weight, where ours divides by n.
  report(fitted = "predict(spline, d$x1)$y", edf = "spline$df",
         gcv = paste0("spline$cv.crit", if (length(problem$weights)) " * mean(d$w)"))
  if (length(problem$predict)) report(predicted = "predict(spline, new$x1)$y")
}
