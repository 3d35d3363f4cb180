# Fits real data with mgcv and scam, and writes a fit file for each model into a folder.
# Usage: Rscript audited_fits.R WRITER DATA FOLDER [PATTERN]. The audit's tests run it.
a <- commandArgs(TRUE)
source(a[1])
suppressMessages({ library(mgcv); library(scam) })
table <- function(name) read.csv(file.path(a[2], paste0(name, ".csv")), stringsAsFactors = TRUE)
for (name in c("brain", "wesdr", "chicago", "sitka", "co2s", "mpg", "csale", "CO2", "bird_move", "daphnia")) {
  assign(name, table(file.path("published", name)))
}
Wage <- table("Wage")
SAheart <- table("SAheart")
sitka$id.num <- factor(sitka$id.num)
daphnia$year_f <- factor(daphnia$year_f)
mcycle <- MASS::mcycle
Boston <- MASS::Boston
ozone <- na.omit(airquality)
swiss$share <- swiss$Agriculture / 100
states <- data.frame(state.x77, region = state.region, state.center, check.names = TRUE)
neighbours <- list(Northeast = 2:3, South = c(1, 3, 4), `North Central` = c(1, 2, 4), West = 2:3)
border <- list(list(x = c(-0.5, 7, 7, -0.5), y = c(-0.5, -0.5, 7, 7)))
inner <- expand.grid(x = 1:5 + 0.2, y = 1:5 + 0.3)

fits <- alist(
  trees = gam(Volume ~ s(Height) + s(Girth), Gamma(log), trees),
  trees_cr = gam(Volume ~ s(Height, bs = "cr") + s(Girth, bs = "cr"), Gamma, trees, gamma = 1.4),
  trees_surface = gam(Volume ~ s(Height, Girth, k = 25), Gamma(log), trees),
  trees_te = gam(Volume ~ te(Height, Girth, k = 5), Gamma(log), trees, method = "REML"),
  trees_inverse_gaussian = gam(Volume ~ s(Girth), inverse.gaussian(log), trees, method = "REML"),
  trees_log_link = gam(Volume ~ s(Girth) + Height, gaussian(log), trees),
  brain = gam(medFPQ ~ s(Y, X, k = 100), Gamma(log), brain),
  brain_ti = gam(medFPQ ~ s(Y, bs = "cr") + s(X, bs = "cr") + ti(X, Y, k = 6), Gamma(log), brain),
  wesdr = gam(ret ~ s(dur, k = 7) + s(gly, k = 7) + ti(dur, gly, k = 4), binomial, wesdr, select = TRUE, method = "ML"),
  wesdr_probit = gam(ret ~ s(dur) + s(bmi), binomial(probit), wesdr, method = "REML"),
  wesdr_cloglog = gam(ret ~ s(dur) + s(gly), binomial(cloglog), wesdr),
  chicago = gam(death ~ s(time, bs = "cr", k = 60) + pm10median + o3median + tmpd, poisson, chicago),
  chicago_bam = bam(death ~ s(time, bs = "cr", k = 60) + s(tmpd), poisson, chicago),
  chicago_discrete = bam(death ~ s(time, bs = "cr", k = 60) + s(tmpd), poisson, chicago, discrete = TRUE),
  chicago_nb = bam(death ~ s(time, bs = "cr", k = 30) + s(tmpd), nb(), chicago, discrete = TRUE),
  chicago_quasi = gam(death ~ s(time, bs = "cr", k = 20) + s(tmpd, bs = "ps"), quasipoisson, chicago, method = "REML"),
  sitka = gam(log.size ~ s(days) + ozone + ozone:days + s(days, id.num, bs = "fs", k = 4), data = droplevels(sitka[sitka$id.num %in% c(1:8, 60:67), ])),
  co2 = gam(co2 ~ s(month, bs = "cc") + s(c.month, bs = "cr", k = 150), data = co2s, knots = list(month = seq(1, 13, length = 10))),
  mcycle = gam(accel ~ s(times), data = mcycle),
  mcycle_adaptive = gam(accel ~ s(times, bs = "ad"), data = mcycle, method = "REML"),
  mcycle_fixed = gam(accel ~ s(times, k = 11, fx = TRUE, bs = "cr"), data = mcycle),
  mcycle_given = gam(accel ~ s(times, bs = "bs", sp = 2), data = mcycle, weights = rep(c(1, 2, 0, 0.5), length = 133)),
  mcycle_known_scale = gam(accel ~ s(times, bs = "gp"), data = mcycle, scale = 500),
  rail = gam(travel ~ s(Rail, bs = "re"), data = nlme::Rail, method = "REML"),
  mpg = gam(city.mpg ~ s(weight) + s(length) + s(price) + fuel + drive + style, data = mpg, method = "REML"),
  mpg_by = gam(city.mpg ~ s(weight, by = drive, k = 5) + drive, data = mpg, method = "REML"),
  mpg_id = gam(city.mpg ~ s(weight, by = drive, id = 1, k = 5) + s(length, bs = "ts") + drive, data = mpg, method = "ML"),
  mpg_bam = bam(city.mpg ~ s(weight) + te(length, price), data = mpg),
  csale = gam(purchase ~ s(n_acts) + s(bal_crdt_ratio) + s(mortgage_age), binomial, csale, method = "REML"),
  plants = gam(log(uptake) ~ s(log(conc), k = 5) + s(Plant_uo, bs = "re"), data = CO2, method = "REML"),
  plants_fs = gam(log(uptake) ~ s(log(conc), k = 5) + s(log(conc), Plant_uo, k = 5, bs = "fs"), data = CO2, method = "REML"),
  birds = gam(count ~ te(week, latitude, bs = c("cc", "tp"), k = 6), poisson, bird_move, knots = list(week = c(0, 52)), method = "REML"),
  birds_t2 = gam(count ~ t2(week, latitude, k = 4), poisson, bird_move, method = "REML"),
  birds_tweedie = gam(count ~ s(week) + s(latitude), tw(), bird_move),
  birds_tweedie_bam = bam(count ~ s(week) + s(latitude), tw(), bird_move),
  birds_tweedie_discrete = bam(count ~ s(week) + s(latitude), tw(), bird_move, discrete = TRUE),
  birds_tweedie_given = gam(count ~ s(week) + s(latitude), Tweedie(1.4), bird_move, method = "REML"),
  birds_tweedie_weighted = gam(count ~ s(week), tw(), bird_move, weights = latitude / 30),
  birds_nb = gam(count ~ s(week) + s(latitude), nb(), bird_move),
  birds_negbin = gam(count ~ s(week) + s(latitude), negbin(2), bird_move),
  daphnia = gam(density_adj ~ s(day, bs = "cc") + s(lake, bs = "re") + s(lake, year_f, bs = "re"), Gamma(log), daphnia, knots = list(day = c(0, 365)), method = "REML"),
  wage = gam(wage ~ s(year, k = 5) + s(age) + education, data = Wage),
  wage_discrete = bam(wage ~ s(year, k = 5) + s(age) + education, data = Wage, discrete = TRUE),
  wage_coarse = bam(wage ~ s(age, by = jobclass) + jobclass + te(year, age, k = 4), data = Wage, discrete = 20),
  wage_t2 = bam(wage ~ t2(year, age, k = 4), data = Wage),
  heart = gam(chd ~ s(sbp) + s(tobacco) + s(age) + famhist, binomial, SAheart, method = "REML"),
  heart_bam = bam(chd ~ s(ldl) + s(age) + famhist, binomial, SAheart),
  menarche = gam(cbind(Menarche, Total - Menarche) ~ s(Age), binomial, MASS::menarche),
  menarche_quasi = gam(cbind(Menarche, Total - Menarche) ~ s(Age), quasibinomial, MASS::menarche, method = "REML"),
  insurance = gam(Claims ~ District + Age + s(log(Holders), k = 4) + offset(log(Holders)), poisson, MASS::Insurance),
  quakes = gam(stations ~ s(mag) + s(depth), poisson(sqrt), quakes),
  ozone = gam(Ozone ~ s(Wind) + s(Temp), quasi(log, "mu^2"), ozone),
  swiss = gam(share ~ s(Education, k = 5) + s(Examination, k = 5), betar(), swiss),
  swiss_bam = bam(share ~ s(Education, k = 5) + Examination, betar(), swiss),
  boston = gam(medv ~ s(lstat) + s(rm) + te(lstat, rm, k = 4) + s(crim, bs = "ds"), data = Boston),
  boston_ridge = gam(medv ~ X + s(lstat), data = c(Boston, list(X = scale(Boston[1:5]))), paraPen = list(X = list(diag(5)))),
  states_mrf = gam(Murder ~ s(region, bs = "mrf", xt = list(nb = neighbours)) + s(Illiteracy, k = 5), data = states, method = "REML"),
  topo_soap = gam(z ~ s(x, y, bs = "so", k = 8, xt = list(bnd = border, nmax = 60)), data = MASS::topo, knots = inner, method = "REML"),
  quakes_sphere = gam(depth ~ s(lat, long, bs = "sos", k = 30), data = quakes),
  scam = scam(accel ~ s(times, bs = "ps", k = 15), data = mcycle),
  scam_gamma = scam(Volume ~ s(Girth) + s(Height, bs = "cr"), Gamma(log), trees)
)
for (name in grep(if (length(a) > 3) a[4] else "", names(fits), value = TRUE)) {
  try(write_fit(suppressWarnings(eval(fits[[name]])), file.path(a[3], paste0(name, ".json")), beside = TRUE))
}
