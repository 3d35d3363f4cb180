# gamlss with one P-spline, pb(), for the mean.

source("../script.R")
suppressPackageStartupMessages(library(gamlss))

description <- list(
  name = "gamlss",
  version = packageDescription("gamlss")$Version,
  capabilities = list(
    bases = I("bspline"), penalties = list(difference = c(2L, 3L)), degrees = c(3L, 2L),
    families = list(gaussian = I("identity"), poisson = I("log")), knots = "own", max_terms = 1L,
    constraints = I("none"), tightens = TRUE,
    intercept = I(TRUE), zero_lambda = FALSE, extrapolate = FALSE, min_rows = 4L, min_distinct = 4L
  )
)

is_pivoted <- function(design) {
  nrow(design) >= ncol(design) && is.unsorted(qr(design, tol = .Machine$double.eps^0.8)$pivot)
}

# The value of an expression, while pb() gets its triangular factor in the columns' own order.
unpivoted <- function(expression) {
  in_order <- function(qr) base::qr.R(qr)[, order(qr$pivot)]
  patched("gamlss", "gamlss.pb", list(qr.R = in_order), expression)
}

fit <- scripted(function(problem, options) {
  term <- problem$terms[[1]]
  x <- problem$data[[term$x]]
  require_that(isTRUE(term$penalty$difference >= 2), "a penalty that acts on a straight line")
  y <- problem$data[[problem$response]]
  require_that(problem$family == "gaussian" || all(y == round(y)), "counts that are not whole")
  # With sigma held at 1, a deviance near 2^53 would end its iteration before the first step.
  require_that(problem$family != "gaussian" || sd(y) < 1e6, "a y too spread out for a sigma of 1")
  run("library(gamlss)")
  load_data(problem)
  smooth <- paste0("pb(x1, lambda = ", literal(term$lambda),
                   if (term$degree != 3) paste(", degree =", term$degree),
                   if (term$penalty$difference != 2) paste(", order =", term$penalty$difference), ")")
  # Its penalty is weighed against the deviance over sigma squared, so sigma is held at 1.
  family <- if (problem$family == "poisson") "PO" else "NO, sigma.start = 1, sigma.fix = TRUE"
  # A Gaussian fit is done after one cycle, so it needs no finer stopping rule than the default.
  finer <- case$tighten || problem$family == "poisson"
  call <- sprintf("gamlss(y ~ %s%s, family = %s, data = d%s, trace = FALSE%s)", smooth,
                  if (length(problem$offset)) " + offset(o)" else "", family,
                  if (length(problem$weights)) ", weights = w" else "",
                  if (finer) ",\n  c.crit = 1e-10, cc = 1e-10" else "")
  if (peek(sprintf("with(d, is_pivoted(%sattr(%s, \"X\")))",
                   if (length(problem$weights)) "sqrt(w) * " else "", smooth))) {
    without("pivot_ignored",
            "pb() ignores the pivoting of its QR factorisation, where x leaves its basis dependent",
            fitted = sprintf("unpivoted(fitted(%s))", call))
  }
  withCallingHandlers(
    run("model <- %s", call),
    warning = function(w) if (grepl("converge", conditionMessage(w))) not_converged()
  )
  # Its intervals are spread over the range of x plus 1% at each end.
  intervals <- min(if (length(x) < 99) 10 else 20, length(unique(x)))
  ends <- range(x) + c(-0.01, 0.01) * diff(range(x))
  term$knots <- ends[1] + diff(ends) / intervals * seq(-term$degree, intervals + term$degree)
  require_that(all(diff(term$knots) > 0), "knots that doubles cannot tell apart")
  term$constraint <- "none"
  case$reply$terms <- list(term)
  report(fitted = "fitted(model)", edf = "model$mu.df")
  if (length(problem$predict)) {
    report(predicted = "predict(model, newdata = new, data = d, type = \"response\")")
  }
})
