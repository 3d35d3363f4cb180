# Time one R fitter on one workload: `Rscript r.R NAME FOLDER`. See python.py for the files.
arguments <- commandArgs(trailingOnly = TRUE)
name <- arguments[1]
setwd(arguments[2])
work <- jsonlite::fromJSON("work.json")
x <- matrix(readBin("x.bin", "double", work$rows * work$terms), ncol = work$terms, byrow = TRUE)
data <- setNames(as.data.frame(x), paste0("x", seq_len(work$terms) - 1))
data$y <- readBin("y.bin", "double", work$rows)
if (work$levels > 0) data$x0 <- factor(data$x0)
rm(x)
invisible(gc())

megabytes <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}
now <- function() as.numeric(Sys.time())

start <- now()
if (name == "smooth.spline") {
  fit <- function(data) smooth.spline(data$x0, data$y, all.knots = TRUE, tol = 1e-9,
                                      control.spar = list(high = 3))
  mean_of <- function(model, data) predict(model, data$x0)$y
} else {
  suppressMessages(library(mgcv))
  discrete <- name == "discrete bam"
  threads <- if (discrete) 2 else 1
  formula <- as.formula(sub("factor(x0)", "x0", work$formula, fixed = TRUE))
  fit <- function(data) bam(formula, family = get(work$family)(), data = data, discrete = discrete,
                            nthreads = threads)
  mean_of <- function(model, data) predict(model, data, type = "response", n.threads = threads)
}
predicting <- work$job == "predict"
if (predicting) model <- fit(data[1:10000, ])
job <- if (predicting) function() mean_of(model, data) else function() fit(data)
before <- megabytes("VmRSS")
cat("5", file = "/proc/self/clear_refs")
first <- now()
result <- job()
cold <- now() - start
times <- now() - first
memory <- megabytes("VmHWM") - before
while (sum(times[-1]) + min(times) < work$repeat_seconds && length(times) < 50) {
  start <- now()
  job()
  times <- c(times, now() - start)
}
sample <- seq(1, work$rows, by = work$stride)
writeBin(as.numeric(if (predicting) result[sample] else mean_of(result, data[sample, ])), "fitted.bin")
jsonlite::write_json(list(cold = cold, warm = min(times), memory = memory), "figures.json",
                     auto_unbox = TRUE, digits = NA)
