# A problem's terms as mgcv's formula, knots and smoothing parameters. scam shares them.
#
# Every term has variables of its own, so gam.side() never removes a column.

is_smooth <- function(term) !term$basis %in% c("linear", "factor", "matrix")

# The arguments of gam.control() that set its stopping rules.
tolerances <- function(least_squares) {
  if (case$tighten) "epsilon = 1e-15, maxit = 500, mgcv.tol = 1e-12, newton = list(conv.tol = 1e-10)"
  else if (!least_squares) "epsilon = 1e-13"
}

# Least squares under GCV has a solver of its own. Where it has lost rank, or has sent one sp far
# above another, the solver that REML uses shows at the same sp whether that spoilt the fit.
try_other_solver <- function() {
  sp <- peek("model$sp") # only those that were chosen
  fixed <- if (length(sp)) ", sp = model$sp" else ""
  again <- sprintf("fitted(update(model, method = \"REML\"%s))", fixed)
  # REML has no value on an exact fit, so there the same solver is told to drop nothing.
  again <- sprintf("tryCatch(%s, error = function(e) fitted(update(model, control = %s%s)))", again,
                   "modifyList(model$control, list(rank.tol = 1e-30))", fixed)
  sp <- if (length(sp)) sp else peek("model$full.sp")
  if (peek("model$rank < length(coef(model))")) {
    without("rank_lost", paste("gam()'s default solver silently drops what is small beside a large",
                               "covariate or penalty"), fitted = again)
  } else if (length(sp) > 1 && max(sp) > 1e8 * min(sp)) {
    without("sp_far_apart",
            "with sp that are far apart, gam()'s default solver loses part of the weaker penalty",
            fitted = again)
  }
}

# The penalties of one copy of a term, each with its `lambda` and any `id`.
penalties_of <- function(term) {
  if (term$basis == "tensor") {
    return(c(do.call(c, lapply(term$margins, penalties_of)), term[["penalties"]]))
  }
  if (!is.null(term[["penalties"]])) return(term[["penalties"]])
  plain <- term$basis %in% c("natural", "cyclic", "thin_plate", "random")
  if (plain || length(term[["penalty"]])) {
    list(c(term[["penalty"]], list(lambda = term$lambda, id = term[["id"]])))
  }
}

has_null_space_penalty <- function(term) {
  any(vapply(penalties_of(term), function(penalty) isTRUE(penalty$null_space), NA))
}

# The bs, k and m of a basis with one penalty for its roughness.
basis_arguments <- function(term, problem) {
  roughness <- Filter(function(p) is.null(p$null_space) && is.null(p$trend), penalties_of(term))
  require_that(length(roughness) == 1 && is.null(roughness[[1]]$shrink), "these penalties")
  penalty <- roughness[[1]]
  order <- c(penalty$derivative, penalty$difference)
  x <- problem$data[[term$x[1]]]
  count <- length(term$knots)
  if (term$basis %in% c("natural", "cyclic")) {
    require_that(is.null(order) || identical(penalty$derivative, 2L), "this penalty")
  }
  switch(term$basis,
    random = list(bs = "re", k = -1, m = NA),
    natural = {
      require_that(count >= 3 && count <= length(unique(x)), "under 3 knots, or more than the x")
      list(bs = "cr", k = count, m = NA)
    },
    cyclic = {
      require_that(count >= 4, "a cyclic basis of two functions")
      list(bs = "cc", k = count, m = NA)
    },
    cyclic_bspline = {
      require_that(isTRUE(penalty$difference > 0) && term$degree >= 2, "this penalty or degree")
      require_that(count - 1 > max(term$degree, order + 1), "so few knots")
      list(bs = "cp", k = count - 1, m = c(term$degree - 1, order))
    },
    thin_plate = {
      require_that(NROW(term$knots) <= 2000, "over 2,000 locations, of which it takes a sample")
      rows <- nrow(unique(do.call(cbind, problem$data[term$x])))
      require_that(c(term[["k"]], NROW(term$knots))[1] <= rows, "more functions than distinct rows")
      list(bs = "tp", k = c(term[["k"]], NROW(term$knots))[1], m = c(term[["m"]], NA)[1])
    },
    bspline = {
      size <- count - term$degree - 1
      domain <- term$knots[c(term$degree + 1, size + 1)]
      require_that(isTRUE(order > 0) && term$degree >= 2, "this penalty or degree")
      require_that(min(x) >= domain[1] && max(x) <= domain[2], "data outside the knots")
      if (is.null(penalty$derivative)) list(bs = "ps", k = size, m = c(term$degree - 1, order))
      else list(bs = "bs", k = size, m = c(term$degree, order))
    },
    unsupported("this basis")
  )
}

# mgcv decides each constraint itself. Another is accepted only where it gives the same fit.
require_constraint <- function(term, applied) {
  harmless <- is.null(term[["by"]]) && !has_null_space_penalty(term) &&
    !"random" %in% vapply(margins_of(term), `[[`, "", "basis")
  require_that(harmless || identical(c(term$constraint, "none")[1], applied), "this constraint")
}

is_default_order <- function(one) {
  identical(as.double(one$m), switch(one$bs, bs = c(3, 2), ps = c(2, 2)))
}

order_source <- function(m) if (anyNA(m)) "NA" else literal(m)

tensor_source <- function(term, names, problem) {
  margins <- term$margins
  if (all(vapply(margins, `[[`, "", "basis") == "random") && length(penalties_of(term)) == 1) {
    require_constraint(term, "none")
    return(sprintf("s(%s, bs = \"re\"", toString(names)))
  }
  each <- lapply(margins, basis_arguments, problem)
  centred <- vapply(margins, function(margin) identical(margin$constraint, "sum_to_zero"), NA)
  require_constraint(term, if (any(centred) || has_numeric_by(term, problem)) "none" else
    "sum_to_zero")
  # A random margin has no k, but one below 3 makes te() reset those of all the margins.
  sizes <- pmax(3, sapply(each, `[[`, "k"))
  sprintf("%s(%s, bs = %s, k = %s, m = list(%s), d = %s%s, np = FALSE",
          if (any(centred)) "ti" else "te", toString(names),
          deparse(vapply(each, `[[`, "", "bs")), literal(sizes),
          toString(vapply(each, function(one) order_source(one$m), "")),
          literal(lengths(lapply(margins, `[[`, "x"))),
          if (any(centred)) paste(", mc =", deparse(centred)) else "")
}

# A curve for each level, with one lambda for roughness and one for what that leaves free.
factor_smooth_source <- function(term, j, problem) {
  trends <- Filter(function(penalty) !is.null(penalty$trend), penalties_of(term))
  equal <- length(trends) == 2 && identical(trends[[1]]$lambda, trends[[2]]$lambda)
  require_that(term$basis == "natural" && equal && !case$selecting, "this random smooth")
  sprintf("s(x%d, b%d, bs = \"fs\", xt = \"cr\", k = %d)", j, j, basis_arguments(term, problem)$k)
}

smooth_source <- function(term, j, problem) {
  if (isTRUE(term$by_random)) return(factor_smooth_source(term, j, problem))
  require_that(!any(sapply(penalties_of(term), function(p) !is.null(p$trend))), "a trend penalty")
  names <- unlist(variable_names(term, j))
  if (term$basis == "tensor") {
    start <- tensor_source(term, names, problem)
  } else {
    one <- basis_arguments(term, problem)
    free <- one$bs == "re" || has_numeric_by(term, problem)
    require_constraint(term, if (free) "none" else "sum_to_zero")
    start <- paste0(sprintf("s(%s, bs = \"%s\"", toString(names), one$bs),
                    if (one$k > 0) paste(", k =", one$k),
                    if (!anyNA(one$m) && !is_default_order(one)) paste(", m =", literal(one$m)))
  }
  ids <- unlist(lapply(penalties_of(term), `[[`, "id"))
  require_that(is.null(ids) || length(penalties_of(term)) == 1, "an id on one of several lambdas")
  require_that(is.null(ids) || !grepl("\"re\"", start), "an id on a random effect")
  if (has_numeric_by(term, problem)) {
    require_that(var(problem$data[[term$by]]) > 0, "a constant `by`, under which it centres")
  }
  paste0(start, if (length(term[["by"]])) sprintf(", by = b%d", j),
         if (length(ids)) sprintf(", id = %d", match(ids, lambda_table(problem)$id)), ")")
}

# One row for each penalty of each copy of a smooth, in mgcv's order, which is also ours.
lambda_table <- function(problem) {
  rows <- list()
  for (term in Filter(is_smooth, problem$terms)) {
    copies <- if (isTRUE(term$by_random)) 1 else max(1, length(by_levels(term, problem)))
    for (copy in seq_len(copies)) for (penalty in penalties_of(term)) {
      lambda <- penalty$lambda[min(copy, length(penalty$lambda))]
      require_that(is.numeric(lambda), "an infinite lambda")
      rows <- c(rows, list(data.frame(lambda, id = c(penalty[["id"]], NA)[1])))
    }
  }
  table <- do.call(rbind, c(list(data.frame(lambda = numeric(), id = character())), rows))
  table$distinct <- is.na(table$id) | !duplicated(table$id)
  table
}

# For each penalty of the smooths, the factor by which mgcv has divided it: sp = lambda * factor.
penalty_factors <- function(smooths) {
  unlist(lapply(smooths, function(smooth) {
    factors <- c(smooth$S.scale, rep(1, length(smooth$S)))[seq_along(smooth$S)]
    for (m in seq_along(if (inherits(smooth, "tensor.smooth")) smooth$margin)) {
      margin <- smooth$margin[[m]]
      largest <- eigen(margin$S[[1]], symmetric = TRUE, only.values = TRUE)$values[1]
      factors[m] <- factors[m] * largest * c(margin$S.scale, 1)[1]
    }
    factors
  }))
}

knots_source <- function(term, j, problem) {
  unlist(Map(function(margin, names) {
    if (is.null(margin$knots)) return(NULL)
    if (margin$basis == "thin_plate" && has_knots_on_rows(margin, problem)) return(NULL)
    paste(names, "=", apply(matrix(margin$knots, ncol = length(names)), 2, literal))
  }, margins_of(term), variable_names(term, j)))
}

listed <- function(argument, entries) {
  if (length(entries)) sprintf("%s = list(%s)", argument, toString(entries))
}

# The arguments that state the terms: the formula, any knots and any parametric penalties.
term_arguments <- function(problem, own_knots = FALSE, smooth = smooth_source) {
  parts <- knots <- penalties <- NULL
  for (j in seq_along(problem$terms)) {
    term <- problem$terms[[j]]
    part <- paste0("x", j)
    if (is_smooth(term)) {
      part <- smooth(term, j, problem)
      if (!own_knots) knots <- c(knots, knots_source(term, j, problem))
    } else if (length(penalties_of(term))) {
      omega <- term[["penalty"]]$matrix
      require_that(is.matrix(omega) && !case$selecting, "this penalty on given columns")
      require_that(!identical(term$constraint, "sum_to_zero"), "a constraint on given columns")
      penalties <- c(penalties, sprintf("%s = list(matrix(%s, %d))", part, literal(omega),
                                        nrow(omega)))
      case$parametric_sp <- c(case$parametric_sp, term$lambda)
    }
    require_that(is_smooth(term) || is.null(term[["by"]]), "a `by` on a parametric term")
    parts <- c(parts, part)
  }
  if (length(problem$offset)) parts <- c(parts, "offset(o)")
  formula <- paste("y ~", paste(parts, collapse = " + "))
  c(formula, listed("knots", knots), listed("paraPen", penalties))
}
