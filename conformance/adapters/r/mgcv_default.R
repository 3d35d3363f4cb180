# mgcv as most people call it: gam(y ~ s(x)), alone or with method = "REML". The reply brings its
# own matrices.

source("../script.R")
source("mgcv_terms.R")
suppressPackageStartupMessages(library(mgcv))

reml <- mode == "reml"
families <- list(gaussian = I("identity"), binomial = I("logit"), poisson = I("log"))

description <- list(
  name = if (reml) "mgcv-default-reml" else "mgcv-default",
  library = "mgcv",
  version = packageDescription("mgcv")$Version,
  capabilities = list(
    matrices = TRUE, bases = c("natural", "linear", "factor"), tightens = TRUE,
    select = I(if (reml) "reml" else "gcv_per_term"), families = if (reml) families else families[1],
    intercept = I(TRUE), zero_weights = FALSE # it overwrites the response of such a row
  ),
  conventions = I("local_optimum"),
  sources = list(local_optimum = "?gam.selection")
)

fit <- scripted(function(problem, options) {
  smooth <- vapply(problem$terms, function(term) term$basis == "natural", NA)
  require_that(any(smooth), "a model with no smooth")
  run("library(mgcv)")
  load_data(problem)
  parts <- c(sprintf(ifelse(smooth, "s(x%d)", "x%d"), seq_along(smooth)),
             if (length(problem$offset)) "offset(o)")
  control <- tolerances(problem$family == "gaussian")
  settings <- c(
    "data = d", if (length(problem$weights)) "weights = w", if (reml) "method = \"REML\"",
    if (problem$family != "gaussian") paste("family =", problem$family),
    sprintf("control = gam.control(%s)", control)
  )
  run("model <- gam(y ~ %s, %s)", paste(parts, collapse = " + "), toString(settings))
  if (isFALSE(peek("model$converged"))) not_converged()
  if (!reml) try_other_solver()
  case$reply$model <- peek("model")
  report(fitted = "fitted(model)", edf = "sum(model$edf)", scale = "model$sig2",
         standard_errors = "predict(model, d, se.fit = TRUE)$se.fit")
  if (length(problem$predict)) {
    report(predicted = "predict(model, new, type = \"response\")")
    case$reply$predicted_design <- unname(peek("predict(model, new, type = \"lpmatrix\")")[, , drop = FALSE])
  }
})
