# Serves the protocol for an adapter in R: Rscript serve.R FIT_FILE.R ADAPTER.R [MODE]
#
# The adapter defines `description` and `fit(problem)`, or `fit(problem, options)`, which returns a
# list of result keys. It may call `unsupported(why)`, and print or warn freely. A `model` in that
# list is sent as its `matrices`, by the audit's writer FIT_FILE.R.

arguments <- commandArgs(trailingOnly = TRUE)
mode <- arguments[3]
writer <- new.env()
source(arguments[1], local = writer)

unsupported <- function(why) stop(errorCondition(why, class = "unsupported"))

# Whether the error that is being signalled is a message for the user, rather than an accident. It
# is one if the adapter or a package other than base called `stop`, or if a matrix is singular.
is_refusal <- function(error) {
  stops <- Filter(function(k) identical(sys.function(k), stop), seq_len(sys.nframe()))
  callers <- lapply(sys.parents()[stops], function(k) topenv(sys.frame(k)))
  any(!vapply(callers, identical, NA, .BaseNamespaceEnv)) ||
    grepl("singular|positive definite|not positive$", conditionMessage(error))
}

# The reply that an expression gives, with its warnings, or the status that its error stands for.
attempt <- function(expression) {
  warned <- character()
  status <- "crashed"
  reply <- tryCatch(
    withCallingHandlers(
      expression,
      warning = function(w) {
        warned <<- c(warned, trimws(conditionMessage(w)))
        invokeRestart("muffleWarning")
      },
      error = function(e) if (is_refusal(e)) status <<- "refused"
    ),
    unsupported = function(e) list(status = "unsupported", message = conditionMessage(e)),
    error = function(e) list(status = status, message = conditionMessage(e))
  )
  if (is.null(reply[["status"]])) reply$status <- "ok"
  reply$warnings <- I(unique(c(warned, reply[["warnings"]])))
  reply
}

with_matrices <- function(reply) {
  if (!is.null(reply[["model"]])) reply$matrices <- writer$fit_record(reply[["model"]])
  for (key in intersect(c("matrices", "predicted_design"), names(reply))) {
    reply[[key]] <- structure(writer$to_json(reply[[key]], NULL), class = "json")
  }
  reply[names(reply) != "model"]
}

# jsonlite writes 15 digits at most, so doubles go as hexadecimal text.
encode <- function(value) {
  if (is.list(value)) value[] <- lapply(value, encode)
  if (length(dim(value)) == 1) value <- c(value)
  if (is.double(value)) value[] <- sprintf("%a", value)
  value
}

serve <- function(adapter) {
  invisible(loadNamespace("jsonlite"))
  capture.output(source(adapter, chdir = TRUE))
  said <- list(name = basename(adapter), version = "unknown", environment = R.version.string)
  said <- modifyList(said, get0("description", ifnotfound = list()), keep.null = TRUE)
  described <- jsonlite::toJSON(said, auto_unbox = TRUE, null = "null")
  input <- file("stdin", "r")
  while (length(line <- readLines(input, 1))) {
    request <- jsonlite::parse_json(line, simplifyVector = TRUE, simplifyDataFrame = FALSE)
    if (request$op == "fit") {
      given <- head(list(request$problem, request$options), length(formals(fit)))
      capture.output(reply <- attempt(with_matrices(as.list(do.call(fit, given)))))
    }
    writeLines(if (request$op != "fit") described else
      jsonlite::toJSON(encode(reply), auto_unbox = TRUE, null = "null", json_verbatim = TRUE))
    flush(stdout())
  }
}

serve(arguments[2])
