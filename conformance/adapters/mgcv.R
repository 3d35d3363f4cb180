# mgcv. Each of its solver paths is a subject of its own: gcv, reml, bam and bam-discrete.

suppressPackageStartupMessages(library(mgcv))

path <- list(
  gcv = list(name = "mgcv", call = "gam", options = "method = \"GCV.Cp\"",
             select = c("gcv_per_term", "ubre")),
  reml = list(name = "mgcv-reml", call = "gam", options = "method = \"REML\"", select = "reml"),
  bam = list(name = "mgcv-bam", call = "bam", options = "method = \"fREML\"", select = "reml"),
  `bam-discrete` = list(name = "mgcv-bam-discrete", call = "bam", options = "discrete = TRUE",
                        select = "reml")
)[[mode]]

description <- list(
  name = path$name,
  version = packageDescription("mgcv")$Version,
  capabilities = list(
    bases = c("natural", "bspline", "cyclic", "linear", "factor", "random", "matrix"),
    penalties = list(derivative = c(2L, 1L), difference = c(2L, 1L, 3L), matrix = NULL),
    degrees = c(3L, 2L),
    families = list(gaussian = I("identity"), binomial = c("logit", "probit"),
                    poisson = I("log"), gamma = c("inverse", "log")),
    intercept = I(TRUE), wide = FALSE, min_rows = 3L, min_distinct = 3L, min_size = 3L,
    select = I(path$select)
  ),
  conventions = c("count_zero_weights", "local_optimum")
)

# For each basis, the arguments of s() after the variable.
smooth_arguments <- list(
  natural = function(term, x) {
    k <- length(term$knots)
    require_that(k >= 3 && k <= length(unique(x)), "under 3 knots, or more than distinct x")
    sprintf("bs = \"cr\", k = %d", k)
  },
  cyclic = function(term, x) {
    require_that(length(term$knots) >= 4, "a cyclic basis of two functions")
    sprintf("bs = \"cc\", k = %d", length(term$knots))
  },
  random = function(term, x) "bs = \"re\"",
  bspline = function(term, x) {
    size <- length(term$knots) - term$degree - 1
    order <- c(term$penalty$derivative, term$penalty$difference)
    domain <- term$knots[c(term$degree + 1, size + 1)]
    # Centring is a constraint in mgcv, which is harmless only if constants are not penalised.
    require_that(isTRUE(order > 0) && term$degree >= 2, "this penalty or degree")
    require_that(min(x) >= domain[1] && max(x) <= domain[2], "data outside the knots")
    if (is.null(term$penalty$derivative)) {
      sprintf("bs = \"ps\", k = %d, m = c(%d, %d)", size, term$degree - 1, order)
    } else {
      sprintf("bs = \"bs\", k = %d, m = c(%d, %d)", size, term$degree, order)
    }
  }
)

is_smooth <- function(term) term$basis %in% names(smooth_arguments)

listed <- function(argument, entries) {
  if (length(entries)) sprintf("%s = list(%s)", argument, toString(entries))
}

# The arguments that state the terms: the formula, the knots and any parametric penalties.
model_arguments <- function(problem, selecting) {
  parts <- knots <- penalties <- NULL
  for (j in seq_along(problem$terms)) {
    term <- problem$terms[[j]]
    name <- part <- paste0("x", j)
    sp <- if (selecting || is.null(term$lambda)) "" else paste(", sp =", literal(term$lambda))
    if (is_smooth(term)) {
      shape <- smooth_arguments[[term$basis]](term, problem$data[[term$x]])
      part <- sprintf("s(%s, %s%s)", name, shape, sp)
      if (length(term$knots)) knots <- c(knots, paste(name, "=", literal(term$knots)))
    } else if (length(term$penalty)) {
      omega <- term$penalty$matrix
      require_that(is.matrix(omega) && !selecting, "this penalty on given columns")
      penalties <- c(penalties, sprintf("%s = list(matrix(%s, %d)%s)", name, literal(omega),
                                        nrow(omega), sp))
    }
    parts <- c(parts, part)
  }
  if (length(problem$offset)) parts <- c(parts, "offset(o)")
  formula <- paste("y ~", paste(parts, collapse = " + "))
  c(formula, listed("knots", knots), listed("paraPen", penalties))
}

# The terms at the chosen smoothing parameters, with mgcv's scaling of each penalty undone.
chosen_terms <- function(terms) {
  lambdas <- peek("model$sp / sapply(model$smooth, function(smooth) smooth$S.scale)")
  smooths <- which(vapply(terms, is_smooth, NA))
  for (i in seq_along(smooths)) terms[[smooths[i]]]$lambda <- unname(lambdas[i])
  lapply(terms, function(term) {
    if (length(term$columns)) term$columns <- I(term$columns) # a list, even of one name
    term
  })
}

# concurvity() has one entry for each smooth, and one for all the parametric terms together.
report_concurvity <- function(terms) {
  bases <- vapply(terms, function(term) term$basis, "")
  curves <- bases %in% c("natural", "cyclic", "bspline")
  if (length(terms) > 1 && sum(!curves) <= 1 && all(curves | bases == "linear")) {
    entries <- ifelse(curves, sprintf("\"s(x%d)\"", seq_along(terms)), "\"para\"")
    report(concurvity = sprintf("concurvity(model)[\"worst\", c(%s)]", toString(entries)))
  }
}

# Whether its REML score has our constant, which depends on the basis. A factor's contrasts change
# it, and so does a penalty that is counted at lambda = 0. Discrete bam centres over the distinct x,
# and leaves out constants of the weights and of other families. Plain bam has another basis.
has_our_reml <- function(problem) {
  every <- function(test) all(vapply(problem$terms, test, NA))
  if (!every(function(term) term$basis != "factor" && !identical(term$lambda, 0))) return(FALSE)
  if (mode != "bam-discrete") return(mode == "reml")
  problem$family == "gaussian" && is.null(problem$weights) &&
    every(function(term) length(term$knots) && !anyDuplicated(problem$data[[term$x]]))
}

fit <- function(problem, options) {
  selecting <- !is.null(options$select)
  gaussian <- problem$family == "gaussian"
  known_scale <- problem$family %in% c("binomial", "poisson")
  if (selecting) {
    require_that(any(vapply(problem$terms, is_smooth, NA)), "a model with no smooth")
    require_that(mode != "gcv" || (options$select == "ubre") == known_scale, "this criterion")
    require_that(gaussian || path$call == "gam", "REML itself: bam minimises a working model's")
  }
  distinct <- vapply(problem$data, function(column) length(unique(column)), 0)
  require_that(mode != "bam-discrete" || max(distinct) <= 1000, "over 1000 values, which it bins")
  run("library(mgcv)")
  load_data(problem)
  family <- sub("gamma", "Gamma", problem$family)
  control <- c(if (!selecting) "scalePenalty = FALSE", if (!gaussian) "epsilon = 1e-13",
               if (family == "Gamma") "scale.est = \"pearson\"")
  run("model <- %s(\n  %s\n)", path$call, paste(collapse = ",\n  ", c(
    model_arguments(problem, selecting),
    toString(c("data = d", if (length(problem$weights)) "weights = w", path$options,
               if (!gaussian) sprintf("family = %s(\"%s\")", family, problem$link))),
    if (length(control)) sprintf("control = gam.control(%s)", toString(control))
  )))
  if (isFALSE(peek("model$converged"))) not_converged()
  if (selecting) case$reply$terms <- chosen_terms(problem$terms)
  report(fitted = "fitted(model)", rss = "deviance(model)", edf = "sum(model$edf)")
  if (length(problem$predict)) report(predicted = "predict(model, new, type = \"response\")")
  # Discrete bam takes REML's estimate of an unknown scale, and bam has no Pearson option for Gamma.
  if (known_scale || path$call == "gam" || (mode == "bam" && gaussian)) {
    report(scale = "model$sig2", standard_errors = "predict(model, d, se.fit = TRUE)$se.fit")
  }
  if (family != "Gamma") report(log_likelihood = "logLik(model)", aic = "model$aic")
  if (path$call == "gam") report_concurvity(problem$terms)
  if (has_our_reml(problem)) report(reml = "model$gcv.ubre")
  if (mode == "gcv") report(setNames("model$gcv.ubre", if (known_scale) "ubre" else "gcv"))
}
