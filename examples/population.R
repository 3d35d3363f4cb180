# A default mgcv fit that silently goes wrong. Run it, and then: exactgam audit model.rds
set.seed(1)
d <- data.frame(pop = runif(500, 1e5, 1.4e9), z = runif(500))
d$y <- d$pop / 1e9 + 3 * sin(6 * d$z) + rnorm(500)
saveRDS(mgcv::gam(y ~ pop + s(z), data = d), "model.rds")
