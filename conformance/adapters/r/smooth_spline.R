# stats::smooth.spline: the cubic smoothing spline of one variable.

source("../script.R")
source("smoothing_spline.R")

description <- list(
  name = "smooth.spline",
  version = as.character(getRversion()),
  capabilities = list(
    bases = I("natural"), families = list(gaussian = I("identity")), knots = "data",
    constraints = I("none"), reports = I("derivatives"),
    max_terms = 1L, offset = FALSE, intercept = c(TRUE, FALSE), zero_lambda = FALSE,
    min_rows = 4L, min_distinct = 4L, select = I("gcv")
  )
)

fit <- scripted(function(problem, options) {
  term <- problem$terms[[1]]
  load_data(problem)
  arguments <- spline_arguments(term, problem, "d$x1")
  if (!case$selecting) {
    lambda <- term$lambda / lambda_unit(term, problem)
    note_unreliable(spar <- spar_of(lambda, term, problem, "d$x1"))
    run("spline <- smooth.spline(%s, lambda = %s)", arguments, literal(lambda))
    if (is.finite(spar)) {
      another_way("spar", sprintf("predict(smooth.spline(%s, spar = %s), d$x1)$y", arguments,
                                  literal(spar)))
    }
  } else {
    run("spline <- smooth.spline(%s)", arguments)
    note_unreliable(peek("spline$spar"))
    term$lambda <- peek("spline$lambda") * lambda_unit(term, problem)
    case$reply$terms <- list(term)
  }
  # Its GCV divides the weighted sum of squares by the total weight, where ours divides by n.
  report(fitted = "predict(spline, d$x1)$y", edf = "spline$df",
         gcv = paste0("spline$cv.crit", if (length(problem$weights)) " * mean(d$w)"))
  if (length(problem$predict)) {
    report(predicted = "predict(spline, new$x1)$y")
    if ("derivatives" %in% options$report) {
      report(derivatives = "predict(spline, new$x1, deriv = 1)$y")
      case$reply$derivatives <- list(I(case$reply$derivatives)) # one list for each term
    }
  }
})
