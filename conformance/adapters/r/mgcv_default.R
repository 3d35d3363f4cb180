# mgcv as most people call it: gam(y ~ s(x), method = "REML"). The reply brings its own matrices.

source("../script.R")
suppressPackageStartupMessages(library(mgcv))

description <- list(
  name = "mgcv-default",
  library = "mgcv",
  version = packageDescription("mgcv")$Version,
  capabilities = list(
    matrices = TRUE, bases = c("natural", "linear", "factor"), select = I("reml"),
    families = list(gaussian = I("identity"), binomial = I("logit"), poisson = I("log")),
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
  settings <- c(
    "data = d", if (length(problem$weights)) "weights = w", "method = \"REML\"",
    if (problem$family != "gaussian") paste0("family = ", problem$family, ", control = list(epsilon = 1e-13)")
  )
  run("model <- gam(y ~ %s, %s)", paste(parts, collapse = " + "), toString(settings))
  if (isFALSE(peek("model$converged"))) not_converged()
  case$reply$model <- peek("model")
  report(fitted = "fitted(model)", edf = "sum(model$edf)", scale = "model$sig2",
         standard_errors = "predict(model, d, se.fit = TRUE)$se.fit")
  if (length(problem$predict)) {
    report(predicted = "predict(model, new, type = \"response\")")
    case$reply$predicted_design <- unname(peek("predict(model, new, type = \"lpmatrix\")")[, , drop = FALSE])
  }
})
