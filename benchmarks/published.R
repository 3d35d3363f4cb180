# The data of the published calls, and the peer's fit of one call. published.py runs this.
suppressMessages(library(mgcv))

simulated <- function(example, n = 400, ...) gamSim(example, n = n, verbose = FALSE, ...)
bump <- function(x, y) exp(-((x - 0.3)^2 + (y - 0.6)^2) / 0.1) - x * y

# Tables that are neither in R nor among the shared files are simulated, with the same columns.
make <- list(
  rail = function() data.frame(travel = nlme::Rail$travel, Rail = paste0("r", nlme::Rail$Rail)),
  normal = function() simulated(1, scale = 2),
  by_number = function() simulated(3),
  by_factor = function() transform(simulated(4), fac = paste0("f", fac)),
  nb = function() transform(simulated(1), y = rnbinom(400, size = 3, mu = exp(f / 5))),
  beta = function() within(simulated(1), y <- rbeta(400, 8 * plogis(f / 4 - 2), 8 * plogis(2 - f / 4))),
  noise = function() transform(simulated(1, 200, dist = "poisson", scale = 0.15), x4 = runif(200), x5 = runif(200)),
  hubble = function() within(data.frame(x = runif(24, 2, 22)), y <- 76 * x + rnorm(24, 0, 7 * sqrt(76 * x))),
  cairo = function() within(data.frame(time = 1:1000), {
    day.of.year <- time %% 365
    temp <- 70 + 12 * sin(time / 58) + rnorm(1000)
  }),
  mack = function() within(data.frame(lon = runif(600, -14, -1), lat = runif(600, 44, 58)), {
    b.depth <- exp(runif(600, 4, 8)); c.dist <- rexp(600, 2); temp.20m <- 30 - lat / 3 + rnorm(600)
    log.net.area <- rnorm(600, -1.5, 0.3)
    eta <- 3 + 2 * bump((lon + 14) / 13, (lat - 44) / 14) + sin(sqrt(b.depth) / 12) - c.dist / 2
    egg.count <- rTweedie(exp(eta + log.net.area), p = 1.3, phi = 3)
  }),
  bird = function() within(data.frame(e = runif(2000, 400, 700), n = runif(2000, 4100, 4650)), {
    crestlark <- rbinom(2000, 1, plogis(3 * bump((e - 400) / 300, (n - 4100) / 550) - 1))
  }),
  meuse = function() within(data.frame(x = runif(155, 178600, 181400), y = runif(155, 329700, 333600)), {
    dist <- rbeta(155, 1, 3); elev <- rnorm(155, 8, 1); landuse <- sample(paste0("u", 1:6), 155, TRUE)
    cadmium <- 4 * bump((x - 178600) / 2800, (y - 329700) / 3900) + 5 * exp(-5 * dist) - elev / 2 + rnorm(155)
    shift <- as.integer(factor(landuse))
    copper <- 30 + (30 + 8 * shift) * exp(-5 * dist) + 3 * sin(3 * shift) + rnorm(155, 0, 6)
  })
)

write_table <- function(name, path) {
  set.seed(1)
  write.csv(make[[name]](), path, row.names = FALSE)
}

# The conversion of sp is read from the manual, so that it is the manual's that is checked.
manual <- readLines(file.path(dirname(sys.frame(1)$ofile), "..", "docs", "formulas.md"))
first <- match("```r", manual)
eval(parse(text = manual[(first + 1):(first + match("```", manual[-seq_len(first)]) - 1)]))

# mgcv's fs penalises two orthogonal straight lines in each level, and rounding errors choose which.
# bs="trends" is the same smooth with the two that exactgam takes: the mean and the centred slope.
smooth.construct.trends.smooth.spec <- function(object, data, knots) {
  class(object) <- "fs.smooth.spec"
  smooth <- smooth.construct(object, data, knots)
  each <- diag(length(smooth$flev))
  k <- ncol(smooth$X) / nrow(each)
  lines <- (smooth$X %*% kronecker(rep(1, nrow(each)), diag(k)))[, c(k - 1, k)]
  level <- c(rep(0, k - 2), colMeans(lines))
  slope <- c(rep(0, k - 2), -level[k], level[k - 1])
  smooth$S[2:3] <- list(kronecker(each, level %o% level), kronecker(each, slope %o% slope))
  smooth
}

# `call` is the text of a call on the table `data`. A `seed` other than 0 shuffles its rows.
write_fit <- function(table, call, factors, path, seed) {
  data <- read.csv(table, stringsAsFactors = TRUE)
  data[factors] <- lapply(data[factors], factor)
  if (startsWith(call, "gam::")) s <- gam::s
  ns <- splines::ns
  given <- data
  set.seed(seed)
  if (seed) data <- data[sample(nrow(data)), ]
  seconds <- system.time(fit <- suppressWarnings(eval(parse(text = call))))
  band <- if (seed) predict(fit, given, se.fit = TRUE) else predict(fit, se.fit = TRUE)
  answer <- list(seconds = seconds[[1]] + seconds[[2]], estimate = c(band$fit), error = c(band$se.fit))
  if (inherits(fit, "gam")) {
    lambdas <- fit$sp / unlist(lapply(fit$smooth, penalty_units))[seq_along(fit$sp)]
    answer <- c(answer, list(criterion = unname(fit$gcv.ubre), lambdas = I(unname(lambdas))))
  }
  jsonlite::write_json(answer, path, digits = NA, auto_unbox = TRUE)
}
