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
    constraints = I("sum_to_zero"), options = I("method")
  )
)

# s() takes no lambda, but it shares smooth.spline's spar.
formula_part <- function(j, problem, digits) {
  term <- problem$terms[[j]]
  name <- paste0("x", j)
  if (term$basis != "natural") return(name)
  require_that(length(term$knots) < 50, "50 knots or more, which it thins")
  require_that(term$lambda > 0, "a lambda of 0")
  # It rounds x, and a spar gives the lambda that was asked for only on those x.
  x_source <- paste0("d$", name)
  rounded <- signif(problem$data[[term$x]], digits)
  if (length(unique(rounded)) >= 4) {
    problem$data[[term$x]] <- rounded
    term$knots <- sort(unique(rounded))
    x_source <- sprintf("signif(%s, %d)", x_source, digits)
  }
  spar <- spar_of(term$lambda / lambda_unit(term, problem), term, problem, x_source)
  note_unreliable(spar)
  require_that(is.finite(spar) && spar != 0, "a lambda that no spar gives")
  sprintf("s(%s, spar = %s)", name, literal(spar))
}

call_source <- function(problem, digits = 6L) {
  parts <- c(sapply(seq_along(problem$terms), formula_part, problem, digits),
             if (length(problem$offset)) "offset(o)")
  sprintf("gam(y ~ %s, data = d%s, control = control)", paste(parts, collapse = " + "),
          if (length(problem$weights)) ", weights = w" else "")
}

unrounded <- function(expression) {
  patched("gam", c("s.wam", "gam.match", "gam.s"), list(signif = function(x, ...) x),
          expression)
}

fit <- scripted(function(problem, options) {
  bases <- vapply(problem$terms, function(term) term$basis, "")
  require_that("natural" %in% bases, "a model with no smooth")
  run("library(gam)")
  load_data(problem)
  control <- "gam.control(epsilon = 1e-12, bf.epsilon = 1e-14, maxit = 10, bf.maxit = %d)"
  run(paste("control <-", control), 1000L)
  x <- as.double(unlist(lapply(problem$terms, `[[`, "knots")))
  rounds <- any(x != signif(x, 6))
  if (rounds) {
    without("x_six_digits", "a smooth's x is rounded to 6 significant digits",
            fitted = sprintf("fitted(unrounded(%s))", call_source(problem, 22L)))
  }
  run("model <- %s", call_source(problem))
  # It does not say when it runs out of sweeps. If more of them move a curve, ours were too few.
  if (length(problem$terms) > 1) {
    longer <- peek(sprintf(paste0("update(model, control = ", control, ")"), 2000L))
    moved <- max(abs(longer$smooth - peek("model$smooth")))
    if (isTRUE(moved > 1e-9 * diff(range(problem$data[[problem$response]])))) not_converged()
  }
  report(fitted = "fitted(model)", rss = "deviance(model)")
  # A prediction fits each curve again, and rounds x otherwise, so that no one lambda is its own.
  if (length(problem$predict) && !rounds) {
    report(predicted = "predict(model, new, type = \"response\")")
  }
  # It adds up the traces of the separate smoothers, which is the joint trace only for one term.
  if (length(problem$terms) == 1) report(edf = "model$df.null + 1 - model$df.residual")
})
