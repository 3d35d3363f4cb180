# gam::gam: smoothing splines, fitted by backfitting.

source("../script.R")
suppressPackageStartupMessages(library(gam))
source("smoothing_spline.R")

description <- list(
  name = "gam",
  version = packageDescription("gam")$Version,
  capabilities = list(
    bases = c("natural", "linear", "factor"), families = list(gaussian = I("identity")),
    knots = "data", intercept = I(TRUE), zero_lambda = FALSE, min_rows = 4L, min_distinct = 4L,
    constraints = I("sum_to_zero"), options = c("method", "max_sweeps")
  )
)

# s() takes no lambda, but it shares smooth.spline's spar.
formula_part <- function(j, problem) {
  term <- problem$terms[[j]]
  name <- paste0("x", j)
  if (term$basis != "natural") return(name)
  require_that(length(term$knots) < 50, "50 knots or more, which it thins")
  require_that(term$lambda > 0, "a lambda of 0")
  spar <- spar_of(term$lambda / lambda_unit(term, problem), term, problem, name)
  note_unreliable(spar)
  require_that(is.finite(spar) && spar != 0, "a lambda that no spar gives")
  sprintf("s(%s, spar = %s)", name, literal(spar))
}

fit <- scripted(function(problem, options) {
  bases <- vapply(problem$terms, function(term) term$basis, "")
  require_that("natural" %in% bases, "a model with no smooth")
  run("library(gam)")
  load_data(problem)
  parts <- c(sapply(seq_along(problem$terms), formula_part, problem),
             if (length(problem$offset)) "offset(o)")
  budget <- if (length(options$max_sweeps)) c(1, options$max_sweeps) else c(10, 1000)
  require_that(budget[2] > 0, "a budget of no sweeps")
  # With an offset it also fits a null model, for which one outer iteration is too few.
  require_that(budget[1] > 1 || is.null(problem$offset), "a budget together with an offset")
  run("control <- gam.control(epsilon = 1e-12, bf.epsilon = 1e-14, maxit = %d, bf.maxit = %d)",
      budget[1], budget[2])
  run("model <- gam(y ~ %s, data = d%s, control = control)", paste(parts, collapse = " + "),
      if (length(problem$weights)) ", weights = w" else "")
  report(fitted = "fitted(model)", rss = "deviance(model)")
  if (length(problem$predict)) report(predicted = "predict(model, new, type = \"response\")")
  # It adds up the traces of the separate smoothers, which is the joint trace only for one term.
  if (length(problem$terms) == 1) report(edf = "model$df.null + 1 - model$df.residual")
})
