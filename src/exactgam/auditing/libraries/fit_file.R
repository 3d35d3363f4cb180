# Writes an exactgam fit file for a model of mgcv's gam or bam, or of scam. It needs only mgcv.
#
#   source("fit_file.R")
#   write_fit(model, "fit.json")
#
# fit_record(model) is the same content as a list, which an adapter can return as its `matrices`.

refuse <- function(...) stop(..., call. = FALSE)

check_auditable <- function(model) {
  if (!inherits(model, c("gam", "scam"))) {
    refuse("it holds a ", class(model)[1], ", not a model of mgcv's gam or bam, or of scam")
  }
  if (inherits(model$family, "general.family") || is.list(model$formula)) {
    refuse("the ", model$family$family, " model has several linear predictors or a likelihood ",
           "of its own, and the audit takes one predictor")
  }
  if (any(model$p.ident)) refuse("it has a shape constraint, and the audit takes none")
  if (!is.null(model$AR1.rho) && model$AR1.rho != 0) refuse("the audit takes no AR errors")
  if (grepl("^lme|^PQL|mer", model$method)) refuse("its random effects are held by another model")
  if (!is.null(model$call$H) || !is.null(model$call$min.sp)) {
    refuse("it was fitted with H or min.sp, which the model does not keep")
  }
  if (is.null(model$model) || is.null(model$y)) refuse("the model was saved without its data")
}

family_keys <- function(model) {
  family <- model$family
  name <- sub("\\(.*", "", family$family)
  keys <- list(family = name, link = if (family$link == "mu^0.5") "sqrt" else family$link)
  if (name == "quasi") {
    keys$family <- c(constant = "gaussian", mu = "quasipoisson", `mu(1-mu)` = "quasibinomial",
                     `mu^2` = "gamma", `mu^3` = "inverse_gaussian")[[family$varfun]]
  } else if (name %in% c("Negative Binomial", "negative binomial", "Beta regression")) {
    keys$family <- if (name == "Beta regression") "beta" else "negative_binomial"
    keys$family_parameter <- if (length(formals(family$getTheta))) family$getTheta(TRUE) else family$getTheta()
  } else if (name == "Tweedie") {
    keys$family_parameter <- log2(family$variance(2))
  } else if (name == "Scaled t") {
    keys$family <- "scat"
  }
  # bam marks the scale of nb and betar as estimated, though it holds it at 1.
  keys$scale <- if (isFALSE(model$scale.estimated) || model$sig2 == 1) model$sig2 else "estimated"
  keys
}

# Each penalty with its λ. `chosen` names the entry of model$sp that the λ follows, if it was free.
penalty_keys <- function(model) {
  lambdas <- if (length(model$full.sp) <= length(model$sp)) model$sp else model$full.sp
  free <- names(model$sp)
  if (inherits(model, "scam") && !is.null(model$call$sp)) free <- NULL
  found <- list()
  add <- function(first, matrix, rank, leader = length(found) + 1) {
    name <- names(lambdas)[leader]
    found[[length(found) + 1]] <<- list(
      first = first - 1, matrix = matrix, rank = rank, lambda = lambdas[[length(found) + 1]],
      chosen = if (isTRUE(name %in% free)) name)
  }
  given <- model$paraPen
  for (k in seq_along(given$S)) add(given$off[k], given$S[[k]], given$rank[k])
  leaders <- list()
  for (smooth in model$smooth) {
    start <- length(found)
    if (!is.null(smooth$id)) {
      if (is.null(leaders[[as.character(smooth$id)]])) leaders[[as.character(smooth$id)]] <- start
      start <- leaders[[as.character(smooth$id)]]
    }
    matrices <- prediction_penalties(smooth, model)
    for (k in seq_along(matrices)) add(smooth$first.para, matrices[[k]], smooth$rank[k], start + k)
  }
  if (length(found) != length(lambdas)) refuse("its smoothing parameters do not match its penalties")
  found
}

# gam fits t2 under one constraint and stores it under another, but keeps the first one's penalties.
prediction_penalties <- function(smooth, model) {
  if (!inherits(smooth, "t2.smooth") || inherits(model, "bam")) return(smooth$S)
  qrc <- attr(smooth, "qrc")
  if (!inherits(qrc, "qr")) return(smooth$S)
  z <- qr.Q(qrc, complete = TRUE)[, -seq_len(attr(smooth, "nCons")), drop = FALSE]
  lapply(smooth$S, function(s) {
    rows <- z[seq_len(nrow(s)), , drop = FALSE]
    crossprod(rows, s %*% rows)
  })
}

# The smooth as a problem file states it, where it is one that exactgam defines.
definition <- function(smooth, lambda, known) {
  if (smooth$by != "NA" || length(smooth$S) != 1 || !all(smooth$term %in% known) ||
      !is.null(attr(smooth, "del.index")) || !is.null(smooth$point.con)) return(NULL)
  term <- list(x = smooth$term, lambda = lambda / smooth$S.scale)
  m <- smooth$m
  switch(class(smooth)[1],
    cr.smooth = c(term, list(basis = "natural", knots = unname(smooth$xp))),
    cyclic.smooth = c(term, list(basis = "cyclic", knots = unname(smooth$xp))),
    pspline.smooth = if (m[2] > 0) c(term, list(
      basis = "bspline", degree = m[1] + 1, knots = smooth$knots, penalty = list(difference = m[2]))),
    Bspline.smooth = if (m[2] > 0) c(term, list(
      basis = "bspline", degree = m[1], knots = smooth$knots, penalty = list(derivative = m[2]))),
    tprs.smooth = if (smooth$dim <= 3 && !isTRUE(smooth$drop.null > 0)) c(term, list(
      basis = "thin_plate", k = smooth$bs.dim, m = if (isTRUE(smooth$p.order[1] * 2 > smooth$dim)) smooth$p.order[1],
      knots = sweep(as.matrix(smooth$Xu), 2, smooth$shift, "+"))))
}

term_keys <- function(model, penalties, known) {
  labels <- c("(Intercept)", attr(model$pterms, "term.labels"))[model$assign + 1]
  runs <- rle(labels)
  terms <- Map(function(label, size, end) {
    list(label = label, first = end - size, size = size, variables = I(intersect(label, known)))
  }, runs$values, runs$lengths, cumsum(runs$lengths))
  c(unname(terms), lapply(model$smooth, function(smooth) {
    own <- Filter(function(penalty) penalty$first == smooth$first.para - 1, penalties)
    list(label = smooth$label, first = smooth$first.para - 1,
         size = smooth$last.para - smooth$first.para + 1,
         variables = I(if (all(smooth$term %in% known)) smooth$term else character()),
         definition = if (length(own) == 1) definition(smooth, own[[1]]$lambda, known))
  }))
}

# In tw() a weight multiplies the log-likelihood. In Tweedie() it divides the scale.
repeats_rows <- function(model) startsWith(model$family$family, "Tweedie(p=") && any(model$prior.weights != 1)

# The criterion, and its value where that has exactgam's definition. bam's has other constants.
criterion_keys <- function(model) {
  criterion <- unname(c(GCV = "gcv", UBRE = "ubre", REML = "reml", fREML = "reml", ML = "ml")[model$method])
  gamma <- if (inherits(model, "scam")) model$gamma else model$call$gamma
  if (is.na(criterion) || !(is.null(gamma) || is.numeric(gamma))) return(list())
  comparable <- !inherits(model, "bam") && all(model$prior.weights > 0) && !repeats_rows(model) &&
    (criterion %in% c("gcv", "ubre") || !startsWith(model$family$family, "quasi"))
  list(criterion = criterion, gamma = gamma, score = if (comparable) unname(model$gcv.ubre))
}

# The design at the rows of a model frame. If `lazy`, a function that gives the rows asked for.
design_at <- function(model, frame, lazy) {
  plain <- if (!is.null(model$dinfo)) list(discrete = FALSE)
  design <- function(rows) {
    arguments <- list(model, frame[rows, , drop = FALSE], type = "lpmatrix", newdata.guaranteed = TRUE)
    values <- do.call(predict, c(arguments, plain))
    matrix(values, nrow(values))
  }
  if (lazy) design else design(seq_len(nrow(frame)))
}

# The model frame with each covariate rounded as discrete bam rounded it.
binned_frame <- function(model) {
  frame <- model$model
  bins <- model$call$discrete
  if (!is.numeric(bins) && !isTRUE(bins) && !identical(bins, quote(T))) {
    refuse("the model does not keep its number of bins: fit it with discrete = TRUE or a number")
  }
  binned <- mgcv:::discrete.mf(model$dinfo$gp, frame, model$dinfo$pmf.names, if (is.numeric(bins)) bins)
  for (name in intersect(rownames(binned$ks), names(Filter(is.numeric, frame)))) {
    places <- binned$k[, binned$ks[name, 1]:(binned$ks[name, 2] - 1)]
    frame[[name]][] <- if (is.matrix(binned$mf[[name]])) binned$mf[[name]][places, ] else binned$mf[[name]][places]
  }
  frame
}

fit_record <- function(model, lazy = FALSE) {
  check_auditable(model)
  package <- if (inherits(model, "scam")) "scam" else "mgcv"
  loadNamespace(package)
  n <- length(model$y)
  discrete <- !is.null(model$dinfo)
  design <- design_at(model, model$model, lazy)
  data <- Filter(function(column) is.numeric(column) && is.null(dim(column)), as.list(model$model))
  data <- lapply(data[names(data) %in% c(attr(model$pterms, "term.labels"), unlist(lapply(model$smooth, `[[`, "term")))], function(x) I(as.double(x)))
  penalties <- penalty_keys(model)
  criterion <- criterion_keys(model)
  c(list(
    format = "exactgam-fit/1",
    library = paste(package, class(model)[1]),
    description = paste(trimws(deparse(model$formula)), collapse = " ")),
    family_keys(model), criterion[setdiff(names(criterion), "score")], list(
    conventions = c("fletcher_scale", "reml_scale", "ml_scale", "count_zero_weights",
                    if (repeats_rows(model)) "frequency_weights",
                    if (package == "scam") "observed_hessian",
                    if (package == "scam" || identical(model$control$scale.est, "deviance")) "deviance_scale",
                    if (discrete) c("observed_information", "working_scale")),
    response = I(as.double(model$y)),
    weights = I(as.double(model$prior.weights)),
    offset = if (any(model$offset != 0)) I(rep_len(as.double(model$offset), n)),
    design = if (discrete) design_at(model, binned_frame(model), lazy) else design,
    unbinned_design = if (discrete) design,
    data = if (length(data)) data,
    terms = term_keys(model, penalties, names(data)),
    penalties = penalties,
    answers = list(
      coefficients = I(unname(model$coefficients)), fitted = I(as.double(model$fitted.values)),
      covariance = if (!grepl("NCV", model$method)) unname(model$Vp), # NCV's comes from a jackknife.
      edf = sum(model$edf), scale = model$sig2,
      score = criterion$score, converged = model$converged)))
}

# A matrix in NumPy's .npy format, row by row. `x` is the matrix, or a function that gives its rows.
write_npy <- function(x, n, path) {
  rows <- if (is.function(x)) x else function(rows) as.matrix(x)[rows, , drop = FALSE]
  out <- file(path, "wb")
  on.exit(close(out))
  for (start in seq(1, n, 20000)) {
    block <- rows(start:min(n, start + 19999))
    if (start == 1) {
      shape <- if (is.function(x) || is.matrix(x)) sprintf("%d, %d", n, ncol(block)) else paste0(n, ",")
      header <- sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%s), }", shape)
      writeBin(c(as.raw(0x93), charToRaw("NUMPY"), as.raw(c(1, 0, 118, 0)),
                 charToRaw(sprintf("%-117s\n", header))), out)
    } else if (is.function(x)) {
      cat(sprintf("writing the design: %.0f%%\n", 100 * start / n))
    }
    writeBin(as.double(t(block)), out, endian = "little")
  }
}

json_text <- function(text) {
  codes <- utf8ToInt(enc2utf8(text))
  letters <- intToUtf8(codes, multiple = TRUE)
  special <- codes < 32 | codes %in% c(34, 92)
  letters[special] <- sprintf("\\u%04x", codes[special])
  paste0("\"", paste(letters, collapse = ""), "\"")
}

# JSON with every double in full. `store` may put a large array in a file, and give that file's name.
to_json <- function(x, store) {
  bracket <- function(items, ends = c("[", "]")) paste0(ends[1], paste(items, collapse = ","), ends[2])
  if (is.list(x)) {
    x <- Filter(Negate(is.null), x)
    items <- vapply(seq_along(x), function(k) {
      to_json(x[[k]], if (!identical(names(x)[k], "definition")) store)
    }, "")
    if (is.null(names(x))) return(bracket(items))
    return(bracket(paste0(vapply(names(x), json_text, ""), ":", items), c("{", "}")))
  }
  if (!is.null(store) && (is.function(x) || (is.numeric(x) && length(x) > 1000))) return(json_text(store(x)))
  if (is.matrix(x)) return(bracket(apply(x, 1, function(row) to_json(I(row), NULL))))
  items <- if (is.character(x)) vapply(x, json_text, "") else if (is.logical(x)) tolower(x) else
    ifelse(is.finite(x), sprintf("%.17g", as.double(x)), "\"NaN\"")
  if (length(x) == 1 && !inherits(x, "AsIs")) unname(items) else bracket(items)
}

# With `beside`, large arrays go to .npy files next to `path`, and the design is never held whole.
write_fit <- function(model, path, beside = length(model$y) * length(model$coefficients) > 1e6) {
  count <- 0
  store <- function(x) {
    name <- sprintf("%s-%d.npy", sub("\\.json$", "", basename(path)), count <<- count + 1)
    write_npy(x, if (is.function(x)) length(model$y) else NROW(x), file.path(dirname(path), name))
    name
  }
  text <- to_json(fit_record(model, lazy = beside), if (beside) store)
  writeLines(text, path, useBytes = TRUE)
}
