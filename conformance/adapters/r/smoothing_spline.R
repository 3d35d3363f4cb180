# What the adapters of smooth.spline and of gam::gam, which is built on the same routine, share.

# The arguments that give smooth.spline a knot at every distinct x, with no near ties merged.
spline_arguments <- function(term, problem, x_source) {
  x <- problem$data[[term$x]]
  require_that(identical(term$knots, sort(unique(x))), "knots other than the distinct x")
  require_that(length(term$knots) >= 4, "under 4 distinct x")
  weights <- if (length(problem$weights)) ", d$w" else ""
  sprintf("%s, d$y%s, all.knots = TRUE, tol = %s", x_source, weights,
          literal(2^floor(log2(min(diff(term$knots))) - 2)))
}

# Our lambda for one of theirs: they map x onto [0, 1] and give the positive weights a mean of 1.
lambda_unit <- function(term, problem) {
  w <- if (length(problem$weights)) problem$data[[problem$weights]] else 1
  diff(range(term$knots))^3 * mean(w[w > 0])
}

# The spar for one of their lambdas, by the documented rule lambda = ratio * 256^(3 spar - 1).
spar_of <- function(lambda, term, problem, x_source) {
  call <- sprintf("smooth.spline(%s, spar = 0.5)$ratio", spline_arguments(term, problem, x_source))
  (log(lambda / tryCatch(peek(call), error = function(e) NA), 256) + 1) / 3
}

note_unreliable <- function(spar) {
  if (isTRUE(spar < -1 || spar > 2)) {
    case$reply$outside_contract <- "?smooth.spline calls a spar below -1 or above 2 unreliable"
  }
}
