# Writes mgcv.json: made-up data, and what mgcv makes of it. Run it in this folder.
library(mgcv)
set.seed(1)
n <- 36
x <- round(runif(n), 2)
g <- factor(sample(letters[1:5], n, TRUE))
h <- factor(sample(letters[1:4], n, TRUE))
f <- 0.5 * sin(5 * x) + 0.25 * (as.numeric(g) - 3) + 0.3 * (as.numeric(h) - 2)
knots <- c(min(x), 0.25, 0.5, 0.75, max(x))
responses <- lapply(list(
  count = rnbinom(n, mu = 3 * exp(1 + f), size = 4),
  amount = rTweedie(exp(f), 1.4, 0.6),
  positive = rgamma(n, 6, 6 / exp(1 + f)),
  share = rbeta(n, 12 * plogis(f), 12 * plogis(-f))
), round, 3)
fit <- function(name, family, response, method, gamma) {
  y <- responses[[response]]
  link <- family$link
  control <- gam.control(scalePenalty = FALSE, scale.est = "pearson", epsilon = 1e-12,
                         newton = list(conv.tol = 1e-11))
  b <- gam(y ~ s(x, bs = "cr", k = 5) + s(g, bs = "re") + s(h, bs = "re"), family = family,
           method = toupper(method), gamma = gamma, knots = list(x = knots), control = control)
  tests <- summary(b)$s.table
  list(family = name, link = link, response = response, method = method, gamma = gamma,
       sp = unname(b$sp), score = unname(b$gcv.ubre), fit = c(b$deviance, sum(b$edf)),
       parameter = if (is.null(b$family$getTheta)) NA else b$family$getTheta(TRUE),
       ref_df = unname(tests[, 2]), p = unname(tests[, 4]))
}
cases <- list(
  fit("gaussian", gaussian(), "positive", "ml", 1),
  fit("gaussian", gaussian("log"), "positive", "reml", 1.4),
  fit("nb", nb(), "count", "reml", 1),
  fit("nb", nb(link = "sqrt"), "count", "ml", 1),
  fit("tw", tw(), "amount", "reml", 1),
  fit("betar", betar(), "share", "ml", 1.2),
  fit("quasipoisson", quasipoisson(), "count", "reml", 1),
  fit("quasibinomial", quasibinomial("cloglog"), "share", "ml", 1),
  fit("inverse.gaussian", inverse.gaussian("log"), "positive", "reml", 1)
)
sample <- list(data = list(x = x, g = g, h = h), knots = knots, responses = responses, cases = cases)
writeLines(jsonlite::toJSON(sample, digits = 12, auto_unbox = TRUE, pretty = TRUE), "mgcv.json")
