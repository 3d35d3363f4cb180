# gamlss with one P-spline, pb(), for the mean.

source("../script.R")
suppressPackageStartupMessages(library(gamlss))

description <- list(
  name = "gamlss",
  version = packageDescription("gamlss")$Version,
  capabilities = list(
    bases = I("bspline"), penalties = list(difference = c(2L, 3L)), degrees = c(3L, 2L),
    families = list(gaussian = I("identity"), poisson = I("log")), knots = "own", max_terms = 1L,
    constraints = I("none"),
    intercept = I(TRUE), zero_lambda = FALSE, extrapolate = FALSE, min_rows = 4L, min_distinct = 4L
  )
)

fit <- scripted(function(problem, options) {
  term <- problem$terms[[1]]
  x <- problem$data[[term$x]]
  require_that(isTRUE(term$penalty$difference >= 2), "a penalty that acts on a straight line")
  y <- problem$data[[problem$response]]
  require_that(problem$family == "gaussian" || all(y == round(y)), "counts that are not whole")
  run("library(gamlss)")
  load_data(problem)
  smooth <- sprintf("pb(x1, lambda = %s, inter = %d, degree = %d, order = %d)", literal(term$lambda),
                    max(2, length(term$knots) - 2 * term$degree - 1), term$degree,
                    term$penalty$difference)
  # Its penalty is weighed against the deviance over sigma squared, so sigma is held at 1.
  family <- if (problem$family == "poisson") "PO" else "NO, sigma.start = 1, sigma.fix = TRUE"
  run("model <- gamlss(y ~ %s%s, family = %s, data = d%s,\n  %s)", smooth,
      if (length(problem$offset)) " + offset(o)" else "", family,
      if (length(problem$weights)) ", weights = w" else "",
      "c.crit = 1e-10, cc = 1e-10, bf.tol = 1e-10, n.cyc = 5, cyc = 20, bf.cyc = 5, trace = FALSE")
  if (isFALSE(peek("model$converged"))) not_converged()
  # It chooses the number of intervals, and spreads them over the range of x plus 1% at each end.
  intervals <- length(peek("getSmo(model)$coef")) - term$degree
  ends <- range(x) + c(-0.01, 0.01) * diff(range(x))
  term$knots <- ends[1] + diff(ends) / intervals * seq(-term$degree, intervals + term$degree)
  require_that(isTRUE(all(diff(term$knots) > 0)) && intervals > 0, "knots that cannot be read back")
  term$constraint <- "none"
  case$reply$terms <- list(term)
  report(fitted = "fitted(model)", edf = "model$mu.df")
  if (length(problem$predict)) {
    report(predicted = "predict(model, newdata = new, data = d, type = \"response\")")
  }
})
