# scam: P-splines with shape constraints, beside mgcv's unconstrained smooths.

source("../script.R")
source("mgcv_terms.R")
suppressPackageStartupMessages(library(scam))

description <- list(
  name = "scam",
  version = packageDescription("scam")$Version,
  capabilities = list(
    bases = c("bspline", "natural", "cyclic", "linear", "factor"),
    penalties = list(difference = I(2L)), degrees = c(3L, 2L), knots = "uniform",
    families = list(gaussian = I("identity"), binomial = I("logit"), poisson = I("log")),
    constraints = I("sum_to_zero"), features = I("shape"),
    intercept = I(TRUE), wide = FALSE, zero_lambda = FALSE, min_rows = 5L, min_distinct = 4L,
    min_size = 4L, tightens = TRUE
  )
)

shaped_bases <- c(increasing = "mpi", decreasing = "mpd", convex = "cx", concave = "cv")

# Its penalty is on the logarithms of the differences, so only the shape of such a fit is graded.
shaped_source <- function(term, j, problem) {
  if (is.null(term$shape)) return(smooth_source(term, j, problem))
  require_that(term$basis == "bspline" && length(term$shape) == 1, "this shape")
  sprintf("s(x%d, bs = \"%s\", k = %d, m = %d)", j, shaped_bases[[term$shape]],
          basis_arguments(term, problem)$k, term$degree - 1)
}

fit <- scripted(function(problem, options) {
  lambdas <- lambda_table(problem)$lambda
  require_that(length(lambdas) > 0, "a model with no smooth")
  run("library(scam)")
  load_data(problem)
  terms <- term_arguments(problem, smooth = shaped_source)
  shaped <- any(vapply(problem$terms, function(term) length(term$shape) > 0, NA))
  # It sets its smooths up with mgcv's code, and so divides each penalty as gam() does.
  setup <- sprintf("mgcv::gam(%s, data = d, fit = FALSE)$smooth", toString(terms))
  factors <- if (shaped) 1 else
    penalty_factors(tryCatch(peek(setup), error = function(e) unsupported("what mgcv cannot set up")))
  # Least squares needs no finer rule than the default, and one can make its step control fail.
  tolerance <- if (case$tighten) "1e-15" else if (problem$family != "gaussian") "1e-13"
  run("model <- scam(\n  %s\n)", paste(collapse = ",\n  ", c(terms, toString(c(
    "data = d", if (length(problem$weights)) "weights = w", paste("sp =", literal(lambdas * factors)),
    paste("family =", problem$family),
    sprintf("control = list(devtol.fit = %s, steptol.fit = %s)", tolerance, tolerance)
  )))))
  if (isFALSE(peek("model$conv"))) not_converged()
  report(fitted = "fitted(model)")
  if (length(problem$predict)) report(predicted = "predict(model, new, type = \"response\")")
  if (!shaped) report(rss = "deviance(model)", edf = "sum(model$edf)")
})
