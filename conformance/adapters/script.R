# An adapter writes its library calls as source and passes them to `run` and `report`, so the
# snippet in a reply is the code that ran. Only numbers and the adapter's own words go into that
# source, never a name or a label from the problem.

case <- NULL

# Source for a numeric vector. R misreads a few decimals, and those are written in hexadecimal.
literal <- function(values) {
  text <- sprintf("%a", as.double(values))
  for (digits in 17:15) {
    decimal <- sprintf("%.*g", digits, as.double(values))
    text <- ifelse(as.numeric(decimal) == values, decimal, text)
  }
  if (length(text) == 1) text else sprintf("c(%s)", toString(text))
}

# Answer `unsupported` unless the condition holds.
require_that <- function(condition, what) if (!condition) unsupported(what)

# The value of an expression that the snippet has no need of.
peek <- function(expression) eval(str2expression(expression), case$names)

# Add a line, formatted as by sprintf, to the snippet and run it.
run <- function(...) {
  case$lines <- c(case$lines, sprintf(...))
  case$library_raised <- TRUE
  peek(sprintf(...))
  case$library_raised <- FALSE
}

# Evaluate an expression for each result key. One that fails loses only its own key.
report <- function(...) {
  expressions <- c(...)
  for (key in names(expressions)) {
    case$values[[key]] <- expressions[[key]]
    value <- tryCatch(as.double(peek(expressions[[key]])), error = function(e) {
      if (key == "fitted") run("%s", expressions[[key]]) # fails again, at the end of the snippet
      case$errors[[key]] <- conditionMessage(e)
      NULL
    })
    if (length(value)) case$reply[[key]] <- value
  }
}

# Report the fitted values by another route, unless the library warns against that one.
another_way <- function(name, expression) {
  key <- paste0("way:", name)
  case$values[[key]] <- expression
  tried <- attempt(list(fitted = as.double(peek(expression))))
  if (tried$status != "ok") case$errors[[key]] <- tried$message
  else if (!length(tried$warnings)) case$ways[[name]] <- tried$fitted
}

# Report some keys again with a suspected cause taken away, if their expressions work.
without <- function(name, summary, ...) {
  expressions <- c(...)
  tried <- attempt(lapply(expressions, function(expression) as.double(peek(expression))))
  found <- setNames(list(c(list(summary = summary), tried[names(expressions)])), name)
  if (tried$status == "ok") case$reply$without <- c(case$reply$without, found)
}

# The value of an expression, while some of a package's functions see `stand_ins` for what they call.
patched <- function(package, functions, stand_ins, expression) {
  originals <- mget(functions, asNamespace(package))
  on.exit(Map(assignInNamespace, functions, originals, package))
  seen <- list2env(stand_ins, parent = asNamespace(package))
  Map(assignInNamespace, functions, lapply(originals, `environment<-`, seen), package)
  expression
}

not_converged <- function() {
  case$reply$status <- "budget_exhausted"
  case$reply$message <- "the library did not converge"
}

# Source for a factor. Levels that are numbers stay as they are, and labels become their ranks.
factor_source <- function(values, levels, kind = "factor") {
  require_that(length(levels) > 1 && all(values %in% levels), "one level, or an unseen one")
  if (is.numeric(levels)) return(sprintf("%s(%s, %s)", kind, literal(values), literal(levels)))
  sprintf("%s(%s, 1:%d)", kind, literal(match(values, levels)), length(levels))
}

margins_of <- function(term) if (term$basis == "tensor") term$margins else list(term)

# For each margin of term j, its variables: xj, or xj_1, xj_2 and so on if the term has several.
variable_names <- function(term, j) {
  counts <- pmax(1, lengths(lapply(margins_of(term), `[[`, "x")))
  names <- if (sum(counts) == 1) paste0("x", j) else paste0("x", j, "_", seq_len(sum(counts)))
  unname(split(names, rep(seq_along(counts), counts)))
}

# Whether a term's knots are just the distinct rows of its variables.
has_knots_on_rows <- function(term, problem) {
  rows <- unique(do.call(cbind, problem$data[term$x]))
  knots <- matrix(term$knots, ncol = ncol(rows))
  nrow(knots) == nrow(rows) && nrow(unique(rbind(knots, rows))) == nrow(rows)
}

has_numeric_by <- function(term, problem) !is.null(term[["by"]]) && is.null(by_levels(term, problem))

# The levels of a factor `by` that have a curve of their own.
by_levels <- function(term, problem) {
  column <- if (length(term[["by"]])) problem$data[[term[["by"]]]]
  if (length(term$by_levels) || !is.character(column)) term$by_levels
  else setdiff(sort(column, method = "radix"), term$by_reference)
}

# Source for each variable of term j, by name. Its `by` is bj.
variables <- function(j, problem, table) {
  term <- problem$terms[[j]]
  rows <- problem[[table]]
  sources <- unlist(lapply(margins_of(term), function(margin) {
    if (margin$basis == "matrix") {
      sprintf("I(cbind(%s))", toString(sapply(rows[margin$columns], literal)))
    } else if (margin$basis %in% c("factor", "random")) {
      factor_source(rows[[margin$x]], unique(problem$data[[margin$x]]))
    } else {
      vapply(rows[margin$x], literal, "")
    }
  }))
  names(sources) <- unlist(variable_names(term, j))
  if (length(term[["by"]])) {
    require_that(length(term$by_reference) <= 1, "several reference levels")
    sources[paste0("b", j)] <- if (has_numeric_by(term, problem)) literal(rows[[term[["by"]]]]) else
      factor_source(rows[[term[["by"]]]], c(term$by_reference, by_levels(term, problem)),
                    if (length(term$by_reference)) "ordered" else "factor")
  }
  sources
}

# Define the data frames `d` and `new`, with each term's variables, y, w and the offset o.
load_data <- function(problem) {
  for (table in intersect(c("data", "predict"), names(problem))) {
    columns <- unlist(lapply(seq_along(problem$terms), variables, problem, table))
    others <- c(o = problem$offset)
    if (table == "data") others <- c(others, y = problem$response, w = problem$weights)
    columns <- c(columns, vapply(others, function(name) literal(problem[[table]][[name]]), ""))
    run("%s <- data.frame(\n  %s\n)", if (table == "data") "d" else "new",
        paste(names(columns), "=", columns, collapse = ",\n  "))
  }
}

# A replayed file need not keep to the capabilities, and no key may be silently ignored.
require_capable <- function(problem, options, can) {
  require_that(problem$link %in% can$families[[problem$family]], "this family and link")
  require_that(problem$intercept %in% can$intercept, "this intercept")
  require_that(length(problem$terms) %in% seq_len(min(can$max_terms, 100)), "this number of terms")
  require_that(is.null(problem$offset) || !isFALSE(can$offset), "an offset")
  require_that(is.null(options$select) || options$select %in% can$select, "this criterion")
  require_that(!identical(options$method, "backfit") || "method" %in% can$options, "backfitting")
  for (term in problem$terms) {
    require_that(term$basis %in% can$bases, "this basis")
    require_that(is.null(term[["by"]]) || isTRUE(can[["by"]]), "a `by` variable")
    require_that(!identical(term$lambda, "inf"), "an infinite lambda")
  }
}

# Turn a function that calls `run` and `report` into an adapter's `fit`.
scripted <- function(write) {
  function(problem, options) {
    case <<- list2env(list(names = new.env(parent = globalenv()), reply = list(), errors = list(),
                           ways = list(), values = setNames(list(), character())))
    case$selecting <- !is.null(options$select)
    case$tighten <- isTRUE(options$tighten)
    reply <- attempt({
      require_capable(problem, options, description$capabilities)
      write(problem, options)
      c(case$reply, Filter(length, list(errors = case$errors, other_ways = case$ways)))
    })
    if (reply$status %in% c("crashed", "refused")) {
      reply <- c(reply, case$reply[intersect(c("outside_contract", "without"), names(case$reply))])
      if (!isTRUE(case$library_raised)) {
        reply[c("status", "message")] <- list("crashed", paste("the adapter failed:", reply$message))
      }
    }
    setup <- paste(case$lines, collapse = "\n")
    c(reply, list(snippet = list(language = "r", setup = setup, values = case$values)))
  }
}
