# Serves the protocol for an R adapter: Rscript serve.R ADAPTER.R MODE
#
# The adapter defines `description` and `fit(problem, options)`. It writes its library calls as
# source and passes them to `run` and `report`, so the snippet in a reply is the code that ran. Only
# numbers and the adapter's own words go into that source, never a name from the problem.

arguments <- commandArgs(trailingOnly = TRUE)
mode <- arguments[2]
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
require_that <- function(condition, what) {
  if (!condition) stop(errorCondition(what, class = "unsupported"))
}

# The value of an expression that the snippet has no need of.
peek <- function(expression) eval(str2expression(expression), case$names)

# Add a line, formatted as by sprintf, to the snippet and run it.
run <- function(...) {
  case$lines <- c(case$lines, sprintf(...))
  invisible(peek(sprintf(...)))
}

# Evaluate an expression for each result key.
report <- function(...) {
  expressions <- c(...)
  for (key in names(expressions)) {
    value <- run("%s", expressions[[key]]) # if it fails, the snippet must end with it
    case$lines <- head(case$lines, -1)
    case$reply[[key]] <- as.double(value)
    case$values[[key]] <- expressions[[key]]
  }
}

not_converged <- function() {
  case$reply$status <- "budget_exhausted"
  case$reply$message <- "the library did not converge"
}

# Source for the variable of a term: numbers, a matrix of them, or a factor of the levels' ranks.
variable <- function(term, problem, table) {
  if (term$basis == "matrix") {
    return(sprintf("I(cbind(%s))", toString(sapply(problem[[table]][term$columns], literal))))
  }
  values <- problem[[table]][[term$x]]
  if (!term$basis %in% c("factor", "random")) return(literal(values))
  levels <- unique(problem$data[[term$x]])
  require_that(length(levels) > 1 && all(values %in% levels), "one level, or an unseen one")
  sprintf("factor(%s, 1:%d)", literal(match(values, levels)), length(levels))
}

# Define the data frames `d` and `new`. Term j reads xj; the others are y, w and the offset o.
load_data <- function(problem) {
  for (table in intersect(c("data", "predict"), names(problem))) {
    columns <- sapply(problem$terms, variable, problem, table)
    names(columns) <- paste0("x", seq_along(columns))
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
    require_that(term$basis %in% can$bases && is.null(term[["by"]]), "this kind of term")
    require_that(!identical(term$lambda, "inf"), "an infinite lambda")
  }
}

answer <- function(request) {
  case <<- new.env()
  case$names <- new.env(parent = globalenv())
  case$reply <- list(status = "ok")
  case$values <- setNames(list(), character())
  deliberate <- FALSE
  tryCatch(
    withCallingHandlers(
      {
        require_capable(request$problem, request$options, description$capabilities)
        capture.output(fit(request$problem, request$options))
      },
      warning = function(w) {
        case$warnings <- union(case$warnings, conditionMessage(w))
        invokeRestart("muffleWarning")
      },
      # An error from a call of `stop` is a refusal. One from inside R is a crash.
      error = function(e) {
        stopped <- any(vapply(sys.calls(), function(call) identical(call[[1]], quote(stop)), NA))
        deliberate <<- stopped || grepl("singular|positive definite", conditionMessage(e))
      }
    ),
    unsupported = function(e) case$reply <- list(status = "unsupported", message = e$message),
    error = function(e) {
      status <- if (deliberate) "refused" else "crashed"
      case$reply <- list(status = status, message = conditionMessage(e))
    }
  )
  if (case$reply$status == "ok" && any(grepl("converge", case$warnings))) not_converged()
  snippet <- list(language = "r", setup = paste(case$lines, collapse = "\n"), values = case$values)
  c(case$reply, list(warnings = I(as.character(case$warnings)), snippet = snippet))
}

# jsonlite writes 15 digits at most, so doubles go as hexadecimal text.
encode <- function(value) {
  if (is.list(value)) value[] <- lapply(value, encode)
  if (is.double(value)) value[] <- sprintf("%a", value)
  value
}

invisible(loadNamespace("jsonlite"))
source(arguments[1], chdir = TRUE)
described <- jsonlite::toJSON(description, auto_unbox = TRUE, null = "null")
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  request <- jsonlite::parse_json(line, simplifyVector = TRUE, simplifyDataFrame = FALSE)
  reply <- if (request$op == "fit") encode(answer(request))
  writeLines(if (is.null(reply)) described else jsonlite::toJSON(reply, auto_unbox = TRUE))
  flush(stdout())
}
