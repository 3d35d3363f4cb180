# mgcv. Each of its solver paths is a subject of its own, and so are its default knots and control.

source("../script.R")
source("mgcv_terms.R")
suppressPackageStartupMessages(library(mgcv))

usual_families <- list(gaussian = I("identity"), binomial = c("logit", "probit"),
                       poisson = I("log"), gamma = c("inverse", "log"))
exponential_families <- list(
  gaussian = c("identity", "log"), binomial = c("logit", "probit", "cloglog"),
  poisson = c("log", "sqrt"), gamma = c("inverse", "log"),
  inverse_gaussian = c("inverse_square", "log"), quasipoisson = I("log"),
  quasibinomial = I("logit"), negative_binomial = c("log", "sqrt"), tweedie = I("log")
)
curves <- c("natural", "bspline", "cyclic")
plain_terms <- list(bases = c(curves, "linear", "factor", "random", "matrix", "thin_plate"))
every_term <- list(
  bases = c(plain_terms$bases, "cyclic_bspline", "tensor"), by = TRUE, options = I("gamma"),
  margins = c(curves, "random"), reports = I("predicted_errors"),
  features = c("penalties", "id", "null_space", "trend", "by_reference", "by_random",
               "margin_constraint")
)

paths <- list(
  gcv = list(name = "mgcv", call = "gam", method = "GCV.Cp", can = c(every_term, list(
    families = exponential_families, select = c("gcv_per_term", "ubre")
  ))),
  reml = list(name = "mgcv-reml", call = "gam", method = "REML", can = c(every_term, list(
    families = c(exponential_families, list(beta = c("logit", "probit"))),
    estimates = c("negative_binomial", "tweedie", "beta"), select = c("reml", "ml", "loocv")
  ))),
  knots = list(name = "mgcv-own-knots", call = "gam", method = "GCV.Cp", can = list(
    bases = c("thin_plate", curves, "linear", "factor"), families = usual_families[1],
    knots = "own", select = I("gcv_per_term")
  )),
  bam = list(name = "mgcv-bam", call = "bam", method = "fREML",
             can = c(plain_terms, list(families = usual_families, select = I("reml")))),
  `bam-discrete` = list(name = "mgcv-bam-discrete", call = "bam", method = "fREML",
                        can = c(plain_terms, list(families = usual_families, select = I("reml"))))
)
paths$reml$can$reports <- c("predicted_errors", "component_errors", "term_test_df", "variance_components")
path <- paths[[mode]]

description <- list(
  name = path$name,
  library = "mgcv",
  version = packageDescription("mgcv")$Version,
  capabilities = c(path$can, list(
    penalties = list(derivative = c(2L, 1L), difference = c(2L, 1L, 3L), matrix = NULL),
    degrees = c(3L, 2L), intercept = I(TRUE), wide = FALSE, min_rows = 3L, min_distinct = 3L,
    min_size = 3L, constraints = c("sum_to_zero", "none"), tightens = TRUE
  )),
  conventions = I("local_optimum"),
  sources = list(local_optimum = "?gam.selection")
)

family_source <- function(problem) {
  link <- sprintf("link = \"%s\"", sub("inverse_square", "1/mu^2", problem$link))
  given <- if (length(problem$family_parameter)) literal(problem$family_parameter)
  switch(problem$family,
    gamma = sprintf("Gamma(%s)", link),
    inverse_gaussian = sprintf("inverse.gaussian(%s)", link),
    negative_binomial = sprintf("%s(%s)", if (mode == "gcv") "negbin" else "nb",
                                toString(c(given, link))),
    tweedie = sprintf("%s(%s)", if (is.null(given)) "tw" else "Tweedie", toString(c(given, link))),
    beta = sprintf("betar(%s)", toString(c(given, link))),
    sprintf("%s(%s)", problem$family, link)
  )
}

has_known_scale <- function(problem) {
  problem$family %in% c("binomial", "poisson", "negative_binomial", "beta")
}

is_least_squares <- function(problem) problem$family == "gaussian" && problem$link == "identity"

# Source for the call of gam or bam. `extra` are further arguments.
call_source <- function(problem, options, terms, extra = NULL) {
  least_squares <- is_least_squares(problem)
  method <- switch(c(options$select, "")[1], ml = "ML", loocv = "NCV", path$method)
  linked <- any(!is.na(lambda_table(problem)$id))
  control <- c(
    # A chosen sp does not depend on how the penalties are scaled, unless it is shared.
    if (linked || (!case$selecting && mode != "knots")) "scalePenalty = FALSE",
    if (linked) "idLinksBases = FALSE",
    tolerances(least_squares),
    if (!least_squares && !has_known_scale(problem)) "scale.est = \"pearson\""
  )
  settings <- c(
    "data = d", if (length(problem$weights)) "weights = w",
    if (method != "GCV.Cp") sprintf("method = \"%s\"", method),
    if (mode == "bam-discrete") "discrete = TRUE",
    if (!least_squares) paste("family =", family_source(problem)),
    if (any(vapply(problem$terms, has_null_space_penalty, NA))) "select = TRUE",
    if (length(options$gamma)) paste("gamma =", literal(options$gamma)), extra
  )
  sprintf("%s(\n  %s\n)", path$call, paste(collapse = ",\n  ", c(
    terms, toString(settings),
    if (length(control)) sprintf("control = gam.control(%s)", toString(control))
  )))
}

# The argument that fixes every lambda. The model is set up first only if mgcv rescales a penalty.
sp_source <- function(problem, options, terms) {
  table <- lambda_table(problem)
  factors <- 1
  rescaled <- mode == "knots" || any(vapply(problem$terms, function(term) {
    term$basis == "tensor" || has_null_space_penalty(term)
  }, NA))
  if (rescaled && nrow(table)) {
    run("setup <- %s", call_source(problem, options, terms, "fit = FALSE"))
    case$lines <- head(case$lines, -1) # the snippet needs it only if it fails
    factors <- penalty_factors(peek("setup$smooth"))
    require_that(length(factors) == nrow(table), "a null-space penalty on only some terms")
  }
  sp <- c(case$parametric_sp, (table$lambda * factors)[table$distinct])
  if (length(sp)) paste("sp =", literal(sp))
}

report_choices <- function(problem) {
  smooths <- peek("model$smooth")
  table <- lambda_table(problem)
  if (case$selecting) {
    factors <- penalty_factors(smooths)
    require_that(length(factors) == nrow(table), "a null-space penalty on only some terms")
    case$reply$lambdas <- I(unname(peek("model$sp")) / factors[table$distinct])
  }
  if (mode == "knots") {
    places <- which(vapply(problem$terms, is_smooth, NA))
    for (i in seq_along(places)) {
      knots <- c(smooths[[i]][["xp"]], smooths[[i]][["knots"]])
      term <- problem$terms[[places[i]]]
      if (term$basis == "thin_plate") {
        term[["k"]] <- smooths[[i]]$bs.dim
        require_that(nrow(smooths[[i]]$Xu) < 2000, "over 2,000 locations, of which it takes a sample")
      }
      term$knots <- if (term$basis != "thin_plate") unname(knots) # those are the distinct rows
      if (case$selecting) term$lambda <- case$reply$lambdas[[i]]
      problem$terms[[places[i]]] <- term
    }
    case$reply$terms <- problem$terms
  }
  if (problem$family %in% description$capabilities$estimates && is.null(problem$family_parameter)) {
    report(family_parameter = "model$family$getTheta(TRUE)")
  }
}

# The greatest squared cosine between the span of some columns and that of the others.
worst_concurvity <- function(design, columns) {
  span <- function(part) with(list(q = qr(part)), qr.Q(q)[, seq_len(q$rank), drop = FALSE])
  spans <- lapply(list(columns, -columns), function(k) span(design[, k, drop = FALSE]))
  norm(crossprod(spans[[1]], spans[[2]]), "2")^2
}

# concurvity() has one entry for each smooth, and one for all the parametric terms together.
report_concurvity <- function(terms) {
  bases <- vapply(terms, function(term) if (is.null(term[["by"]])) term$basis else "", "")
  smooth <- bases %in% curves
  if (length(terms) > 1 && sum(!smooth) <= 1 && all(smooth | bases == "linear")) {
    entries <- ifelse(smooth, sprintf("\"s(x%d)\"", seq_along(terms)), "\"para\"")
    report(concurvity = sprintf("concurvity(model)[\"worst\", c(%s)]", toString(entries)))
    design <- peek("model.matrix(model)")
    if (length(case$reply$concurvity) && qr(design)$rank < ncol(design)) {
      case$names$index <- replace(case$reply$concurvity, smooth, vapply(
        peek("model$smooth"), function(s) worst_concurvity(design, s$first.para:s$last.para), 0
      ))
      without("concurvity_full_rank", "concurvity() takes dependent columns for independent ones",
              concurvity = "index")
    }
  }
}

report_term_edf <- function(terms) {
  smooth <- vapply(terms, is_smooth, NA)
  if (all(vapply(terms, function(term) is.null(term[["by"]]), NA))) {
    entries <- ifelse(smooth, sprintf("with(model$smooth[[%d]], first.para:last.para)", cumsum(smooth)),
                      sprintf("which(model$assign == %d)", cumsum(!smooth)))
    entries <- sprintf("sum(model$edf[%s])", entries)
    report(term_edf = sprintf("c(%s)", toString(entries)))
  }
}

# The constant in its REML score depends on the basis, and is ours only for these terms.
has_our_reml <- function(problem, options) {
  mode == "reml" && is.null(options$gamma) && c(options$select, "reml")[1] == "reml" &&
    problem$family %in% names(usual_families) && all(vapply(problem$terms, function(term) {
      term$basis %in% c(curves, "linear", "random", "matrix") && is.null(term[["by"]]) &&
        !identical(term$lambda, 0) && is.null(term[["penalties"]])
    }, NA))
}

report_on_request <- function(problem, keys) {
  if ("predicted_errors" %in% keys && length(problem$predict)) {
    report(predicted_errors = "predict(model, new, se.fit = TRUE)$se.fit")
  }
  # The rest come smooth by smooth, so each term must be one smooth.
  if (!all(vapply(problem$terms, function(term) is_smooth(term) && is.null(term[["by"]]), NA))) {
    return()
  }
  if ("component_errors" %in% keys) {
    report(component_errors = "predict(model, d, type = \"terms\", se.fit = TRUE)$se.fit")
    by_term <- matrix(case$reply$component_errors, ncol = length(problem$terms))
    case$reply$component_errors <- lapply(asplit(by_term, 2), function(column) I(c(column)))
  }
  if ("term_test_df" %in% keys) report(term_test_df = "summary(model)$s.table[, \"Ref.df\"]")
  # gam.vcomp() takes REML's estimate of an unknown scale, and undoes only the usual scaling.
  single <- nrow(lambda_table(problem)) == length(problem$terms)
  if ("variance_components" %in% keys && case$selecting && has_known_scale(problem) && single &&
      all(is.na(lambda_table(problem)$id))) {
    report(variance_components = "as.matrix(gam.vcomp(model))[seq_along(model$sp), 1]^2")
  }
}

report_statistics <- function(problem, options) {
  known <- has_known_scale(problem)
  report(rss = "deviance(model)", edf = "sum(model$edf)")
  report_term_edf(problem$terms)
  # Discrete bam and tw() take REML's estimate of an unknown scale, and bam has no Pearson option.
  pearson <- (path$call == "gam" || (mode == "bam" && is_least_squares(problem))) &&
    !(problem$family == "tweedie" && is.null(problem$family_parameter))
  if ((known || pearson) && !identical(options$select, "loocv")) { # NCV's errors are a jackknife's
    report(scale = "model$sig2", standard_errors = "predict(model, d, se.fit = TRUE)$se.fit")
    report_on_request(problem, options$report)
  }
  if (problem$family %in% c("gaussian", "binomial", "poisson")) {
    report(log_likelihood = "logLik(model)", aic = "model$aic")
  }
  if (path$call == "gam") report_concurvity(problem$terms)
  if (has_our_reml(problem, options)) report(reml = "model$gcv.ubre")
  if (path$method == "GCV.Cp" && is.null(options$gamma)) {
    report(setNames("model$gcv.ubre", if (known) "ubre" else "gcv"))
  }
}

fit <- scripted(function(problem, options) {
  if (case$selecting) {
    require_that(nrow(lambda_table(problem)) > 0, "a model with no smooth")
    known <- has_known_scale(problem)
    require_that(path$method != "GCV.Cp" || (options$select == "ubre") == known, "this criterion")
    require_that(is_least_squares(problem) || path$call == "gam",
                 "REML itself: bam minimises a working model's")
    require_that(options$select != "loocv" || is_least_squares(problem), "an exact leave-one-out")
  }
  # In tw() a weight repeats a row. Under Tweedie() its weighted REML is not known to be ours.
  require_that(problem$family != "tweedie" || is.null(problem$weights) || mode == "gcv" ||
                 !(case$selecting || is.null(problem$family_parameter)), "weights in this criterion")
  distinct <- vapply(problem$data[unlist(lapply(problem$terms, `[[`, "x"))],
                     function(column) length(unique(column)), 0)
  require_that(mode != "bam-discrete" || all(distinct <= 1000), "over 1000 values, which it bins")
  run("library(mgcv)")
  load_data(problem)
  terms <- term_arguments(problem, own_knots = mode == "knots")
  sp <- if (!case$selecting) sp_source(problem, options, terms)
  run("model <- %s", call_source(problem, options, terms, sp))
  # Its EDF is from the weights of the last step but one, which a second start makes the final ones.
  if (case$tighten && path$call == "bam") {
    run("model <- %s", call_source(problem, options, terms, c(sp, "coef = coef(model)")))
  }
  if (isFALSE(peek("model$converged"))) not_converged()
  report_choices(problem)
  if (path$method == "GCV.Cp" && is_least_squares(problem)) try_other_solver()
  report(fitted = "fitted(model)")
  if (length(problem$predict)) report(predicted = "predict(model, new, type = \"response\")")
  another_way("predict", "predict(model, d, type = \"response\")")
  report_statistics(problem, options)
})
