<?xml version="1.0" encoding="utf-8"?>
<!-- exactgam-report -->
<testsuites name="exactgam" tests="885" failures="206" errors="0" skipped="362">
  <testsuite name="cpu 0.1.0" time="27.4" tests="59" failures="0" errors="0" skipped="1">
    <properties>
      <property name="version" value="0.1.0" />
      <property name="hardware" value="x86_64 CPU" />
      <property name="seed" value="0" />
      <property name="digits" value="12" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.cpu" name="run">
      <system-out>passed: 1,360 cases at 12 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="basis.span">
      <system-out>pass: 24 pass; at least 15.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="basis.degree">
      <system-out>pass: 28 pass; at least 14.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="basis.knots">
      <system-out>pass: 30 pass; at least 15.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="penalty.strength">
      <system-out>pass: 40 pass; at least 14.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="penalty.order">
      <system-out>pass: 48 pass; at least 14.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="penalty.null_space">
      <system-out>pass: 32 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.fitted">
      <system-out>pass: 440 pass; at least 7.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.interactions">
      <system-out>pass: 30 pass; at least 15.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.weights">
      <system-out>pass: 40 pass; at least 14.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.ties">
      <system-out>pass: 32 pass; at least 15.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.near_ties">
      <system-out>pass: 24 pass; at least 15.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.wide">
      <system-out>pass: 40 pass; at least 15.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.many_rows">
      <system-out>pass: 6 pass; at least 15.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.small_lambda">
      <system-out>pass: 32 pass; at least 15.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.large_lambda">
      <system-out>pass: 48 pass; at least 15.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.mixed_lambda">
      <system-out>pass: 32 pass; at least 15.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.combined">
      <system-out>pass: 48 pass; at least 7.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="concurvity.exact">
      <system-out>pass: 39 pass, 1 undecided; at least 15.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="concurvity.near">
      <system-out>pass: 32 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="invariance.x_units">
      <system-out>pass: 12 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="invariance.x_shift">
      <system-out>pass: 12 pass; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 14.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="invariance.y_shift">
      <system-out>pass: 12 pass; at least 7.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="invariance.weight_units">
      <system-out>pass: 12 pass; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="invariance.term_order">
      <system-out>pass: 12 pass; at least 15.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="invariance.repeated_rows">
      <system-out>pass: 12 pass; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="invariance.zero_weight_rows">
      <system-out>pass: 12 pass; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.components">
      <system-out>pass: 1,259 pass, 18 undecided; at least 6.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.coefficients">
      <system-out>pass: 1,234 pass; at least 6.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="solve.objective">
      <system-out>pass: 1,294 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="uniqueness.verdict">
      <system-out>pass: 1,351 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="uniqueness.witness">
      <system-out>pass: 64 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="uniqueness.nulls">
      <system-out>pass: 1,351 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="prediction.inside">
      <system-out>pass: 639 pass; at least 6.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="prediction.outside">
      <system-out>pass: 54 pass; at least 14.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="edf.total">
      <system-out>pass: 1,294 pass; at least 12.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="edf.terms">
      <system-out>pass: 1,240 pass; at least 12.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="edf.variance">
      <system-out>pass: 1,294 pass; at least 12.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="covariance.scale">
      <system-out>pass: 1,238 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="covariance.standard_errors">
      <system-out>pass: 1,213 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="concurvity.index">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.cpu" name="criteria.gcv">
      <system-out>pass: 1,294 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="criteria.likelihood">
      <system-out>pass: 1,213 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="selection.optimum">
      <system-out>pass: 18 pass; at least 15.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="selection.flat">
      <system-out>pass: 8 pass; at least 15.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="selection.units">
      <system-out>pass: 12 pass; at least 10.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="selection.families">
      <system-out>pass: 4 pass; at least 13.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="families.binomial">
      <system-out>pass: 43 pass; at least 14.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="families.poisson">
      <system-out>pass: 33 pass; at least 13.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="families.gamma">
      <system-out>pass: 40 pass; at least 14.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="certificates.sound">
      <system-out>pass: 1,156 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="certificates.useful">
      <system-out>pass: 1,080 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="uniqueness.any_start">
      <system-out>pass: 27 pass; at least 6.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="convergence.status">
      <system-out>pass: 72 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="certificates.descent">
      <system-out>pass: 78 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="convergence.iterates">
      <system-out>pass: 16 pass; at least 16.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cpu" name="convergence.no_minimiser">
      <system-out>pass: 8 pass</system-out>
    </testcase>
  </testsuite>
  <testsuite name="pygam 0.12.0" time="39.9" tests="59" failures="27" errors="0" skipped="22">
    <properties>
      <property name="version" value="0.12.0" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.pygam" name="run">
      <system-out>failed: 1,245 cases at 6 digits; the first failing stage is basis</system-out>
    </testcase>
    <testcase classname="exactgam.pygam" name="basis.span">
      <failure message="fail: 20 pass, 4 wrong; at least 5.2 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="basis.degree">
      <failure message="fail: 25 pass, 3 wrong; at least 5.5 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="basis.knots">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="penalty.strength">
      <system-out>pass: 40 pass; at least 7.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.pygam" name="penalty.order">
      <failure message="fail: 44 pass, 4 wrong; at least 2.2 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.488385618164157; the right value is 4.599999999999998 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="penalty.null_space">
      <failure message="fail: 13 pass, 9 wrong, 10 refused; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.488385618164157; the right value is 4.599999999999998 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json

wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.fitted">
      <failure message="fail: 350 pass, 56 wrong, 4 refused; at least 0.0 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json

wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json

wrong: The fitted values are wrong with fewer rows than coefficients [wrong:fitted:wide]
fitted, entry 2, is 1.4940924946691507; the right value is 3 ± 1e-06
Minimal problem (2 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-3, -2, -1, 0, 1, 2, 3, 4], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1],
    "y": [1, 3]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-wide-27207882.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-wide-27207882.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.interactions">
      <system-out>pass: 30 pass; at least 7.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.weights">
      <failure message="fail: 37 pass, 3 wrong; at least 0.0 digits">wrong: The fitted values are wrong with fewer rows than coefficients [wrong:fitted:wide]
fitted, entry 2, is 1.4940924946691507; the right value is 3 ± 1e-06
Minimal problem (2 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-3, -2, -1, 0, 1, 2, 3, 4], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1],
    "y": [1, 3]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-wide-27207882.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-wide-27207882.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.ties">
      <system-out>pass: 32 pass; at least 7.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.near_ties">
      <failure message="fail: 21 pass, 3 wrong; at least 5.2 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.wide">
      <failure message="fail: 7 pass, 29 wrong, 4 refused; at least 0.0 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json

wrong: The fitted values are wrong with fewer rows than coefficients [wrong:fitted:wide]
fitted, entry 2, is 1.4940924946691507; the right value is 3 ± 1e-06
Minimal problem (2 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-3, -2, -1, 0, 1, 2, 3, 4], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1],
    "y": [1, 3]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-wide-27207882.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-wide-27207882.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.many_rows">
      <system-out>pass: 6 pass; at least 8.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.small_lambda">
      <failure message="fail: 16 pass, 16 wrong; at least 4.3 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.large_lambda">
      <failure message="fail: 7 pass, 26 wrong, 15 refused; at least 0.2 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.488385618164157; the right value is 4.599999999999998 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json

wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.mixed_lambda">
      <failure message="fail: 3 pass, 17 wrong, 12 refused; at least 0.0 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.488385618164157; the right value is 4.599999999999998 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json

wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.combined">
      <failure message="fail: 12 pass, 24 wrong, 12 refused; at least 0.0 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.488385618164157; the right value is 4.599999999999998 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json

wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json

wrong: The fitted values are wrong with fewer rows than coefficients [wrong:fitted:wide]
fitted, entry 2, is 1.4940924946691507; the right value is 3 ± 1e-06
Minimal problem (2 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-3, -2, -1, 0, 1, 2, 3, 4], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1],
    "y": [1, 3]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-wide-27207882.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-wide-27207882.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="concurvity.exact">
      <failure message="fail: 27 pass, 6 wrong, 7 refused; at least 2.5 digits">wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="concurvity.near">
      <failure message="fail: 32 wrong; at least 0.2 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json

wrong: The fitted values are wrong with weights and near concurvity and several terms [wrong:fitted:near_concurvity+several_terms+weights]
fitted, entry 6, is 5.320869236657213; the right value is 3.83983658658004 ± 2.9e-06
Minimal problem (8 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-21, -14, -7, 0, 7, 14, 21, 28], "penalty": {"difference": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [-21.00000035762786865234375, -14.0000002384185791015625, -7.00000011920928955078125, 0, 7.00000011920928955078125, 14.0000002384185791015625, 21.00000035762786865234375, 28.000000476837158203125], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7],
    "u": [0, 1, 2.000000059604644775390625, 3, 4, 5.00000011920928955078125, 6, 7.00000011920928955078125],
    "y": [4, 5, 7, 8, 7, 3, 5, 6],
    "w": [2.100000000000000088817841970012523233890533447265625, 1.1999999999999999555910790149937383830547332763671875, 0.90000000000000002220446049250313080847263336181640625, 1.6999999999999999555910790149937383830547332763671875, 3, 3.20000000000000017763568394002504646778106689453125, 1.899999999999999911182158029987476766109466552734375, 0.90000000000000002220446049250313080847263336181640625]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-near-concurvity-several-terms-weights-a97e79d5.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-near-concurvity-several-terms-weights-a97e79d5.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="invariance.x_units">
      <failure message="fail: 9 pass, 3 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="invariance.x_shift">
      <failure message="fail: 9 pass, 3 wrong; at least 0.4 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 7.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.pygam" name="invariance.y_shift">
      <failure message="fail: 12 wrong; at least 0.1 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json

wrong: The fitted values are wrong with weights and y far from 0 and several terms and a linear term [wrong:fitted:linear+several_terms+shifted_y+weights]
fitted, entry 2, is 1000000002.7491238; the right value is 1000000004.1014116 ± 3.9e-06
Minimal problem (13 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-75, -50, -25, 0, 25, 50, 75, 100], "penalty": {"difference": 2}, "lambda": 1},
    {"basis": "linear", "x": "u"}
  ],
  "data": {
    "x": [0, 2, 3, 5, 7, 9, 10, 12, 15, 17, 19, 22, 25],
    "u": [10, 5, 19, 13, 21, 14, 16, 11, 0, 8, 2, 1, 6],
    "y": [1000000005, 1000000003, 1000000007, 1000000009, 1000000009, 1000000007, 1000000008, 1000000007, 1000000004, 1000000003, 1000000005, 1000000005, 1000000004],
    "w": [4, 1, 4, 1, 4, 2, 2, 2, 4, 1, 2, 2, 1]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-linear-several-terms-shifted-y-weights-015f72bd.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-linear-several-terms-shifted-y-weights-015f72bd.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="invariance.weight_units">
      <failure message="fail: 2 pass, 10 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 7.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.pygam" name="invariance.term_order">
      <system-out>pass: 12 pass; at least 7.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.pygam" name="invariance.repeated_rows">
      <system-out>pass: 12 pass; at least 7.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.pygam" name="invariance.zero_weight_rows">
      <system-out>pass: 12 pass; at least 7.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.components">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="solve.objective">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="uniqueness.verdict">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="uniqueness.witness">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="prediction.inside">
      <failure message="fail: 442 pass, 80 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json

wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json

wrong: Predictions are wrong with fewer rows than coefficients and a tiny λ [wrong:predicted:tiny_lambda+wide]
predicted is 1.7605229638534534; the right value is 1.75 ± 1e-06
Minimal problem (2 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-3, -2, -1, 0, 1, 2, 3, 4], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1],
    "y": [1, 3]
  },
  "predict": {
    "x": [0.375]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-predicted-tiny-lambda-wide-51870d3c.json --digits 6
exactgam solve reports/problems/pygam-wrong-predicted-tiny-lambda-wide-51870d3c.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="prediction.outside">
      <failure message="fail: 34 pass, 10 wrong, 7 unsupported; at least 0.0 digits">wrong: Predictions are wrong with new x outside the domain and the binomial family [wrong:predicted:binomial+extrapolation]
predicted, entry 2, is NaN; the right value is 1 ± 6e-07
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "binomial",
  "link": "logit",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 0, 0, 1, 0]
  },
  "predict": {
    "x": [8192, -8192]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-predicted-binomial-extrapolation-3b1ec17f.json --digits 6
exactgam solve reports/problems/pygam-wrong-predicted-binomial-extrapolation-3b1ec17f.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="edf.total">
      <failure message="fail: 874 pass, 158 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.488385618164157; the right value is 4.599999999999998 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json

wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json

wrong: The fitted values are wrong with fewer rows than coefficients [wrong:fitted:wide]
fitted, entry 2, is 1.4940924946691507; the right value is 3 ± 1e-06
Minimal problem (2 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-3, -2, -1, 0, 1, 2, 3, 4], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1],
    "y": [1, 3]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-wide-27207882.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-wide-27207882.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="edf.terms">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="covariance.scale">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="covariance.standard_errors">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.pygam" name="concurvity.index">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="criteria.gcv">
      <failure message="fail: 14 pass, 246 wrong, 744 convention, 1 unsupported; at least 0.0 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json

wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json

wrong: Undeclared: UBRE adds twice the scale for taking it away [wrong:ubre_adds_scale]
ubre is 3.412921270045418; the right value is 0.41292129467568084 ± 1.7e-06
To 7.8 digits this is the exact answer to another problem (ubre_adds_scale, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "poisson",
  "link": "log",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ubre-adds-scale-61af7296.json --digits 6
exactgam solve reports/problems/pygam-wrong-ubre-adds-scale-61af7296.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="criteria.likelihood">
      <failure message="fail: 473 pass, 409 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json

wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json

wrong: `log_likelihood` is wrong with weights [wrong:log_likelihood:weights]
log_likelihood is -6.92268035889788; the right value is -6.1751302276982205 ± 1.8e-05
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-log-likelihood-weights-645b0315.json --digits 6
exactgam solve reports/problems/pygam-wrong-log-likelihood-weights-645b0315.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="selection.optimum">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="selection.flat">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="selection.units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="selection.families">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="families.binomial">
      <failure message="fail: 37 pass, 2 wrong, 27 unsupported; at least 2.2 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.488385618164157; the right value is 4.599999999999998 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json

wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="families.poisson">
      <failure message="fail: 28 pass, 2 wrong, 5 refused; at least 2.9 digits">wrong: Undeclared: a ridge of 0.009 is put on every coefficient, the intercept included [wrong:other_ridge]
fitted, entry 5, is 4.488223305123801; the right value is 4.599999999980273 ± 2e-06
To 8.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 100000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-other-ridge-d1f04cb4.json --digits 6
exactgam solve reports/problems/pygam-wrong-other-ridge-d1f04cb4.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="families.gamma">
      <failure message="fail: 30 pass, 3 wrong; at least 2.4 digits">wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
fitted, entry 4, is 4.142854664960131; the right value is 4.142857141812245 ± 2e-06
To 14.6 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-ridge-c9c7792b.json --digits 6
exactgam solve reports/problems/pygam-wrong-ridge-c9c7792b.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.488385618164157; the right value is 4.599999999999998 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json --digits 6
exactgam solve reports/problems/pygam-wrong-fitted-large-lambda-24cc3b2f.json</failure>
    </testcase>
    <testcase classname="exactgam.pygam" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="certificates.useful">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.pygam" name="convergence.no_minimiser">
      <failure message="fail: 7 pass, 2 wrong">wrong: A fit with no minimiser is reported as converged with a linear term and the binomial family [wrong:minimiser:binomial+linear]
no minimiser exists, yet the status is ok
Minimal problem (3 rows, 2 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "binomial",
  "link": "logit",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"}
  ],
  "data": {
    "x": [0, 1, 2],
    "y": [1, 0, 0]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-minimiser-binomial-linear-fce0d730.json --digits 6
exactgam solve reports/problems/pygam-wrong-minimiser-binomial-linear-fce0d730.json

wrong: A fit with no minimiser is reported as converged with a factor and the binomial family [wrong:minimiser:binomial+factor]
no minimiser exists, yet the status is ok
Minimal problem (4 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "binomial",
  "link": "logit",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "factor", "x": "g1", "levels": ["a", "b", "c"]}
  ],
  "data": {
    "g1": ["b", "a", "a", "c"],
    "y": [1, 0, 0, 1]
  }
}
exactgam check pygam --replay reports/problems/pygam-wrong-minimiser-binomial-factor-2a191310.json --digits 6
exactgam solve reports/problems/pygam-wrong-minimiser-binomial-factor-2a191310.json</failure>
    </testcase>
  </testsuite>
  <testsuite name="statsmodels 0.15.0" time="60.3" tests="59" failures="30" errors="0" skipped="20">
    <properties>
      <property name="version" value="0.15.0" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.statsmodels" name="run">
      <system-out>failed: 1,643 cases at 6 digits; the first failing stage is basis</system-out>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="basis.span">
      <system-out>pass: 24 pass, 21 unsupported; at least 13.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="basis.degree">
      <failure message="fail: 14 pass, 14 wrong; at least 0.3 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a degree other than 3 [wrong:fitted:other_degree]
fitted, entry 4, is 3.8800675675675667; the right value is 3.8848484848484848 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 2, "knots": [0, 0, 0, 2, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-other-degree-892ca348.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-other-degree-892ca348.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="basis.knots">
      <system-out>pass: 15 pass, 75 unsupported; at least 14.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="penalty.strength">
      <failure message="fail: 34 pass, 6 wrong, 25 unsupported; at least 0.3 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="penalty.order">
      <failure message="fail: 20 pass, 28 wrong; at least 0.4 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a degree other than 3 [wrong:fitted:other_degree]
fitted, entry 4, is 3.8800675675675667; the right value is 3.8848484848484848 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 2, "knots": [0, 0, 0, 2, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-other-degree-892ca348.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-other-degree-892ca348.json

wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="penalty.null_space">
      <failure message="fail: 7 pass, 11 wrong, 14 refused; at least 0.0 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 2.999999999999961; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json

wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.fitted">
      <failure message="fail: 122 pass, 244 wrong, 8 refused, 65 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 2.999999999999961; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json

wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json

wrong: The fitted values are wrong with y far from 0 and several terms and a linear term [wrong:fitted:linear+several_terms+shifted_y]
fitted, entry 10, is 1000000002.5933397; the right value is 1000000002.5933626 ± 7.6e-06
Minimal problem (10 rows, 8 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [0, 0, 0, 0, 9, 9, 9, 9], "penalty": {"derivative": 2}, "lambda": 1},
    {"basis": "bspline", "x": "v", "degree": 3, "knots": [0, 0, 0, 0, 9, 9, 9, 9], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
    "u": [3, 1, 4, 2, 9, 8, 7, 6, 5, 0],
    "v": [0, 2, 7, 9, 8, 1, 4, 5, 3, 6],
    "y": [1000000001, 1000000003, 1000000002, 1000000005, 1000000004, 1000000007, 1000000009, 1000000008, 1000000006, 1000000002]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-linear-several-terms-shifted-y-0ccabf47.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-linear-several-terms-shifted-y-0ccabf47.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.interactions">
      <failure message="fail: 5 pass, 25 wrong; at least 0.2 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.weights">
      <failure message="fail: 40 wrong, 8 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.ties">
      <failure message="fail: 15 pass, 17 wrong, 6 unsupported; at least 0.4 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.near_ties">
      <failure message="fail: 8 pass, 16 wrong, 8 unsupported; at least 0.2 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.wide">
      <failure message="fail: 13 pass, 20 wrong, 7 refused, 10 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 2.999999999999961; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json

wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.many_rows">
      <failure message="fail: 5 pass, 1 wrong, 1 unsupported; at least 1.0 digits">wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.small_lambda">
      <failure message="fail: 13 pass, 19 wrong, 15 unsupported; at least 0.4 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.large_lambda">
      <failure message="fail: 11 pass, 37 wrong, 5 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 2.999999999999961; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json

wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.mixed_lambda">
      <failure message="fail: 11 pass, 21 wrong, 63 unsupported; at least 0.2 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 2.999999999999961; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.combined">
      <failure message="fail: 6 pass, 41 wrong, 1 refused, 10 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 2.999999999999961; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="concurvity.exact">
      <failure message="fail: 16 pass, 24 wrong, 29 unsupported; at least 0.1 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 2.999999999999961; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json

wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="concurvity.near">
      <failure message="fail: 16 pass, 16 wrong, 32 unsupported; at least 0.3 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="invariance.x_units">
      <system-out>pass: 4 pass; at least 14.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="invariance.x_shift">
      <failure message="fail: 5 pass, 1 wrong; at least 0.6 digits">wrong: The fitted values are wrong with x far from 0 and several terms and a linear term [wrong:fitted:linear+several_terms+shifted_x]
fitted, entry 1, is 2.519985669082594; the right value is 0.9898193474752338 ± 6.1e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [1000000000, 1000000000, 1000000000, 1000000000, 1000000005, 1000000005, 1000000005, 1000000005], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [1000000000, 1000000001, 1000000002, 1000000003, 1000000004, 1000000005],
    "u": [1000000003, 1000000001, 1000000004, 1000000002, 1000000005, 1000000000],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-linear-several-terms-shifted-x-456f82dd.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-linear-several-terms-shifted-x-456f82dd.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="invariance.y_units">
      <system-out>pass: 3 pass, 2 refused; at least 14.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="invariance.y_shift">
      <system-out>pass: 4 pass; at least 6.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="invariance.weight_units">
      <failure message="fail: 3 wrong; at least 0.2 digits">wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="invariance.row_order">
      <system-out>pass: 7 pass; at least 14.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="invariance.term_order">
      <system-out>pass: 2 pass; at least 14.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="invariance.repeated_rows">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="invariance.zero_weight_rows">
      <failure message="fail: 4 wrong; at least 0.2 digits">wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.components">
      <skipped message="ungraded: 4 unsupported" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.coefficients">
      <skipped message="ungraded: 3 unsupported" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="solve.objective">
      <failure message="fail: 421 pass, 5 wrong, 3 unsupported; at least 0.8 digits">wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="uniqueness.verdict">
      <skipped message="ungraded: 19 unsupported" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="uniqueness.witness">
      <skipped message="ungraded: 9 unsupported" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="uniqueness.nulls">
      <skipped message="ungraded: 2 unsupported" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="prediction.inside">
      <failure message="fail: 209 pass, 173 wrong, 13 unsupported; at least 0.0 digits">wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json

wrong: Predictions are wrong with fewer rows than coefficients and knots beyond the domain and several terms [wrong:predicted:several_terms+unclamped+wide]
predicted is 3.0356310950257073; the right value is 3.0048326880530976 ± 2.3e-06
Minimal problem (4 rows, 8 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 1.5, 3, 3, 3, 3], "penalty": {"derivative": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [-9, -6, -3, 0, 3, 6, 9, 12], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "u": [3, 1, 2, 0],
    "y": [1, 3, 2, 5]
  },
  "predict": {
    "x": [1.125],
    "u": [1.125]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-predicted-several-terms-unclamped-wide-c4a25548.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-predicted-several-terms-unclamped-wide-c4a25548.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="prediction.outside">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="edf.total">
      <failure message="fail: 373 pass, 42 wrong, 1 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 2.999999999999961; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json

wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json

wrong: `edf` is wrong with fewer rows than coefficients [wrong:edf:wide]
edf is NaN; the right value is 2.076923076923077 ± 1e-06
Minimal problem (3 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2, 2, 2, 2], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2],
    "y": [1, 3, 2]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-edf-wide-f98c619a.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-edf-wide-f98c619a.json

wrong: `edf` is wrong with near concurvity and several terms [wrong:edf:near_concurvity+several_terms]
edf is 4.443276374360721; the right value is 4.441206480581026 ± 1e-06
Minimal problem (8 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 7, 7, 7, 7], "penalty": {"derivative": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 7.00000095367431640625, 7.00000095367431640625, 7.00000095367431640625, 7.00000095367431640625], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5, 6.0000019073486328125, 7.00000095367431640625],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-edf-near-concurvity-several-terms-83ea9f5a.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-edf-near-concurvity-several-terms-83ea9f5a.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="edf.terms">
      <skipped message="ungraded: 11 unsupported" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="edf.variance">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="covariance.scale">
      <failure message="fail: 378 pass, 11 wrong, 3 unsupported; at least 0.8 digits">wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="covariance.standard_errors">
      <failure message="fail: 373 pass, 15 wrong, 4 unsupported; at least 2.4 digits">wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="concurvity.index">
      <skipped message="ungraded: 8 unsupported" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="criteria.gcv">
      <failure message="fail: 15 wrong, 354 convention, 6 unsupported; at least 0.8 digits">wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="criteria.likelihood">
      <failure message="fail: 377 pass, 2 wrong, 5 unsupported; at least 2.6 digits">wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="selection.optimum">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="selection.flat">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="selection.units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="selection.families">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="families.binomial">
      <failure message="fail: 7 pass, 22 wrong, 2 refused, 8 unsupported; at least 0.2 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 2.999999999999961; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="families.poisson">
      <failure message="fail: 8 pass, 22 wrong, 1 refused, 21 unsupported; at least 0.2 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 2.999999999999961; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json

wrong: Undeclared: a ridge of 0.00993 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4139929807788456; the right value is 1.3999999999999975 ± 2e-06
To 15.2 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-other-ridge-f740e8f5.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="families.gamma">
      <failure message="fail: 15 pass, 19 wrong, 1 refused, 19 unsupported; at least 0.2 digits">wrong: The fitted values are wrong with knots beyond the domain [wrong:fitted:unclamped]
fitted, entry 5, is 4.568232107144877; the right value is 4.45968992248062 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-unclamped-e7522646.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 2.999999999999961; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-fitted-large-lambda-57b60b02.json

wrong: Undeclared: the weights are ignored [wrong:weights_ignored]
fitted, entry 4, is 3.88062015503876; the right value is 3.3737239236573457 ± 2e-06
To 15.3 digits this is the exact answer to another problem (weights_ignored, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4, 4, 4, 4], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 4, 4, 1, 4]
  }
}
exactgam check statsmodels --replay reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json --digits 6
exactgam solve reports/problems/statsmodels-wrong-weights-ignored-722f1e8d.json</failure>
    </testcase>
    <testcase classname="exactgam.statsmodels" name="certificates.sound">
      <skipped message="ungraded: 13 unsupported" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="certificates.useful">
      <skipped message="ungraded: 4 unsupported" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statsmodels" name="convergence.no_minimiser">
      <system-out>pass: 8 pass, 8 unsupported</system-out>
    </testcase>
  </testsuite>
  <testsuite name="statgpu 0.3.0" time="22.7" tests="59" failures="15" errors="0" skipped="27">
    <properties>
      <property name="version" value="0.3.0" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.statgpu" name="run">
      <system-out>failed: 1,050 cases at 6 digits; the first failing stage is penalty</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="basis.span">
      <system-out>pass: 24 pass; at least 8.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="basis.degree">
      <system-out>pass: 28 pass; at least 8.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="basis.knots">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="penalty.strength">
      <system-out>pass: 40 pass; at least 8.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="penalty.order">
      <failure message="fail: 30 pass, 18 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="penalty.null_space">
      <failure message="fail: 14 pass, 18 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.fitted">
      <failure message="fail: 367 pass, 72 wrong, 2 refused, 1 undecided; at least 0.0 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.interactions">
      <system-out>pass: 30 pass; at least 7.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.weights">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.ties">
      <system-out>pass: 21 pass, 11 refused; at least 8.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.near_ties">
      <system-out>pass: 24 pass; at least 7.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.wide">
      <failure message="fail: 29 pass, 11 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.many_rows">
      <system-out>pass: 6 pass; at least 9.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.small_lambda">
      <system-out>pass: 32 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.large_lambda">
      <failure message="fail: 48 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.mixed_lambda">
      <failure message="fail: 17 pass, 15 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.combined">
      <failure message="fail: 13 pass, 25 wrong, 10 refused; at least 0.0 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="concurvity.exact">
      <failure message="fail: 26 pass, 9 wrong, 5 undecided; at least 0.0 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="concurvity.near">
      <failure message="fail: 32 wrong; at least 0.2 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="invariance.x_units">
      <system-out>pass: 12 pass; at least 8.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="invariance.x_shift">
      <system-out>pass: 12 pass; at least 8.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 7.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="invariance.y_shift">
      <failure message="fail: 12 wrong; at least 0.5 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="invariance.weight_units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 8.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="invariance.term_order">
      <system-out>pass: 12 pass; at least 7.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="invariance.repeated_rows">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="invariance.zero_weight_rows">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.components">
      <failure message="fail: 800 pass, 221 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="solve.objective">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="uniqueness.verdict">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="uniqueness.witness">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="prediction.inside">
      <failure message="fail: 359 pass, 134 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json

wrong: Predictions are wrong with fewer rows than coefficients and a tiny λ and y far from 0 [wrong:predicted:shifted_y+tiny_lambda+wide]
predicted is 1002.9332759149752; the right value is 1002.8436351102928 ± 1e-06
Minimal problem (3 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 1, 2, 2, 2, 2], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2],
    "y": [1001, 1003, 1002]
  },
  "predict": {
    "x": [0.75]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-predicted-shifted-y-tiny-lambda-wide-9ca01cae.json --digits 6
exactgam solve reports/problems/statgpu-wrong-predicted-shifted-y-tiny-lambda-wide-9ca01cae.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="prediction.outside">
      <failure message="fail: 48 wrong; at least 0.0 digits">wrong: Undeclared: outside its domain a term's basis is zero [wrong:extrapolate_zero]
predicted, entry 1, is 3.6655064394604286; the right value is 9.041367116969225 ± 5.4e-06
To 7.1 digits this is the exact answer to another problem (extrapolate_zero, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  },
  "predict": {
    "x": [6.25, -0.625, 2.5, 5.000000004656612873077392578125]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-extrapolate-zero-0dd26fc7.json --digits 6
exactgam solve reports/problems/statgpu-wrong-extrapolate-zero-0dd26fc7.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="edf.total">
      <failure message="fail: 796 pass, 225 wrong; at least 0.0 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json

wrong: `edf` is wrong [wrong:edf]
edf is 3.7145383814116837; the right value is 3.71453729327212 ± 1e-06
Minimal problem (23 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 19.25, 38.5, 38.5, 38.5, 38.5], "penalty": {"difference": 2}, "lambda": 0.125}
  ],
  "data": {
    "x": [3.25, 16.25, 38.5, 29.75, 9.25, 38.375, 4.25, 0, 8.75, 23.5, 38.25, 30, 34.75, 3.125, 27.5, 27.375, 34.875, 6.625, 3.375, 13.5, 20.625, 35, 13.25],
    "y": [7.17999999999999971578290569595992565155029296875, 5.45000000000000017763568394002504646778106689453125, 5.9000000000000003552713678800500929355621337890625, 4.61000000000000031974423109204508364200592041015625, 8.410000000000000142108547152020037174224853515625, 6.11000000000000031974423109204508364200592041015625, 5.0999999999999996447286321199499070644378662109375, 3.470000000000000195399252334027551114559173583984375, 5.63999999999999968025576890795491635799407958984375, 5.160000000000000142108547152020037174224853515625, 5.53000000000000024868995751603506505489349365234375, 2.410000000000000142108547152020037174224853515625, 4.87000000000000010658141036401502788066864013671875, 4.05999999999999960920149533194489777088165283203125, 4.269999999999999573674358543939888477325439453125, 5.20999999999999996447286321199499070644378662109375, 3.529999999999999804600747665972448885440826416015625, 5.20999999999999996447286321199499070644378662109375, 3.930000000000000159872115546022541821002960205078125, 6.0800000000000000710542735760100185871124267578125, 4.95000000000000017763568394002504646778106689453125, 5.019999999999999573674358543939888477325439453125, 5.69000000000000039079850466805510222911834716796875]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-edf-ff26f6b8.json --digits 6
exactgam solve reports/problems/statgpu-wrong-edf-68df915c.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="edf.terms">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="covariance.scale">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="covariance.standard_errors">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="concurvity.index">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="criteria.gcv">
      <failure message="fail: 32 pass, 5 wrong; at least 2.2 digits">wrong: Undeclared: a ridge of 10⁻¹⁰·tr(H)/p is put on every coefficient, the intercept included [wrong:trace_ridge]
fitted, entry 6, is 6.390564801714283; the right value is 6.391547996555199 ± 3.3e-06
To 10.4 digits this is the exact answer to another problem (trace_ridge, which is not declared).
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"difference": 2}, "lambda": 1000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check statgpu --replay reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json --digits 6
exactgam solve reports/problems/statgpu-wrong-trace-ridge-5acd02d3.json</failure>
    </testcase>
    <testcase classname="exactgam.statgpu" name="criteria.likelihood">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="selection.optimum">
      <system-out>convention: 15 pass, 3 convention; at least 3.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="selection.flat">
      <system-out>convention: 5 pass, 3 convention; at least 3.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="selection.units">
      <system-out>convention: 9 pass, 3 convention; at least 3.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.statgpu" name="selection.families">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="families.binomial">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="families.poisson">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="families.gamma">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="certificates.useful">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.statgpu" name="convergence.no_minimiser">
      <skipped message="ungraded: no case" />
    </testcase>
  </testsuite>
  <testsuite name="generalized-additive-models 0.4.3" time="58.3" tests="59" failures="21" errors="0" skipped="21">
    <properties>
      <property name="version" value="0.4.3" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.generalized-additive-models" name="run">
      <system-out>failed: 1,250 cases at 6 digits; the first failing stage is penalty</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="basis.span">
      <system-out>pass: 24 pass; at least 13.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="basis.degree">
      <system-out>pass: 28 pass; at least 13.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="basis.knots">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="penalty.strength">
      <system-out>pass: 40 pass; at least 13.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="penalty.order">
      <failure message="fail: 39 pass, 9 wrong; at least 3.7 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json

wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="penalty.null_space">
      <failure message="fail: 17 pass, 12 wrong, 1 refused, 2 crashed; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json

wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json

crashed: Crashes: ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0. [crashed:valueerror_edof_must_be]
ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0.
Minimal problem (8 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-24.75, -16.5, -8.25, 0, 8.25, 16.5, 24.75, 33], "penalty": {"difference": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 0.88000000000000000444089209850062616169452667236328125, 2.660000000000000142108547152020037174224853515625, 4.32000000000000028421709430404007434844970703125, 5.12000000000000010658141036401502788066864013671875, 5.37000000000000010658141036401502788066864013671875, 6.61000000000000031974423109204508364200592041015625, 8.25],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json --digits 6
exactgam solve reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.fitted">
      <failure message="fail: 392 pass, 11 wrong, 1 crashed, 6 undecided; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json

wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json

crashed: Crashes: ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0. [crashed:valueerror_edof_must_be]
ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0.
Minimal problem (8 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-24.75, -16.5, -8.25, 0, 8.25, 16.5, 24.75, 33], "penalty": {"difference": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 0.88000000000000000444089209850062616169452667236328125, 2.660000000000000142108547152020037174224853515625, 4.32000000000000028421709430404007434844970703125, 5.12000000000000010658141036401502788066864013671875, 5.37000000000000010658141036401502788066864013671875, 6.61000000000000031974423109204508364200592041015625, 8.25],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json --digits 6
exactgam solve reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json

wrong: The fitted values are wrong with near concurvity and several terms [wrong:fitted:near_concurvity+several_terms]
fitted, entry 4, is 5.024359126374602; the right value is 5.004538786313484 ± 4e-06
Minimal problem (9 rows, 8 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-24, -16, -8, 0, 8, 16, 24, 32], "penalty": {"difference": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [-11.99999904632568359375, -7.99999904632568359375, -3.99999904632568359375, 9.5367431640625e-7, 4.00000095367431640625, 8.00000095367431640625, 12.00000095367431640625, 16.00000095367431640625, 20.00000095367431640625], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5, 6.0000019073486328125, 7.00000095367431640625, 8.00000095367431640625],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-near-concurvity-several-terms-1f955722.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-near-concurvity-several-terms-1f955722.json

wrong: The fitted values are wrong with fewer rows than coefficients and zero weights [wrong:fitted:wide+zero_weights]
fitted, entry 1, is 1.2473944004209112; the right value is 1 ± 1e-06
Minimal problem (2 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-3, -2, -1, 0, 1, 2, 3, 4], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1],
    "y": [1, 3],
    "w": [1, 0]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-wide-zero-weights-6d1e88a3.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-wide-zero-weights-6d1e88a3.json

wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
edf is 2.9999731239828784; the right value is 2.999974666767234 ± 1e-06
To 6.2 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (3 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-1.95000000000000017763568394002504646778106689453125, -1.3000000000000000444089209850062616169452667236328125, -0.65000000000000002220446049250313080847263336181640625, 0, 0.649999999999999911182158029987476766109466552734375, 1.29999999999999982236431605997495353221893310546875, 1.9499999999999999555910790149937383830547332763671875, 2.600000000000000088817841970012523233890533447265625, 3.25, 3.9000000000000003552713678800500929355621337890625], "penalty": {"difference": 2}, "lambda": 9.99999999999999954748111825886258685613938723690807819366455078125e-7}
  ],
  "data": {
    "x": [0.2200000000000000011102230246251565404236316680908203125, 1.9499999999999999555910790149937383830547332763671875, 0],
    "y": [5.71999999999999975131004248396493494510650634765625, 3.279999999999999804600747665972448885440826416015625, 1.4699999999999999733546474089962430298328399658203125]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-ridge-0305bf27.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-ridge-ce49cee6.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.interactions">
      <system-out>pass: 30 pass; at least 13.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.weights">
      <failure message="fail: 39 pass, 1 wrong; at least 0.1 digits">wrong: The fitted values are wrong with zero weights and a factor [wrong:fitted:factor+zero_weights]
fitted, entry 3, is 0.5999999999999986; the right value is 7 ± 3.3e-06
Minimal problem (7 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "factor", "x": "g1", "levels": ["a", "b", "c"]}
  ],
  "data": {
    "g1": ["c", "a", "b", "b", "a", "a", "c"],
    "y": [4, 5, 7, 7, 6, 2, 6],
    "w": [1, 0, 0, 1, 0, 0, 1]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-factor-zero-weights-7a55f770.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-factor-zero-weights-7a55f770.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.ties">
      <system-out>pass: 32 pass; at least 13.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.near_ties">
      <system-out>pass: 24 pass; at least 13.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.wide">
      <failure message="fail: 31 pass, 5 wrong, 3 refused, 1 crashed; at least 0.7 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json

wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json

crashed: Crashes: ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0. [crashed:valueerror_edof_must_be]
ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0.
Minimal problem (8 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-24.75, -16.5, -8.25, 0, 8.25, 16.5, 24.75, 33], "penalty": {"difference": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 0.88000000000000000444089209850062616169452667236328125, 2.660000000000000142108547152020037174224853515625, 4.32000000000000028421709430404007434844970703125, 5.12000000000000010658141036401502788066864013671875, 5.37000000000000010658141036401502788066864013671875, 6.61000000000000031974423109204508364200592041015625, 8.25],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json --digits 6
exactgam solve reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.many_rows">
      <system-out>pass: 6 pass; at least 14.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.small_lambda">
      <system-out>pass: 32 pass; at least 12.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.large_lambda">
      <failure message="fail: 18 pass, 21 wrong, 2 refused, 7 crashed; at least 0.1 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json

wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json

crashed: Crashes: ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0. [crashed:valueerror_edof_must_be]
ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0.
Minimal problem (8 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-24.75, -16.5, -8.25, 0, 8.25, 16.5, 24.75, 33], "penalty": {"difference": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 0.88000000000000000444089209850062616169452667236328125, 2.660000000000000142108547152020037174224853515625, 4.32000000000000028421709430404007434844970703125, 5.12000000000000010658141036401502788066864013671875, 5.37000000000000010658141036401502788066864013671875, 6.61000000000000031974423109204508364200592041015625, 8.25],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json --digits 6
exactgam solve reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.mixed_lambda">
      <failure message="fail: 10 pass, 18 wrong, 1 refused, 3 crashed; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json

crashed: Crashes: ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0. [crashed:valueerror_edof_must_be]
ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0.
Minimal problem (8 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-24.75, -16.5, -8.25, 0, 8.25, 16.5, 24.75, 33], "penalty": {"difference": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 0.88000000000000000444089209850062616169452667236328125, 2.660000000000000142108547152020037174224853515625, 4.32000000000000028421709430404007434844970703125, 5.12000000000000010658141036401502788066864013671875, 5.37000000000000010658141036401502788066864013671875, 6.61000000000000031974423109204508364200592041015625, 8.25],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json --digits 6
exactgam solve reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.combined">
      <failure message="fail: 25 pass, 18 wrong, 1 refused, 4 crashed; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json

wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json

crashed: Crashes: ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0. [crashed:valueerror_edof_must_be]
ValueError: edof == -1.3430247787507463e+32, must be &gt;= 0.
Minimal problem (8 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-24.75, -16.5, -8.25, 0, 8.25, 16.5, 24.75, 33], "penalty": {"difference": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 0.88000000000000000444089209850062616169452667236328125, 2.660000000000000142108547152020037174224853515625, 4.32000000000000028421709430404007434844970703125, 5.12000000000000010658141036401502788066864013671875, 5.37000000000000010658141036401502788066864013671875, 6.61000000000000031974423109204508364200592041015625, 8.25],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json --digits 6
exactgam solve reports/problems/generalized-additive-models-crashed-valueerror-edof-must-be-c9c91bb3.json

wrong: The fitted values are wrong with x in large or small units and a linear term [wrong:fitted:linear+scaled_x]
fitted, entry 1, is 3.6666666666666665; the right value is 1.0655737704918034 ± 3.3e-06
Minimal problem (6 rows, 2 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"}
  ],
  "data": {
    "x": [0, 1.86264514923095703125e-9, 4.656612873077392578125e-9, 7.450580596923828125e-9, 8.381903171539306640625e-9, 9.31322574615478515625e-9],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-linear-scaled-x-7b88b812.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-linear-scaled-x-7b88b812.json

wrong: The fitted values are wrong with fewer rows than coefficients and zero weights [wrong:fitted:wide+zero_weights]
fitted, entry 1, is 1.2473944004209112; the right value is 1 ± 1e-06
Minimal problem (2 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-3, -2, -1, 0, 1, 2, 3, 4], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1],
    "y": [1, 3],
    "w": [1, 0]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-wide-zero-weights-6d1e88a3.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-wide-zero-weights-6d1e88a3.json

wrong: The fitted values are wrong with tied x and a tiny λ and y far from 0 [wrong:fitted:shifted_y+ties+tiny_lambda]
fitted, entry 8, is 1000000005.5096794; the right value is 1000000005.5096717 ± 5.6e-06
Minimal problem (12 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-33, -22, -11, 0, 11, 22, 33, 44], "penalty": {"difference": 2}, "lambda": 9.99999999999999954748111825886258685613938723690807819366455078125e-7}
  ],
  "data": {
    "x": [0, 0, 0, 0, 0, 0, 0, 7, 8, 9, 10, 11],
    "y": [1000000004, 1000000001, 1000000002, 1000000004, 1000000005, 1000000001, 1000000004, 1000000006, 1000000004, 1000000005, 1000000005, 1000000005]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-shifted-y-ties-tiny-lambda-e5155109.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-shifted-y-ties-tiny-lambda-e5155109.json

wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
edf is 2.9999731239828784; the right value is 2.999974666767234 ± 1e-06
To 6.2 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (3 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-1.95000000000000017763568394002504646778106689453125, -1.3000000000000000444089209850062616169452667236328125, -0.65000000000000002220446049250313080847263336181640625, 0, 0.649999999999999911182158029987476766109466552734375, 1.29999999999999982236431605997495353221893310546875, 1.9499999999999999555910790149937383830547332763671875, 2.600000000000000088817841970012523233890533447265625, 3.25, 3.9000000000000003552713678800500929355621337890625], "penalty": {"difference": 2}, "lambda": 9.99999999999999954748111825886258685613938723690807819366455078125e-7}
  ],
  "data": {
    "x": [0.2200000000000000011102230246251565404236316680908203125, 1.9499999999999999555910790149937383830547332763671875, 0],
    "y": [5.71999999999999975131004248396493494510650634765625, 3.279999999999999804600747665972448885440826416015625, 1.4699999999999999733546474089962430298328399658203125]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-ridge-0305bf27.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-ridge-ce49cee6.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="concurvity.exact">
      <failure message="fail: 24 pass, 2 wrong, 14 undecided; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json

wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="concurvity.near">
      <failure message="fail: 9 pass, 23 wrong; at least 0.2 digits">wrong: The fitted values are wrong with near concurvity and several terms [wrong:fitted:near_concurvity+several_terms]
fitted, entry 4, is 5.024359126374602; the right value is 5.004538786313484 ± 4e-06
Minimal problem (9 rows, 8 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-24, -16, -8, 0, 8, 16, 24, 32], "penalty": {"difference": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [-11.99999904632568359375, -7.99999904632568359375, -3.99999904632568359375, 9.5367431640625e-7, 4.00000095367431640625, 8.00000095367431640625, 12.00000095367431640625, 16.00000095367431640625, 20.00000095367431640625], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5, 6.0000019073486328125, 7.00000095367431640625, 8.00000095367431640625],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-near-concurvity-several-terms-1f955722.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-near-concurvity-several-terms-1f955722.json

wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
edf is 2.9999731239828784; the right value is 2.999974666767234 ± 1e-06
To 6.2 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (3 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-1.95000000000000017763568394002504646778106689453125, -1.3000000000000000444089209850062616169452667236328125, -0.65000000000000002220446049250313080847263336181640625, 0, 0.649999999999999911182158029987476766109466552734375, 1.29999999999999982236431605997495353221893310546875, 1.9499999999999999555910790149937383830547332763671875, 2.600000000000000088817841970012523233890533447265625, 3.25, 3.9000000000000003552713678800500929355621337890625], "penalty": {"difference": 2}, "lambda": 9.99999999999999954748111825886258685613938723690807819366455078125e-7}
  ],
  "data": {
    "x": [0.2200000000000000011102230246251565404236316680908203125, 1.9499999999999999555910790149937383830547332763671875, 0],
    "y": [5.71999999999999975131004248396493494510650634765625, 3.279999999999999804600747665972448885440826416015625, 1.4699999999999999733546474089962430298328399658203125]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-ridge-0305bf27.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-ridge-ce49cee6.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="invariance.x_units">
      <failure message="fail: 11 pass, 1 wrong; at least 0.0 digits">wrong: The fitted values are wrong with x in large or small units and a linear term [wrong:fitted:linear+scaled_x]
fitted, entry 1, is 3.6666666666666665; the right value is 1.0655737704918034 ± 3.3e-06
Minimal problem (6 rows, 2 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"}
  ],
  "data": {
    "x": [0, 1.86264514923095703125e-9, 4.656612873077392578125e-9, 7.450580596923828125e-9, 8.381903171539306640625e-9, 9.31322574615478515625e-9],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-linear-scaled-x-7b88b812.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-linear-scaled-x-7b88b812.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="invariance.x_shift">
      <failure message="fail: 10 pass, 2 wrong; at least 4.9 digits">wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json

wrong: The fitted values are wrong with x far from 0 and a linear term [wrong:fitted:linear+shifted_x]
fitted, entry 3, is 2.4999545537542547; the right value is 2.5 ± 1e-06
Minimal problem (3 rows, 2 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"}
  ],
  "data": {
    "x": [1000000, 1000001, 1000002],
    "y": [1, 3, 2]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-linear-shifted-x-6b12ac0a.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-linear-shifted-x-6b12ac0a.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 13.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="invariance.y_shift">
      <system-out>pass: 12 pass; at least 6.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="invariance.weight_units">
      <system-out>pass: 12 pass; at least 14.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 14.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="invariance.term_order">
      <system-out>pass: 12 pass; at least 13.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="invariance.repeated_rows">
      <system-out>pass: 12 pass; at least 14.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="invariance.zero_weight_rows">
      <system-out>pass: 12 pass; at least 13.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.components">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="solve.objective">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="uniqueness.verdict">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="uniqueness.witness">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="prediction.inside">
      <failure message="fail: 513 pass, 17 wrong; at least 0.3 digits">wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json

wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
edf is 2.9999731239828784; the right value is 2.999974666767234 ± 1e-06
To 6.2 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (3 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-1.95000000000000017763568394002504646778106689453125, -1.3000000000000000444089209850062616169452667236328125, -0.65000000000000002220446049250313080847263336181640625, 0, 0.649999999999999911182158029987476766109466552734375, 1.29999999999999982236431605997495353221893310546875, 1.9499999999999999555910790149937383830547332763671875, 2.600000000000000088817841970012523233890533447265625, 3.25, 3.9000000000000003552713678800500929355621337890625], "penalty": {"difference": 2}, "lambda": 9.99999999999999954748111825886258685613938723690807819366455078125e-7}
  ],
  "data": {
    "x": [0.2200000000000000011102230246251565404236316680908203125, 1.9499999999999999555910790149937383830547332763671875, 0],
    "y": [5.71999999999999975131004248396493494510650634765625, 3.279999999999999804600747665972448885440826416015625, 1.4699999999999999733546474089962430298328399658203125]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-ridge-0305bf27.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-ridge-ce49cee6.json

wrong: Predictions are wrong with fewer rows than coefficients and a tiny λ [wrong:predicted:tiny_lambda+wide]
predicted is 3.6250005561771745; the right value is 3.625 ± 5e-07
Minimal problem (2 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-3, -2, -1, 0, 1, 2, 3, 4], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1],
    "y": [4, 3]
  },
  "predict": {
    "x": [0.375]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-predicted-tiny-lambda-wide-b8950137.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-predicted-tiny-lambda-wide-b8950137.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="prediction.outside">
      <system-out>pass: 44 pass, 7 unsupported; at least 13.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="edf.total">
      <failure message="fail: 880 pass, 147 wrong; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json

wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json

wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
edf is 2.9999731239828784; the right value is 2.999974666767234 ± 1e-06
To 6.2 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (3 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-1.95000000000000017763568394002504646778106689453125, -1.3000000000000000444089209850062616169452667236328125, -0.65000000000000002220446049250313080847263336181640625, 0, 0.649999999999999911182158029987476766109466552734375, 1.29999999999999982236431605997495353221893310546875, 1.9499999999999999555910790149937383830547332763671875, 2.600000000000000088817841970012523233890533447265625, 3.25, 3.9000000000000003552713678800500929355621337890625], "penalty": {"difference": 2}, "lambda": 9.99999999999999954748111825886258685613938723690807819366455078125e-7}
  ],
  "data": {
    "x": [0.2200000000000000011102230246251565404236316680908203125, 1.9499999999999999555910790149937383830547332763671875, 0],
    "y": [5.71999999999999975131004248396493494510650634765625, 3.279999999999999804600747665972448885440826416015625, 1.4699999999999999733546474089962430298328399658203125]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-ridge-0305bf27.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-ridge-ce49cee6.json

wrong: `edf` is wrong with a tiny λ [wrong:edf:tiny_lambda]
edf is 3.9999339265414986; the right value is 3.9999999947337144 ± 1e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-edf-tiny-lambda-c9c7792b.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-edf-tiny-lambda-c9c7792b.json

wrong: `edf` is wrong with λ = 0 [wrong:edf:zero_lambda]
edf is 3.999933931807146; the right value is 4 ± 1e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 0}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-edf-zero-lambda-fdc0f7f0.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-edf-zero-lambda-fdc0f7f0.json

wrong: `edf` is wrong with several terms [wrong:edf:several_terms]
edf is 3.0153023871523663; the right value is 3.015304963271658 ± 1e-06
Minimal problem (8 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-21, -14, -7, 0, 7, 14, 21, 28], "penalty": {"difference": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [-18.78125, -11.6875, -4.59375, 2.5, 9.59375, 16.6875, 23.78125, 30.875], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7],
    "u": [2.5, 3.140625, 4.15625, 6.046875, 4.0625, 5.953125, 9.59375, 9.234375],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-edf-several-terms-340452ed.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-edf-several-terms-340452ed.json

wrong: `edf` is wrong with weights and weights far from 1 [wrong:edf:scaled_weights+weights]
edf is 0.2538178075353966; the right value is 2.006984799093745 ± 1e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.31322574615478515625e-10}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [9.31322574615478515625e-10, 9.31322574615478515625e-10, 9.31322574615478515625e-10, 9.31322574615478515625e-10, 9.31322574615478515625e-10]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-edf-scaled-weights-weights-0697bd84.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-edf-scaled-weights-weights-0697bd84.json

wrong: `edf` is wrong with the binomial family [wrong:edf:binomial]
edf is 2.0014943981322784; the right value is 2.0014960451251413 ± 1e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "binomial",
  "link": "logit",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 0, 0, 1, 0]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-edf-binomial-c520a475.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-edf-binomial-c520a475.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="edf.terms">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="covariance.scale">
      <failure message="fail: 526 pass, 28 wrong, 331 convention; at least 0.5 digits">wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json

wrong: The fitted values are wrong with x far from 0 and a linear term [wrong:fitted:linear+shifted_x]
fitted, entry 3, is 2.4999545537542547; the right value is 2.5 ± 1e-06
Minimal problem (3 rows, 2 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"}
  ],
  "data": {
    "x": [1000000, 1000001, 1000002],
    "y": [1, 3, 2]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-linear-shifted-x-6b12ac0a.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-linear-shifted-x-6b12ac0a.json

wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
edf is 2.9999731239828784; the right value is 2.999974666767234 ± 1e-06
To 6.2 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (3 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-1.95000000000000017763568394002504646778106689453125, -1.3000000000000000444089209850062616169452667236328125, -0.65000000000000002220446049250313080847263336181640625, 0, 0.649999999999999911182158029987476766109466552734375, 1.29999999999999982236431605997495353221893310546875, 1.9499999999999999555910790149937383830547332763671875, 2.600000000000000088817841970012523233890533447265625, 3.25, 3.9000000000000003552713678800500929355621337890625], "penalty": {"difference": 2}, "lambda": 9.99999999999999954748111825886258685613938723690807819366455078125e-7}
  ],
  "data": {
    "x": [0.2200000000000000011102230246251565404236316680908203125, 1.9499999999999999555910790149937383830547332763671875, 0],
    "y": [5.71999999999999975131004248396493494510650634765625, 3.279999999999999804600747665972448885440826416015625, 1.4699999999999999733546474089962430298328399658203125]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-ridge-0305bf27.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-ridge-ce49cee6.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="covariance.standard_errors">
      <failure message="fail: 499 pass, 43 wrong, 324 convention, 1 unsupported; at least 0.0 digits">wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json

wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
edf is 2.9999731239828784; the right value is 2.999974666767234 ± 1e-06
To 6.2 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (3 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-1.95000000000000017763568394002504646778106689453125, -1.3000000000000000444089209850062616169452667236328125, -0.65000000000000002220446049250313080847263336181640625, 0, 0.649999999999999911182158029987476766109466552734375, 1.29999999999999982236431605997495353221893310546875, 1.9499999999999999555910790149937383830547332763671875, 2.600000000000000088817841970012523233890533447265625, 3.25, 3.9000000000000003552713678800500929355621337890625], "penalty": {"difference": 2}, "lambda": 9.99999999999999954748111825886258685613938723690807819366455078125e-7}
  ],
  "data": {
    "x": [0.2200000000000000011102230246251565404236316680908203125, 1.9499999999999999555910790149937383830547332763671875, 0],
    "y": [5.71999999999999975131004248396493494510650634765625, 3.279999999999999804600747665972448885440826416015625, 1.4699999999999999733546474089962430298328399658203125]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-ridge-0305bf27.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-ridge-ce49cee6.json

wrong: `edf` is wrong with weights and weights far from 1 [wrong:edf:scaled_weights+weights]
edf is 0.2538178075353966; the right value is 2.006984799093745 ± 1e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 9.31322574615478515625e-10}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [9.31322574615478515625e-10, 9.31322574615478515625e-10, 9.31322574615478515625e-10, 9.31322574615478515625e-10, 9.31322574615478515625e-10]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-edf-scaled-weights-weights-0697bd84.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-edf-scaled-weights-weights-0697bd84.json

wrong: `standard_errors` is wrong with y in large or small units [wrong:standard_errors:scaled_y]
standard_errors, entry 5, is 1.3987223329716435e-05; the right value is 7.920357914857424e-10 ± 2.3e-15
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [9.31322574615478515625e-10, 2.793967723846435546875e-9, 1.86264514923095703125e-9, 4.656612873077392578125e-9, 3.7252902984619140625e-9]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-standard-errors-scaled-y-f6494d33.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-standard-errors-scaled-y-f6494d33.json

wrong: `standard_errors` is wrong with exact concurvity and several terms and a linear term [wrong:standard_errors:exact_concurvity+linear+several_terms]
standard_errors, entry 6, is 0.6934534030221348; the right value is 0.6934525331352185 ± 7.2e-07
Minimal problem (8 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"},
    {"basis": "linear", "x": "u"}
  ],
  "data": {
    "x": [0, 2, 4, 5, 7, 9, 12, 15],
    "u": [0, 2, 4, 5, 7, 9, 12, 15],
    "y": [4, 5, 7, 8, 8, 4, 5, 6]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-standard-errors-exact-concurvity-linear-several-terms-9c80f053.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-standard-errors-exact-concurvity-linear-several-terms-9c80f053.json

wrong: `standard_errors` is wrong with weights and near concurvity and several terms and a linear term [wrong:standard_errors:linear+near_concurvity+several_terms+weights]
standard_errors, entry 2, is 0.04266001422572067; the right value is 0.11331154474650633 ± 1.3e-05
Minimal problem (4 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"},
    {"basis": "linear", "x": "u"}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "u": [0, 1, 2.001953125, 3.0009765625],
    "y": [5, 6, 6, 7],
    "w": [4, 1, 4, 1]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-standard-errors-linear-near-concurvity-several-terms-w-ffc34859.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-standard-errors-linear-near-concurvity-several-terms-w-ffc34859.json

wrong: `standard_errors` is wrong with weights and very uneven weights and a factor [wrong:standard_errors:factor+uneven_weights+weights]
standard_errors, entry 1, is 1.0778314327832599; the right value is 59.880425325243 ± 0.023
Minimal problem (5 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "factor", "x": "g1", "levels": ["a", "b", "c"]}
  ],
  "data": {
    "g1": ["b", "a", "a", "b", "c"],
    "y": [1, 3, 2, 5, 4],
    "w": [0.00048828125, 32, 2048, 0.00390625, 4096]
  },
  "predict": {
    "g1": ["b"]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-standard-errors-factor-uneven-weights-weights-25bb31f2.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-standard-errors-factor-uneven-weights-weights-25bb31f2.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="concurvity.index">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="criteria.gcv">
      <failure message="fail: 438 pass, 445 wrong, 1 unsupported; at least 0.0 digits">wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json

wrong: Undeclared: a ridge of 2⁻²⁶ is put on every coefficient, the intercept included [wrong:ridge]
edf is 2.9999731239828784; the right value is 2.999974666767234 ± 1e-06
To 6.2 digits this is the exact answer to another problem (ridge, which is not declared).
Minimal problem (3 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-1.95000000000000017763568394002504646778106689453125, -1.3000000000000000444089209850062616169452667236328125, -0.65000000000000002220446049250313080847263336181640625, 0, 0.649999999999999911182158029987476766109466552734375, 1.29999999999999982236431605997495353221893310546875, 1.9499999999999999555910790149937383830547332763671875, 2.600000000000000088817841970012523233890533447265625, 3.25, 3.9000000000000003552713678800500929355621337890625], "penalty": {"difference": 2}, "lambda": 9.99999999999999954748111825886258685613938723690807819366455078125e-7}
  ],
  "data": {
    "x": [0.2200000000000000011102230246251565404236316680908203125, 1.9499999999999999555910790149937383830547332763671875, 0],
    "y": [5.71999999999999975131004248396493494510650634765625, 3.279999999999999804600747665972448885440826416015625, 1.4699999999999999733546474089962430298328399658203125]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-ridge-0305bf27.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-ridge-ce49cee6.json

wrong: `gcv` is wrong with zero weights [wrong:gcv:zero_weights]
gcv is 6.76028064680581; the right value is 2.0071657699846206 ± 1.3e-05
Minimal problem (7 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 0.5, 3.5],
    "y": [1, 3, 2, 5, 4, 5, 1],
    "w": [1, 1, 1, 1, 1, 0, 0]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-gcv-zero-weights-69e260ef.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-gcv-zero-weights-69e260ef.json

wrong: `gcv` is wrong with weights and a large λ and y on a straight line [wrong:gcv:exact_fit+large_lambda+weights]
gcv is 0.3935327573963803; the right value is 0 ± 0.00022
Minimal problem (12 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-46.125, -30.75, -15.375, 0, 15.375, 30.75, 46.125, 61.5], "penalty": {"difference": 2}, "lambda": 100000000000000}
  ],
  "data": {
    "x": [4.75, 0, 4.875, 15.25, 7.625, 8.125, 5, 0.125, 15, 10.375, 5.125, 15.375],
    "y": [4.75, 0, 4.875, 15.25, 7.625, 8.125, 5, 0.125, 15, 10.375, 5.125, 15.375],
    "w": [4, 1, 4, 4, 2, 1, 1, 2, 2, 4, 4, 2]
  },
  "predict": {
    "x": [5.765625, 0, 15.375, 12.4921875, 1.921875]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-gcv-exact-fit-large-lambda-weights-b888c4af.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-gcv-exact-fit-large-lambda-weights-b888c4af.json

wrong: `gcv` is wrong with weights and near concurvity and several terms [wrong:gcv:near_concurvity+several_terms+weights]
gcv is 2.5076296643733924; the right value is 4.00281570838192 ± 5e-05
Minimal problem (17 rows, 9 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12.8499999999999996447286321199499070644378662109375, -8.566666666666666429819088079966604709625244140625, -4.2833333333333332149095440399833023548126220703125, 0, 4.2833333333333332149095440399833023548126220703125, 8.566666666666666429819088079966604709625244140625, 12.8499999999999996447286321199499070644378662109375, 17.13333333333333285963817615993320941925048828125, 21.41666666666666429819088079966604709625244140625, 25.699999999999999289457264239899814128875732421875], "penalty": {"difference": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [-38.5499999953433842847516643814742565155029296875, -25.699999996274708990995350177399814128875732421875, -12.8499999972060319208821965730749070644378662109375, 1.86264514923095703125e-9, 12.8500000009313222193441106355749070644378662109375, 25.699999999999999289457264239899814128875732421875, 38.5499999990686745832135784439742565155029296875, 51.39999999813735342968357144854962825775146484375], "penalty": {"difference": 2}, "lambda": 0.125}
  ],
  "data": {
    "x": [2.2400000000000002131628207280300557613372802734375, 2.850000000000000088817841970012523233890533447265625, 7.96999999999999975131004248396493494510650634765625, 7, 10.3699999999999992184029906638897955417633056640625, 3.939999999999999946709294817992486059665679931640625, 3.729999999999999982236431605997495353221893310546875, 0, 0.39000000000000001332267629550187848508358001708984375, 12.8499999999999996447286321199499070644378662109375, 12.5099999999999997868371792719699442386627197265625, 1.4199999999999999289457264239899814128875732421875, 5.0999999999999996447286321199499070644378662109375, 11.910000000000000142108547152020037174224853515625, 9.1500000000000003552713678800500929355621337890625, 6.75, 10.6400000000000005684341886080801486968994140625],
    "u": [2.2400000000000002131628207280300557613372802734375, 2.850000000000000088817841970012523233890533447265625, 7.96999999999999975131004248396493494510650634765625, 7.000000000931322574615478515625, 10.3700000009313217930184691795147955417633056640625, 3.939999999999999946709294817992486059665679931640625, 3.730000000931322556851910121622495353221893310546875, 1.86264514923095703125e-9, 0.39000000186264516255363332675187848508358001708984375, 12.8500000009313222193441106355749070644378662109375, 12.5100000009313223614526577875949442386627197265625, 1.4200000018626450781766834552399814128875732421875, 5.1000000018626447939595891511999070644378662109375, 11.910000001862645291339504183270037174224853515625, 9.1500000009313229298868463956750929355621337890625, 6.750000000931322574615478515625, 10.6400000018626457176651456393301486968994140625],
    "y": [8.480000000000000426325641456060111522674560546875, 5.8300000000000000710542735760100185871124267578125, 6.37000000000000010658141036401502788066864013671875, 6.089999999999999857891452847979962825775146484375, 3.1699999999999999289457264239899814128875732421875, 7.45000000000000017763568394002504646778106689453125, 5.8300000000000000710542735760100185871124267578125, 4.0800000000000000710542735760100185871124267578125, 2.20000000000000017763568394002504646778106689453125, 6.32000000000000028421709430404007434844970703125, 4.57000000000000028421709430404007434844970703125, 5.25, 5.62999999999999989341858963598497211933135986328125, 3.7599999999999997868371792719699442386627197265625, 4.94000000000000039079850466805510222911834716796875, 7.5800000000000000710542735760100185871124267578125, 4.8300000000000000710542735760100185871124267578125],
    "w": [2.5, 2.70000000000000017763568394002504646778106689453125, 0.8000000000000000444089209850062616169452667236328125, 0.90000000000000002220446049250313080847263336181640625, 2.29999999999999982236431605997495353221893310546875, 1.1999999999999999555910790149937383830547332763671875, 1.399999999999999911182158029987476766109466552734375, 2.100000000000000088817841970012523233890533447265625, 2, 2.899999999999999911182158029987476766109466552734375, 2, 1.399999999999999911182158029987476766109466552734375, 0.299999999999999988897769753748434595763683319091796875, 0.5, 1, 1.6999999999999999555910790149937383830547332763671875, 1.399999999999999911182158029987476766109466552734375]
  },
  "predict": {
    "x": [4.8187499999999996447286321199499070644378662109375, 0, 12.8499999999999996447286321199499070644378662109375, 10.4406249999999989341858963598497211933135986328125, 1.6062499999999999555910790149937383830547332763671875],
    "u": [4.8187500015133988284787847078405320644378662109375, 1.86264514923095703125e-9, 12.8500000009313222193441106355749070644378662109375, 10.4406250011059444915417770971544086933135986328125, 1.6062500017462297829951012317906133830547332763671875]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-gcv-near-concurvity-several-terms-weights-48e05d1c.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-gcv-near-concurvity-several-terms-weights-48e05d1c.json

wrong: Undeclared: rows of zero weight count in n, and GCV takes the unweighted squared residuals for the deviance [wrong:count_zero_weights+gcv_unweighted]
gcv is 3.5365716598981973; the right value is 5.170133706679565 ± 1.5e-05
To 7.1 digits this is the exact answer to another problem (count_zero_weights+gcv_unweighted, which is not declared).
Minimal problem (6 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-15, -10, -5, 0, 5, 10, 15, 20], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [4, 5, 7, 6, 5, 3],
    "w": [1, 0, 1, 1, 1, 1]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-count-zero-weights-gcv-unweighted-8aee8feb.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-count-zero-weights-gcv-unweighted-8aee8feb.json

wrong: Undeclared: GCV compares y with the linear predictor [wrong:gcv_linear_predictor]
gcv is 14.553176563115652; the right value is 0.7941658772619999 ± 4.3e-06
To 7.0 digits this is the exact answer to another problem (gcv_linear_predictor, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "poisson",
  "link": "log",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-gcv-linear-predictor-61af7296.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-gcv-linear-predictor-61af7296.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="criteria.likelihood">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="selection.optimum">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="selection.flat">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="selection.units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="selection.families">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="families.binomial">
      <failure message="fail: 35 pass, 2 wrong, 2 refused, 27 unsupported; at least 3.6 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="families.poisson">
      <failure message="fail: 33 pass, 2 wrong; at least 5.1 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json

wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="families.gamma">
      <failure message="fail: 36 pass, 2 wrong; at least 3.8 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 1, is 1.3999609365520884; the right value is 1.3999999999998067 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-fitted-large-lambda-fce2f243.json

wrong: Undeclared: a ridge of 2.44e-05 is put on every coefficient but the intercept [wrong:other_ridge]
fitted, entry 1, is 1.4003124389768198; the right value is 1.3999999999999981 ± 2e-06
To 15.4 digits this is the exact answer to another problem (other_ridge, which is not declared).
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 2}, "lambda": 1000000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json --digits 6
exactgam solve reports/problems/generalized-additive-models-wrong-other-ridge-24cc3b2f.json</failure>
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="certificates.useful">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.generalized-additive-models" name="convergence.no_minimiser">
      <failure message="fail: 8 pass, 1 crashed">crashed: Crashes: ValueError: array must not contain infs or NaNs [crashed:valueerror_array_must_not_contain_infs]
ValueError: array must not contain infs or NaNs
Minimal problem (12 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "binomial",
  "link": "logit",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-10.5, -7, -3.5, 0, 3.5, 7, 10.5, 14, 17.5, 21], "penalty": {"difference": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0.729999999999999982236431605997495353221893310546875, 10.5, 9.2400000000000002131628207280300557613372802734375, 5.37000000000000010658141036401502788066864013671875, 2.430000000000000159872115546022541821002960205078125, 0, 9.57000000000000028421709430404007434844970703125, 6.9199999999999999289457264239899814128875732421875, 4.5800000000000000710542735760100185871124267578125, 8.0099999999999997868371792719699442386627197265625, 3.029999999999999804600747665972448885440826416015625, 3.4900000000000002131628207280300557613372802734375],
    "y": [0, 1, 1, 1, 0, 0, 1, 1, 0, 1, 0, 0]
  }
}
exactgam check generalized-additive-models --replay reports/problems/generalized-additive-models-crashed-valueerror-array-must-not-contain-infs-37c683a3.json --digits 6
exactgam solve reports/problems/generalized-additive-models-crashed-valueerror-array-must-not-contain-infs-37c683a3.json</failure>
    </testcase>
  </testsuite>
  <testsuite name="scipy 1.17.1" time="24.0" tests="59" failures="10" errors="0" skipped="36">
    <properties>
      <property name="version" value="1.17.1" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.scipy" name="run">
      <system-out>failed: 794 cases at 6 digits; the first failing stage is penalty</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="basis.span">
      <system-out>pass: 24 pass; at least 14.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="basis.degree">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="basis.knots">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="penalty.strength">
      <system-out>pass: 40 pass; at least 11.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="penalty.order">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="penalty.null_space">
      <failure message="fail: 18 pass, 14 wrong; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.600004723379866; the right value is 4.599999999972 ± 2e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check scipy --replay reports/problems/scipy-wrong-fitted-large-lambda-916c8cb7.json --digits 6
exactgam solve reports/problems/scipy-wrong-fitted-large-lambda-916c8cb7.json</failure>
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.fitted">
      <failure message="fail: 372 pass, 17 wrong, 3 refused; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.600004723379866; the right value is 4.599999999972 ± 2e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check scipy --replay reports/problems/scipy-wrong-fitted-large-lambda-916c8cb7.json --digits 6
exactgam solve reports/problems/scipy-wrong-fitted-large-lambda-916c8cb7.json

wrong: The fitted values are wrong with y far from 0 [wrong:fitted:shifted_y]
fitted, entry 1, is 1000000001.3961146; the right value is 1000000001.3961091 ± 4.3e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 64}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1000000001, 1000000003, 1000000002, 1000000005, 1000000004]
  }
}
exactgam check scipy --replay reports/problems/scipy-wrong-fitted-shifted-y-2b9a2c01.json --digits 6
exactgam solve reports/problems/scipy-wrong-fitted-shifted-y-2b9a2c01.json</failure>
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.interactions">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.weights">
      <system-out>pass: 40 pass; at least 12.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.ties">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.near_ties">
      <failure message="fail: 23 pass, 1 wrong; at least 5.9 digits">wrong: The fitted values are wrong with nearly tied x [wrong:fitted:near_ties]
fitted, entry 5, is 4.449549800532383; the right value is 4.44954460201636 ± 4.1e-06
Minimal problem (8 rows, 8 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 3.000000000931322574615478515625, 5, 6, 7], "lambda": 8}
  ],
  "data": {
    "x": [0, 1, 2, 3, 3.000000000931322574615478515625, 5, 6, 7],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check scipy --replay reports/problems/scipy-wrong-fitted-near-ties-d61b748c.json --digits 6
exactgam solve reports/problems/scipy-wrong-fitted-near-ties-d61b748c.json</failure>
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.wide">
      <failure message="fail: 29 pass, 11 wrong; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.600004723379866; the right value is 4.599999999972 ± 2e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check scipy --replay reports/problems/scipy-wrong-fitted-large-lambda-916c8cb7.json --digits 6
exactgam solve reports/problems/scipy-wrong-fitted-large-lambda-916c8cb7.json</failure>
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.many_rows">
      <system-out>pass: 2 pass; at least 13.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.small_lambda">
      <system-out>pass: 32 pass; at least 14.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.large_lambda">
      <failure message="fail: 13 pass, 35 wrong; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.600004723379866; the right value is 4.599999999972 ± 2e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check scipy --replay reports/problems/scipy-wrong-fitted-large-lambda-916c8cb7.json --digits 6
exactgam solve reports/problems/scipy-wrong-fitted-large-lambda-916c8cb7.json</failure>
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.mixed_lambda">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.combined">
      <failure message="fail: 25 pass, 23 wrong; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 5, is 4.600004723379866; the right value is 4.599999999972 ± 2e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check scipy --replay reports/problems/scipy-wrong-fitted-large-lambda-916c8cb7.json --digits 6
exactgam solve reports/problems/scipy-wrong-fitted-large-lambda-916c8cb7.json

wrong: The fitted values are wrong with y far from 0 [wrong:fitted:shifted_y]
fitted, entry 1, is 1000000001.3961146; the right value is 1000000001.3961091 ± 4.3e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 64}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1000000001, 1000000003, 1000000002, 1000000005, 1000000004]
  }
}
exactgam check scipy --replay reports/problems/scipy-wrong-fitted-shifted-y-2b9a2c01.json --digits 6
exactgam solve reports/problems/scipy-wrong-fitted-shifted-y-2b9a2c01.json</failure>
    </testcase>
    <testcase classname="exactgam.scipy" name="concurvity.exact">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="concurvity.near">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="invariance.x_units">
      <system-out>pass: 12 pass; at least 11.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="invariance.x_shift">
      <system-out>pass: 12 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 12.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="invariance.y_shift">
      <failure message="fail: 10 pass, 2 wrong; at least 4.4 digits">wrong: The fitted values are wrong with y far from 0 [wrong:fitted:shifted_y]
fitted, entry 1, is 1000000001.3961146; the right value is 1000000001.3961091 ± 4.3e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 64}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1000000001, 1000000003, 1000000002, 1000000005, 1000000004]
  }
}
exactgam check scipy --replay reports/problems/scipy-wrong-fitted-shifted-y-2b9a2c01.json --digits 6
exactgam solve reports/problems/scipy-wrong-fitted-shifted-y-2b9a2c01.json</failure>
    </testcase>
    <testcase classname="exactgam.scipy" name="invariance.weight_units">
      <system-out>pass: 12 pass; at least 12.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 11.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="invariance.term_order">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="invariance.repeated_rows">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="invariance.zero_weight_rows">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.components">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="solve.objective">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="uniqueness.verdict">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="uniqueness.witness">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="prediction.inside">
      <system-out>pass: 324 pass; at least 5.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="prediction.outside">
      <system-out>convention: 50 convention</system-out>
    </testcase>
    <testcase classname="exactgam.scipy" name="edf.total">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="edf.terms">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="covariance.scale">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="covariance.standard_errors">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="concurvity.index">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="criteria.gcv">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="criteria.likelihood">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="selection.optimum">
      <failure message="fail: 4 pass, 14 wrong; at least 0.4 digits">wrong: The chosen λ is not the optimum with λ chosen from the data [wrong:choice:selection]
least_gcv is 2.2428056044704308; the right value is 2 ± 0.0022
gcv is 2.242806 at λ = 5, but 2 at λ = inf
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  },
  "options": {"method": "direct", "select": "gcv"}
}
exactgam check scipy --replay reports/problems/scipy-wrong-choice-selection-5883c5dd.json --digits 6
exactgam solve reports/problems/scipy-wrong-choice-selection-5883c5dd.json</failure>
    </testcase>
    <testcase classname="exactgam.scipy" name="selection.flat">
      <failure message="fail: 8 wrong; at least 0.4 digits">wrong: The chosen λ is not the optimum with λ chosen from the data [wrong:choice:selection]
least_gcv is 2.2428056044704308; the right value is 2 ± 0.0022
gcv is 2.242806 at λ = 5, but 2 at λ = inf
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  },
  "options": {"method": "direct", "select": "gcv"}
}
exactgam check scipy --replay reports/problems/scipy-wrong-choice-selection-5883c5dd.json --digits 6
exactgam solve reports/problems/scipy-wrong-choice-selection-5883c5dd.json</failure>
    </testcase>
    <testcase classname="exactgam.scipy" name="selection.units">
      <failure message="fail: 5 pass, 4 wrong; at least 0.0 digits">wrong: The chosen λ is not the optimum with λ chosen from the data [wrong:choice:selection]
least_gcv is 2.2428056044704308; the right value is 2 ± 0.0022
gcv is 2.242806 at λ = 5, but 2 at λ = inf
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4]
  },
  "options": {"method": "direct", "select": "gcv"}
}
exactgam check scipy --replay reports/problems/scipy-wrong-choice-selection-5883c5dd.json --digits 6
exactgam solve reports/problems/scipy-wrong-choice-selection-5883c5dd.json</failure>
    </testcase>
    <testcase classname="exactgam.scipy" name="selection.families">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="families.binomial">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="families.poisson">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="families.gamma">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="certificates.useful">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scipy" name="convergence.no_minimiser">
      <skipped message="ungraded: no case" />
    </testcase>
  </testsuite>
  <testsuite name="csaps 1.3.3" time="10.6" tests="59" failures="5" errors="0" skipped="38">
    <properties>
      <property name="version" value="1.3.3" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.csaps" name="run">
      <system-out>failed: 826 cases at 6 digits; the first failing stage is solve</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="basis.span">
      <system-out>pass: 24 pass; at least 14.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="basis.degree">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="basis.knots">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="penalty.strength">
      <system-out>pass: 40 pass; at least 12.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="penalty.order">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="penalty.null_space">
      <system-out>pass: 32 pass; at least 16.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.fitted">
      <failure message="fail: 348 pass, 64 wrong; at least 0.0 digits">wrong: The fitted values are wrong with zero weights [wrong:fitted:zero_weights]
fitted, entry 1, is NaN; the right value is 1 ± 1e-06
Minimal problem (3 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2],
    "y": [1, 3, 2],
    "w": [1, 0, 0]
  }
}
exactgam check csaps --replay reports/problems/csaps-wrong-fitted-zero-weights-f9ccd6ba.json --digits 6
exactgam solve reports/problems/csaps-wrong-fitted-zero-weights-f9ccd6ba.json</failure>
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.interactions">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.weights">
      <failure message="fail: 20 pass, 20 wrong; at least 0.0 digits">wrong: The fitted values are wrong with zero weights [wrong:fitted:zero_weights]
fitted, entry 1, is NaN; the right value is 1 ± 1e-06
Minimal problem (3 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2],
    "y": [1, 3, 2],
    "w": [1, 0, 0]
  }
}
exactgam check csaps --replay reports/problems/csaps-wrong-fitted-zero-weights-f9ccd6ba.json --digits 6
exactgam solve reports/problems/csaps-wrong-fitted-zero-weights-f9ccd6ba.json</failure>
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.ties">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.near_ties">
      <failure message="fail: 14 pass, 10 wrong; at least 0.8 digits">wrong: The fitted values are wrong with nearly tied x [wrong:fitted:near_ties]
fitted, entry 1, is NaN; the right value is 1.0740740739539858 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 1.000000000931322574615478515625, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 1.000000000931322574615478515625, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check csaps --replay reports/problems/csaps-wrong-fitted-near-ties-22d57e03.json --digits 6
exactgam solve reports/problems/csaps-wrong-fitted-near-ties-22d57e03.json</failure>
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.wide">
      <system-out>pass: 40 pass; at least 14.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.many_rows">
      <system-out>pass: 2 pass; at least 14.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.small_lambda">
      <system-out>pass: 32 pass; at least 14.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.large_lambda">
      <system-out>pass: 48 pass; at least 11.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.mixed_lambda">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.combined">
      <failure message="fail: 24 pass, 24 wrong; at least 0.0 digits">wrong: The fitted values are wrong with zero weights [wrong:fitted:zero_weights]
fitted, entry 1, is NaN; the right value is 1 ± 1e-06
Minimal problem (3 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2],
    "y": [1, 3, 2],
    "w": [1, 0, 0]
  }
}
exactgam check csaps --replay reports/problems/csaps-wrong-fitted-zero-weights-f9ccd6ba.json --digits 6
exactgam solve reports/problems/csaps-wrong-fitted-zero-weights-f9ccd6ba.json</failure>
    </testcase>
    <testcase classname="exactgam.csaps" name="concurvity.exact">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="concurvity.near">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="invariance.x_units">
      <system-out>pass: 12 pass; at least 13.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="invariance.x_shift">
      <system-out>pass: 12 pass; at least 13.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 13.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="invariance.y_shift">
      <system-out>pass: 12 pass; at least 7.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="invariance.weight_units">
      <system-out>pass: 12 pass; at least 13.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 12.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="invariance.term_order">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="invariance.repeated_rows">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="invariance.zero_weight_rows">
      <failure message="fail: 12 wrong; at least 0.0 digits">wrong: The fitted values are wrong with zero weights [wrong:fitted:zero_weights]
fitted, entry 1, is NaN; the right value is 1 ± 1e-06
Minimal problem (3 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2],
    "y": [1, 3, 2],
    "w": [1, 0, 0]
  }
}
exactgam check csaps --replay reports/problems/csaps-wrong-fitted-zero-weights-f9ccd6ba.json --digits 6
exactgam solve reports/problems/csaps-wrong-fitted-zero-weights-f9ccd6ba.json</failure>
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.components">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="solve.objective">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="uniqueness.verdict">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="uniqueness.witness">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="prediction.inside">
      <system-out>pass: 351 pass; at least 7.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="prediction.outside">
      <system-out>convention: 50 convention</system-out>
    </testcase>
    <testcase classname="exactgam.csaps" name="edf.total">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="edf.terms">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="covariance.scale">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="covariance.standard_errors">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="concurvity.index">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="criteria.gcv">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="criteria.likelihood">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="selection.optimum">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="selection.flat">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="selection.units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="selection.families">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="families.binomial">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="families.poisson">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="families.gamma">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="certificates.useful">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.csaps" name="convergence.no_minimiser">
      <skipped message="ungraded: no case" />
    </testcase>
  </testsuite>
  <testsuite name="scikit-learn 1.9.1" time="14.6" tests="59" failures="3" errors="0" skipped="30">
    <properties>
      <property name="version" value="1.9.1" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.scikit-learn" name="run">
      <system-out>failed: 1,100 cases at 6 digits; the first failing stage is basis</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="basis.span">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="basis.degree">
      <failure message="fail: 16 pass, 12 wrong; at least 0.6 digits">wrong: The fitted values are wrong with several terms and a degree other than 3 [wrong:fitted:other_degree+several_terms]
fitted, entry 5, is 3.4611215234000148; the right value is 3.872489441461692 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 1, "knots": [-2.5, 0, 2.5, 5, 7.5], "penalty": {"difference": 0}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 1, "knots": [-2.5, 0, 2.5, 5, 7.5], "penalty": {"difference": 0}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "u": [3, 1, 4, 2, 5, 0],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check scikit-learn --replay reports/problems/scikit-learn-wrong-fitted-other-degree-several-terms-1473c000.json --digits 6
exactgam solve reports/problems/scikit-learn-wrong-fitted-other-degree-several-terms-1473c000.json</failure>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="basis.knots">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="penalty.strength">
      <system-out>pass: 40 pass; at least 15.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="penalty.order">
      <system-out>pass: 48 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="penalty.null_space">
      <system-out>pass: 32 pass; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.fitted">
      <failure message="fail: 432 pass, 5 wrong, 3 crashed; at least 0.8 digits">wrong: The fitted values are wrong with several terms and a degree other than 3 [wrong:fitted:other_degree+several_terms]
fitted, entry 5, is 3.4611215234000148; the right value is 3.872489441461692 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 1, "knots": [-2.5, 0, 2.5, 5, 7.5], "penalty": {"difference": 0}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 1, "knots": [-2.5, 0, 2.5, 5, 7.5], "penalty": {"difference": 0}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "u": [3, 1, 4, 2, 5, 0],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check scikit-learn --replay reports/problems/scikit-learn-wrong-fitted-other-degree-several-terms-1473c000.json --digits 6
exactgam solve reports/problems/scikit-learn-wrong-fitted-other-degree-several-terms-1473c000.json

crashed: Crashes: ValueError: shape mismatch: value array of shape (2,) could not be broadcast to indexing result of shape (2,0) [crashed:valueerror_shape_mismatch_value_array_of]
ValueError: shape mismatch: value array of shape (2,) could not be broadcast to indexing result of shape (2,0)
Minimal problem (3 rows, 2 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 0, "knots": [0, 1, 2], "penalty": {"difference": 0}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2],
    "y": [1, 3, 2]
  },
  "predict": {
    "x": [2.5, -0.25, 1, 2.00000000186264514923095703125]
  }
}
exactgam check scikit-learn --replay reports/problems/scikit-learn-crashed-valueerror-shape-mismatch-value-array-of-41a99d76.json --digits 6
exactgam solve reports/problems/scikit-learn-crashed-valueerror-shape-mismatch-value-array-of-41a99d76.json</failure>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.interactions">
      <system-out>pass: 30 pass; at least 15.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.weights">
      <system-out>pass: 40 pass; at least 12.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.ties">
      <system-out>pass: 32 pass; at least 15.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.near_ties">
      <system-out>pass: 24 pass; at least 13.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.wide">
      <system-out>pass: 40 pass; at least 12.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.many_rows">
      <system-out>pass: 6 pass; at least 14.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.small_lambda">
      <system-out>pass: 32 pass; at least 12.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.large_lambda">
      <system-out>pass: 48 pass; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.mixed_lambda">
      <system-out>pass: 32 pass; at least 13.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.combined">
      <failure message="fail: 47 pass, 1 wrong; at least 3.2 digits">wrong: The fitted values are wrong with fewer rows than coefficients and zero weights and a tiny λ [wrong:fitted:tiny_lambda+wide+zero_weights]
fitted, entry 2, is 2.145622831828618; the right value is 2.1456176673616283 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [-12, -8, -4, 0, 4, 8, 12, 16], "penalty": {"difference": 0}, "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [1, 3, 2, 5, 4],
    "w": [1, 0, 0, 1, 0]
  }
}
exactgam check scikit-learn --replay reports/problems/scikit-learn-wrong-fitted-tiny-lambda-wide-zero-weights-cd354b95.json --digits 6
exactgam solve reports/problems/scikit-learn-wrong-fitted-tiny-lambda-wide-zero-weights-cd354b95.json</failure>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="concurvity.exact">
      <system-out>pass: 40 pass; at least 14.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="concurvity.near">
      <system-out>pass: 32 pass; at least 15.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="invariance.x_units">
      <system-out>pass: 12 pass; at least 14.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="invariance.x_shift">
      <system-out>pass: 12 pass; at least 15.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="invariance.y_shift">
      <system-out>pass: 12 pass; at least 7.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="invariance.weight_units">
      <system-out>pass: 12 pass; at least 15.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="invariance.term_order">
      <system-out>pass: 12 pass; at least 15.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="invariance.repeated_rows">
      <system-out>pass: 12 pass; at least 14.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="invariance.zero_weight_rows">
      <system-out>pass: 12 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.components">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="solve.objective">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="uniqueness.verdict">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="uniqueness.witness">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="prediction.inside">
      <system-out>pass: 551 pass, 1 undecided; at least 6.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="prediction.outside">
      <system-out>pass: 40 pass; at least 14.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="edf.total">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="edf.terms">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="covariance.scale">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="covariance.standard_errors">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="concurvity.index">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="criteria.gcv">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="criteria.likelihood">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="selection.optimum">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="selection.flat">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="selection.units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="selection.families">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="families.binomial">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="families.poisson">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="families.gamma">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="certificates.useful">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.scikit-learn" name="convergence.no_minimiser">
      <skipped message="ungraded: no case" />
    </testcase>
  </testsuite>
  <testsuite name="gamrs 0.24.0" time="20.7" tests="59" failures="6" errors="0" skipped="25">
    <properties>
      <property name="version" value="0.24.0" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.gamrs" name="run">
      <system-out>failed: 1,006 cases at 6 digits; the first failing stage is solve</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="basis.span">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="basis.degree">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="basis.knots">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="penalty.strength">
      <system-out>pass: 40 pass; at least 9.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="penalty.order">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="penalty.null_space">
      <system-out>pass: 19 pass, 13 refused; at least 12.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.fitted">
      <failure message="fail: 435 pass, 8 wrong, 1 refused; at least 0.6 digits">wrong: The fitted values are wrong with near concurvity and several terms [wrong:fitted:near_concurvity+several_terms]
fitted, entry 4, is 4.180951827544467; the right value is 4.933035925614089 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2.5, 5], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [9.5367431640625e-7, 2.500000476837158203125, 5], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  },
  "options": {"method": "direct", "select": "reml"}
}
exactgam check gamrs --replay reports/problems/gamrs-wrong-fitted-near-concurvity-several-terms-350d2c20.json --digits 6
exactgam solve reports/problems/gamrs-wrong-fitted-near-concurvity-several-terms-9543e4f3.json</failure>
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.interactions">
      <system-out>pass: 30 pass; at least 9.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.weights">
      <system-out>pass: 40 pass; at least 9.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.ties">
      <system-out>pass: 32 pass, 5 unsupported; at least 8.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.near_ties">
      <system-out>pass: 24 pass; at least 10.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.wide">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.many_rows">
      <system-out>pass: 6 pass; at least 12.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.small_lambda">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.large_lambda">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.mixed_lambda">
      <system-out>pass: 32 pass; at least 8.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.combined">
      <failure message="fail: 43 pass, 5 wrong, 1 unsupported; at least 0.5 digits">wrong: The fitted values are wrong with x far from 0 and several terms and a linear term [wrong:fitted:linear+several_terms+shifted_x]
fitted, entry 1, is 2.400000202813257; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"},
    {"basis": "natural", "x": "u", "knots": [1000000, 1000002, 1000004], "lambda": 1}
  ],
  "data": {
    "x": [1000000, 1000001, 1000002, 1000003, 1000004],
    "u": [1000003, 1000001, 1000004, 1000002, 1000000],
    "y": [1, 3, 2, 5, 4]
  },
  "options": {"method": "direct", "select": "reml"}
}
exactgam check gamrs --replay reports/problems/gamrs-wrong-fitted-linear-several-terms-shifted-x-3edff49c.json --digits 6
exactgam solve reports/problems/gamrs-wrong-fitted-linear-several-terms-shifted-x-6e82642b.json</failure>
    </testcase>
    <testcase classname="exactgam.gamrs" name="concurvity.exact">
      <system-out>pass: 40 pass; at least 9.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="concurvity.near">
      <failure message="fail: 5 pass, 27 wrong; at least 0.5 digits">wrong: The fitted values are wrong with near concurvity and several terms [wrong:fitted:near_concurvity+several_terms]
fitted, entry 4, is 4.180951827544467; the right value is 4.933035925614089 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2.5, 5], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [9.5367431640625e-7, 2.500000476837158203125, 5], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  },
  "options": {"method": "direct", "select": "reml"}
}
exactgam check gamrs --replay reports/problems/gamrs-wrong-fitted-near-concurvity-several-terms-350d2c20.json --digits 6
exactgam solve reports/problems/gamrs-wrong-fitted-near-concurvity-several-terms-9543e4f3.json</failure>
    </testcase>
    <testcase classname="exactgam.gamrs" name="invariance.x_units">
      <system-out>pass: 12 pass; at least 9.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="invariance.x_shift">
      <failure message="fail: 10 pass, 2 wrong; at least 0.4 digits">wrong: The fitted values are wrong with x far from 0 and several terms and a linear term [wrong:fitted:linear+several_terms+shifted_x]
fitted, entry 1, is 2.400000202813257; the right value is 1.4 ± 2e-06
Minimal problem (5 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"},
    {"basis": "natural", "x": "u", "knots": [1000000, 1000002, 1000004], "lambda": 1}
  ],
  "data": {
    "x": [1000000, 1000001, 1000002, 1000003, 1000004],
    "u": [1000003, 1000001, 1000004, 1000002, 1000000],
    "y": [1, 3, 2, 5, 4]
  },
  "options": {"method": "direct", "select": "reml"}
}
exactgam check gamrs --replay reports/problems/gamrs-wrong-fitted-linear-several-terms-shifted-x-3edff49c.json --digits 6
exactgam solve reports/problems/gamrs-wrong-fitted-linear-several-terms-shifted-x-6e82642b.json</failure>
    </testcase>
    <testcase classname="exactgam.gamrs" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 10.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="invariance.y_shift">
      <system-out>pass: 12 pass; at least 6.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="invariance.weight_units">
      <system-out>pass: 12 pass; at least 8.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 9.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="invariance.term_order">
      <system-out>pass: 12 pass; at least 9.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="invariance.repeated_rows">
      <system-out>pass: 12 pass; at least 9.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="invariance.zero_weight_rows">
      <system-out>pass: 12 pass; at least 10.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.components">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="solve.objective">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="uniqueness.verdict">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="uniqueness.witness">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="prediction.inside">
      <system-out>pass: 429 pass; at least 6.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="prediction.outside">
      <system-out>pass: 48 pass; at least 9.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="edf.total">
      <system-out>pass: 936 pass; at least 6.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="edf.terms">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="covariance.scale">
      <failure message="fail: 762 pass, 9 wrong, 74 convention; at least 1.6 digits">wrong: `scale` is wrong with y in large or small units [wrong:scale:scaled_y]
scale is 2.4351568062258136e-18; the right value is 2.4351444006201356e-18 ± 1.1e-23
Minimal problem (16 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 4.921875, 10.078125, 15], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    "y": [3.7252902984619140625e-9, 2.793967723846435546875e-9, 5.58793544769287109375e-9, 7.450580596923828125e-9, 8.381903171539306640625e-9, 5.58793544769287109375e-9, 7.450580596923828125e-9, 6.519258022308349609375e-9, 5.58793544769287109375e-9, 5.58793544769287109375e-9, 5.58793544769287109375e-9, 3.7252902984619140625e-9, 3.7252902984619140625e-9, 4.656612873077392578125e-9, 4.656612873077392578125e-9, 4.656612873077392578125e-9]
  },
  "options": {"method": "direct", "select": "reml"}
}
exactgam check gamrs --replay reports/problems/gamrs-wrong-scale-scaled-y-330c855d.json --digits 6
exactgam solve reports/problems/gamrs-wrong-scale-scaled-y-b6edc169.json

wrong: `scale` is wrong with weights and weights far from 1 [wrong:scale:scaled_weights+weights]
scale is 7.863237988904145e-09; the right value is 7.651344052284908e-09 ± 2.4e-14
Minimal problem (5 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2.9375, 5.875], "lambda": 9.31322574615478515625e-10}
  ],
  "data": {
    "x": [1.625, 5.875, 0, 5.25, 0.25],
    "y": [7.30999999999999960920149533194489777088165283203125, 5.61000000000000031974423109204508364200592041015625, 3.04000000000000003552713678800500929355621337890625, 2.720000000000000195399252334027551114559173583984375, 6.03000000000000024868995751603506505489349365234375],
    "w": [2.04890966415405289981112251060553497428173841399257071316242218017578125e-9, 2.98023223876953141543612251060553497428173841399257071316242218017578125e-9, 2.98023223876953141543612251060553497428173841399257071316242218017578125e-9, 6.519258022308349195784693723486162564295653965018573217093944549560546875e-10, 1.5832483768463134352034693723486162564295653965018573217093944549560546875e-9]
  },
  "options": {"method": "direct", "select": "reml"}
}
exactgam check gamrs --replay reports/problems/gamrs-wrong-scale-scaled-weights-weights-802ff9f8.json --digits 6
exactgam solve reports/problems/gamrs-wrong-scale-scaled-weights-weights-c984a030.json</failure>
    </testcase>
    <testcase classname="exactgam.gamrs" name="covariance.standard_errors">
      <system-out>convention: 820 pass, 72 convention; at least 6.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="concurvity.index">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="criteria.gcv">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="criteria.likelihood">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="selection.optimum">
      <system-out>pass: 18 pass; at least 5.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="selection.flat">
      <system-out>pass: 7 pass; at least 5.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="selection.units">
      <failure message="fail: 10 pass, 2 wrong; at least 0.0 digits">wrong: The chosen λ is not the optimum with y in large or small units [wrong:choice:scaled_y]
least_reml is -55.54565093945354; the right value is -58.15479380874515 ± 0.001
reml is -55.54565 at λ = 2.478e+05, but -58.15479 at λ = 0.01636
Minimal problem (5 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2, 4], "lambda": 1}
  ],
  "data": {
    "x": [4, 0, 1, 2, 3],
    "y": [2.793967723846435546875e-9, 3.7252902984619140625e-9, 5.58793544769287109375e-9, 6.519258022308349609375e-9, 4.656612873077392578125e-9]
  },
  "options": {"method": "direct", "select": "reml"}
}
exactgam check gamrs --replay reports/problems/gamrs-wrong-choice-scaled-y-808468ad.json --digits 6
exactgam solve reports/problems/gamrs-wrong-choice-scaled-y-07bfac98.json</failure>
    </testcase>
    <testcase classname="exactgam.gamrs" name="selection.families">
      <system-out>pass: 4 pass; at least 6.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="families.binomial">
      <system-out>pass: 48 pass; at least 8.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="families.poisson">
      <system-out>pass: 36 pass; at least 9.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.gamrs" name="families.gamma">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="certificates.useful">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gamrs" name="convergence.no_minimiser">
      <system-out>pass: 8 pass</system-out>
    </testcase>
  </testsuite>
  <testsuite name="mgcv 1.8-41" time="47.9" tests="59" failures="17" errors="0" skipped="14">
    <properties>
      <property name="version" value="1.8-41" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.mgcv" name="run">
      <system-out>failed: 1,401 cases at 6 digits; the first failing stage is basis</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="basis.span">
      <system-out>pass: 24 pass, 1 unsupported; at least 14.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="basis.degree">
      <system-out>pass: 28 pass, 29 unsupported; at least 14.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="basis.knots">
      <failure message="fail: 25 pass, 4 wrong, 1 refused, 7 unsupported; at least 0.6 digits">wrong: The fitted values are wrong with a repeated inner knot [wrong:fitted:repeated_knots]
fitted, entry 1, is 1.2361539535112183; the right value is 1.2667688267482988 ± 4.6e-06
Minimal problem (7 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 1.875, 1.875, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "y": [1, 3, 2, 5, 4, 7, 9]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-repeated-knots-f569feab.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-repeated-knots-f569feab.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="penalty.strength">
      <system-out>pass: 40 pass; at least 12.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="penalty.order">
      <system-out>pass: 48 pass, 58 unsupported; at least 9.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="penalty.null_space">
      <failure message="fail: 26 pass, 6 wrong, 2 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 6, is 9.197022032156797e-21; the right value is 6.238095238095238 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.fitted">
      <failure message="fail: 421 pass, 8 wrong, 17 refused, 12 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 6, is 9.197022032156797e-21; the right value is 6.238095238095238 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json

wrong: The fitted values are wrong with weights and a natural spline and λ chosen from the data [wrong:fitted:natural+selection+weights]
fitted, entry 5, is 5.6261338985122515; the right value is 4.148946573116394 ± 4.6e-06
Minimal problem (16 rows, 16 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 0.875, 1.125, 1.25, 4, 4.125, 4.25, 6, 6.875, 11.5, 11.75, 15.75, 18, 18.5, 18.625, 21], "lambda": 1}
  ],
  "data": {
    "x": [4.125, 11.5, 11.75, 4, 21, 1.125, 18.5, 0.875, 18, 6.875, 0, 6, 18.625, 4.25, 1.25, 15.75],
    "y": [2, 6, 4, 8, 6, 7, 1, 9, 5, 7, 6, 4, 2, 9, 6, 8],
    "w": [4, 2, 1, 2, 2, 4, 2, 1, 4, 4, 2, 2, 2, 4, 4, 2]
  },
  "options": {"method": "direct", "select": "gcv_per_term"}
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-natural-selection-weights-0c353818.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-natural-selection-weights-a274f141.json

wrong: The fitted values are wrong with near concurvity and several terms [wrong:fitted:near_concurvity+several_terms]
fitted, entry 7, is 7.669751790232657; the right value is 8.495903411387992 ± 4.6e-06
Minimal problem (10 rows, 9 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4.5, 9, 9, 9, 9], "penalty": {"derivative": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [5.9604644775390625e-8, 5.9604644775390625e-8, 5.9604644775390625e-8, 5.9604644775390625e-8, 4.5000000894069671630859375, 9.00000011920928955078125, 9.00000011920928955078125, 9.00000011920928955078125, 9.00000011920928955078125], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
    "u": [5.9604644775390625e-8, 1.000000059604644775390625, 2.000000059604644775390625, 3.00000011920928955078125, 4, 5, 6.00000011920928955078125, 7.000000059604644775390625, 8.000000059604644775390625, 9.00000011920928955078125],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-near-concurvity-several-terms-26a2773e.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-near-concurvity-several-terms-26a2773e.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.interactions">
      <system-out>pass: 27 pass, 3 refused, 1 unsupported; at least 14.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.weights">
      <system-out>pass: 39 pass, 1 refused, 1 unsupported; at least 12.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.ties">
      <system-out>pass: 30 pass, 2 refused, 7 unsupported; at least 13.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.near_ties">
      <failure message="fail: 20 pass, 3 wrong, 1 refused, 1 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with nearly tied x and a natural spline [wrong:fitted:natural+near_ties]
fitted, entry 1, is 1.0740357622738887; the right value is 1.0740739511040367 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 1.00000095367431640625, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 1.00000095367431640625, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-natural-near-ties-309a56ab.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-natural-near-ties-309a56ab.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.wide">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.many_rows">
      <system-out>pass: 6 pass; at least 11.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.small_lambda">
      <system-out>pass: 30 pass, 2 refused, 1 unsupported; at least 13.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.large_lambda">
      <failure message="fail: 27 pass, 17 wrong, 4 refused, 2 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 6, is 9.197022032156797e-21; the right value is 6.238095238095238 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.mixed_lambda">
      <failure message="fail: 17 pass, 14 wrong, 1 refused, 4 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 6, is 9.197022032156797e-21; the right value is 6.238095238095238 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.combined">
      <failure message="fail: 27 pass, 17 wrong, 4 refused, 1 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 6, is 9.197022032156797e-21; the right value is 6.238095238095238 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json

wrong: The fitted values are wrong with x in large or small units and a linear term [wrong:fitted:linear+scaled_x]
fitted, entry 1, is 7.285838599102588e-19; the right value is 1.5 ± 1e-06
Minimal problem (3 rows, 2 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"}
  ],
  "data": {
    "x": [0, 1073741824, 2147483648],
    "y": [1, 3, 2]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-linear-scaled-x-c33f13fe.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-linear-scaled-x-c33f13fe.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="concurvity.exact">
      <failure message="fail: 31 pass, 5 wrong, 4 refused, 3 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 6, is 9.197022032156797e-21; the right value is 6.238095238095238 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1e+20}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-large-lambda-47aa152b.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="concurvity.near">
      <failure message="fail: 16 pass, 14 wrong, 2 refused, 4 unsupported; at least 0.3 digits">wrong: The fitted values are wrong with near concurvity and several terms [wrong:fitted:near_concurvity+several_terms]
fitted, entry 7, is 7.669751790232657; the right value is 8.495903411387992 ± 4.6e-06
Minimal problem (10 rows, 9 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4.5, 9, 9, 9, 9], "penalty": {"derivative": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [5.9604644775390625e-8, 5.9604644775390625e-8, 5.9604644775390625e-8, 5.9604644775390625e-8, 4.5000000894069671630859375, 9.00000011920928955078125, 9.00000011920928955078125, 9.00000011920928955078125, 9.00000011920928955078125], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
    "u": [5.9604644775390625e-8, 1.000000059604644775390625, 2.000000059604644775390625, 3.00000011920928955078125, 4, 5, 6.00000011920928955078125, 7.000000059604644775390625, 8.000000059604644775390625, 9.00000011920928955078125],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-near-concurvity-several-terms-26a2773e.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-near-concurvity-several-terms-26a2773e.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="invariance.x_units">
      <failure message="fail: 11 pass, 1 wrong; at least 0.2 digits">wrong: The fitted values are wrong with x in large or small units and a linear term [wrong:fitted:linear+scaled_x]
fitted, entry 1, is 7.285838599102588e-19; the right value is 1.5 ± 1e-06
Minimal problem (3 rows, 2 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"}
  ],
  "data": {
    "x": [0, 1073741824, 2147483648],
    "y": [1, 3, 2]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-fitted-linear-scaled-x-c33f13fe.json --digits 6
exactgam solve reports/problems/mgcv-wrong-fitted-linear-scaled-x-c33f13fe.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="invariance.x_shift">
      <system-out>pass: 12 pass; at least 13.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 12.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="invariance.y_shift">
      <system-out>pass: 11 pass; at least 6.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="invariance.weight_units">
      <system-out>pass: 12 pass; at least 14.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 14.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="invariance.term_order">
      <system-out>pass: 12 pass; at least 13.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="invariance.repeated_rows">
      <system-out>pass: 12 pass; at least 12.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="invariance.zero_weight_rows">
      <system-out>pass: 12 pass; at least 12.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.components">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="solve.objective">
      <system-out>pass: 1,080 pass; at least 7.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="uniqueness.verdict">
      <skipped message="ungraded: 5 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="uniqueness.witness">
      <skipped message="ungraded: 2 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="prediction.inside">
      <system-out>pass: 534 pass, 3 unsupported; at least 5.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="prediction.outside">
      <system-out>pass: 52 pass, 6 unsupported; at least 12.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="edf.total">
      <failure message="fail: 1,079 pass, 1 wrong, 2 unsupported; at least 1.6 digits">wrong: `edf` is wrong with near concurvity and several terms and a natural spline [wrong:edf:natural+near_concurvity+several_terms]
edf is 3.7413790092105046; the right value is 3.737856740988626 ± 1e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2.5, 5], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [9.5367431640625e-7, 2.500000476837158203125, 5], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-edf-natural-near-concurvity-several-terms-b16388e0.json --digits 6
exactgam solve reports/problems/mgcv-wrong-edf-natural-near-concurvity-several-terms-b16388e0.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="edf.terms">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="covariance.scale">
      <failure message="fail: 1,012 pass, 48 wrong, 5 convention; at least 0.0 digits">wrong: `scale` is wrong with y far from 0 [wrong:scale:shifted_y]
scale is 1.4042143341652522; the right value is 1.4055288917022197 ± 2.2e-05
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1000001, 1000003, 1000002, 1000005, 1000004, 1000007]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-scale-shifted-y-14592338.json --digits 6
exactgam solve reports/problems/mgcv-wrong-scale-shifted-y-14592338.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="covariance.standard_errors">
      <failure message="fail: 993 pass, 1 wrong, 5 convention, 2 unsupported; at least 4.5 digits">wrong: `standard_errors` is wrong with weights and a tiny λ and a random effect [wrong:standard_errors:random+tiny_lambda+weights]
standard_errors, entry 2, is 0.6943901888527804; the right value is 0.6941999569625847 ± 3.2e-06
Minimal problem (13 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "random", "x": "g1", "levels": ["a", "b", "c", "d"], "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "g1": ["d", "c", "b", "a", "c", "d", "d", "a", "c", "a", "b", "a", "b"],
    "y": [7, 4, 4, 6, 6, 6, 7, 4, 4, 7, 2, 6, 9],
    "w": [1, 4, 2, 2, 2, 4, 4, 2, 4, 1, 1, 4, 1]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-standard-errors-random-tiny-lambda-weights-d0926f94.json --digits 6
exactgam solve reports/problems/mgcv-wrong-standard-errors-random-tiny-lambda-weights-d0926f94.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="concurvity.index">
      <failure message="fail: 184 pass, 37 wrong, 2 unsupported; at least 0.0 digits">wrong: `concurvity` is wrong with several terms and a linear term [wrong:concurvity:linear+several_terms]
concurvity, entry 1, is 0.8785848556417796; the right value is 0.6890635286372614 ± 1e-06
Minimal problem (7 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [0, 0, 0, 0, 3, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "u": [3, 1, 4, 2, 6, 5, 0],
    "y": [1, 3, 2, 5, 4, 7, 9]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-concurvity-linear-several-terms-0eaf4cef.json --digits 6
exactgam solve reports/problems/mgcv-wrong-concurvity-linear-several-terms-0eaf4cef.json

wrong: `concurvity` is wrong with exact concurvity and several terms and a natural spline [wrong:concurvity:exact_concurvity+natural+several_terms]
concurvity, entry 3, is 0.7963810422739473; the right value is 0.6381005815038976 ± 1e-06
Minimal problem (8 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 3.5, 7], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [-14, -7, 0], "lambda": 1},
    {"basis": "natural", "x": "v", "knots": [0, 3.5, 7], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7],
    "u": [0, -2, -4, -6, -8, -10, -12, -14],
    "v": [0, 2, 7, 1, 4, 5, 3, 6],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-concurvity-exact-concurvity-natural-several-terms-026684ae.json --digits 6
exactgam solve reports/problems/mgcv-wrong-concurvity-exact-concurvity-natural-several-terms-026684ae.json

wrong: `concurvity` is wrong with tied x and several terms and a natural spline [wrong:concurvity:natural+several_terms+ties]
concurvity, entry 2, is 0.8072546912877384; the right value is 0.5749069473428752 ± 1e-06
Minimal problem (11 rows, 8 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2.03125, 4.0625, 5.9375, 7.96875, 10], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [0, 5, 10], "lambda": 1}
  ],
  "data": {
    "x": [0, 0, 0, 0, 0, 0, 6, 7, 8, 9, 10],
    "u": [3, 1, 4, 2, 9, 8, 7, 6, 10, 5, 0],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2, 0]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-concurvity-natural-several-terms-ties-c03d5dd8.json --digits 6
exactgam solve reports/problems/mgcv-wrong-concurvity-natural-several-terms-ties-c03d5dd8.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="criteria.gcv">
      <system-out>convention: 1,002 pass, 15 convention; at least 6.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="criteria.likelihood">
      <failure message="fail: 918 pass, 53 wrong; at least 0.0 digits">wrong: `log_likelihood` is wrong with zero weights [wrong:log_likelihood:zero_weights]
log_likelihood is -inf; the right value is -8.936644254207067 ± 5.8e-05
Minimal problem (8 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 0.5, 4.5],
    "y": [1, 3, 2, 5, 4, 7, 7, 1],
    "w": [1, 1, 1, 1, 1, 1, 0, 0]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-log-likelihood-zero-weights-d047e906.json --digits 6
exactgam solve reports/problems/mgcv-wrong-log-likelihood-zero-weights-d047e906.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="selection.optimum">
      <system-out>pass: 17 pass, 1 unsupported; at least 3.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="selection.flat">
      <system-out>pass: 7 pass, 1 unsupported; at least 11.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="selection.units">
      <failure message="fail: 9 pass, 3 wrong, 2 unsupported; at least 0.4 digits">wrong: The chosen λ is not the optimum with y far from 0 and λ chosen from the data [wrong:choice:selection+shifted_y]
least_gcv is 3.1602236097354273; the right value is 1.8071428571428572 ± 0.0032
gcv is 3.160224 at λ = 0.4881, but 1.807143 at λ = inf
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1000000001, 1000000003, 1000000002, 1000000005, 1000000004, 1000000007]
  },
  "options": {"method": "direct", "select": "gcv_per_term"}
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-choice-selection-shifted-y-01f8c93a.json --digits 6
exactgam solve reports/problems/mgcv-wrong-choice-selection-shifted-y-7a18b3b3.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv" name="selection.families">
      <system-out>pass: 4 pass; at least 6.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="families.binomial">
      <system-out>pass: 40 pass, 3 refused; at least 14.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="families.poisson">
      <system-out>pass: 30 pass, 4 refused, 5 unsupported; at least 13.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="families.gamma">
      <system-out>pass: 28 pass, 6 refused; at least 14.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="certificates.useful">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv" name="convergence.no_minimiser">
      <failure message="fail: 8 wrong, 2 unsupported">wrong: A fit with no minimiser is reported as converged with the binomial family [wrong:minimiser:binomial]
no minimiser exists, yet the status is ok
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "binomial",
  "link": "logit",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 1, 1, 1, 0, 0]
  }
}
exactgam check mgcv --replay reports/problems/mgcv-wrong-minimiser-binomial-e3a890fe.json --digits 6
exactgam solve reports/problems/mgcv-wrong-minimiser-binomial-e3a890fe.json</failure>
    </testcase>
  </testsuite>
  <testsuite name="mgcv-reml 1.8-41" time="51.1" tests="59" failures="10" errors="0" skipped="15">
    <properties>
      <property name="version" value="1.8-41" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.mgcv-reml" name="run">
      <system-out>failed: 1,401 cases at 6 digits; the first failing stage is basis</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="basis.span">
      <failure message="fail: 21 pass, 3 crashed, 1 unsupported; at least 14.7 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 0}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-crashed-missing-value-where-true-false-needed-bdbe5bf4.json --digits 6
exactgam solve reports/problems/mgcv-reml-crashed-missing-value-where-true-false-needed-bdbe5bf4.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="basis.degree">
      <system-out>pass: 28 pass, 29 unsupported; at least 14.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="basis.knots">
      <failure message="fail: 25 pass, 4 wrong, 1 refused, 7 unsupported; at least 0.6 digits">wrong: The fitted values are wrong with a repeated inner knot [wrong:fitted:repeated_knots]
fitted, entry 1, is 1.236153953511217; the right value is 1.2667688267482988 ± 4.6e-06
Minimal problem (7 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 1.875, 1.875, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "y": [1, 3, 2, 5, 4, 7, 9]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-fitted-repeated-knots-f569feab.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-fitted-repeated-knots-f569feab.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="penalty.strength">
      <system-out>pass: 40 pass; at least 12.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="penalty.order">
      <system-out>pass: 48 pass, 58 unsupported; at least 12.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="penalty.null_space">
      <failure message="fail: 22 pass, 10 crashed, 2 unsupported; at least 11.9 digits">crashed: Crashes: NA/NaN/Inf in foreign function call (arg 3) [crashed:na_nan_inf_in_foreign_function]
NA/NaN/Inf in foreign function call (arg 3)
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [3, 3, 3, 3, 3, 3]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-crashed-na-nan-inf-in-foreign-function-f3a6dc0f.json --digits 6
exactgam solve reports/problems/mgcv-reml-crashed-na-nan-inf-in-foreign-function-f3a6dc0f.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.fitted">
      <system-out>pass: 421 pass, 25 refused, 12 unsupported; at least 5.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.interactions">
      <system-out>pass: 27 pass, 3 refused, 1 unsupported; at least 14.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.weights">
      <system-out>pass: 33 pass, 7 refused, 1 unsupported; at least 13.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.ties">
      <system-out>pass: 30 pass, 2 refused, 7 unsupported; at least 14.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.near_ties">
      <failure message="fail: 20 pass, 3 wrong, 1 refused, 1 unsupported; at least 0.1 digits">wrong: The fitted values are wrong with nearly tied x and a natural spline [wrong:fitted:natural+near_ties]
fitted, entry 1, is 1.0000003178916408; the right value is 1.0740739511040367 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 1.00000095367431640625, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 1.00000095367431640625, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-fitted-natural-near-ties-309a56ab.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-fitted-natural-near-ties-309a56ab.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.wide">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.many_rows">
      <system-out>pass: 6 pass; at least 10.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.small_lambda">
      <failure message="fail: 28 pass, 2 refused, 2 crashed, 1 unsupported; at least 14.1 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 0}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-crashed-missing-value-where-true-false-needed-bdbe5bf4.json --digits 6
exactgam solve reports/problems/mgcv-reml-crashed-missing-value-where-true-false-needed-bdbe5bf4.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.large_lambda">
      <system-out>pass: 44 pass, 4 refused, 2 unsupported; at least 11.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.mixed_lambda">
      <system-out>pass: 31 pass, 1 refused, 4 unsupported; at least 11.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.combined">
      <failure message="fail: 39 pass, 1 wrong, 8 refused, 1 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with x far from 0 and a linear term [wrong:fitted:linear+shifted_x]
fitted, entry 1, is 1.999999998333334; the right value is 1.5 ± 3.4e-06
Minimal problem (3 rows, 2 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"}
  ],
  "data": {
    "x": [1000000000, 1000000001, 1000000002],
    "y": [1, 3, 2]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-fitted-linear-shifted-x-ad71c8d3.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-fitted-linear-shifted-x-ad71c8d3.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="concurvity.exact">
      <system-out>pass: 36 pass, 4 refused, 3 unsupported; at least 13.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="concurvity.near">
      <system-out>pass: 30 pass, 2 refused, 4 unsupported; at least 5.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="invariance.x_units">
      <system-out>pass: 12 pass; at least 14.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="invariance.x_shift">
      <system-out>pass: 12 pass; at least 14.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 12.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="invariance.y_shift">
      <system-out>pass: 11 pass; at least 6.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="invariance.weight_units">
      <system-out>pass: 12 pass; at least 14.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 14.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="invariance.term_order">
      <system-out>pass: 12 pass; at least 14.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="invariance.repeated_rows">
      <system-out>pass: 12 pass; at least 14.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="invariance.zero_weight_rows">
      <system-out>pass: 12 pass; at least 14.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.components">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="solve.objective">
      <system-out>pass: 1,126 pass; at least 6.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="uniqueness.verdict">
      <skipped message="ungraded: 5 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="uniqueness.witness">
      <skipped message="ungraded: 2 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="prediction.inside">
      <system-out>pass: 558 pass, 3 unsupported; at least 5.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="prediction.outside">
      <system-out>pass: 52 pass, 6 unsupported; at least 12.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="edf.total">
      <system-out>pass: 1,126 pass, 2 unsupported; at least 5.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="edf.terms">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="covariance.scale">
      <system-out>convention: 1,063 pass, 61 convention; at least 6.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="covariance.standard_errors">
      <failure message="fail: 1,020 pass, 29 wrong, 61 convention, 2 unsupported; at least 0.0 digits">wrong: `standard_errors` is wrong with λ = 0 and a random effect [wrong:standard_errors:random+zero_lambda]
standard_errors, entry 1, is 0; the right value is 0.7071067811865476 ± 1.5e-05
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "random", "x": "g1", "levels": ["a", "b", "c"], "lambda": 0}
  ],
  "data": {
    "g1": ["b", "a", "a", "c"],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-standard-errors-random-zero-lambda-d5ffffa0.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-standard-errors-random-zero-lambda-d5ffffa0.json

wrong: `standard_errors` is wrong with tied x and λ = 0 [wrong:standard_errors:ties+zero_lambda]
standard_errors, entry 1, is 2.498895230924153; the right value is 1.8708286933869707 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 1, 2, 2, 2, 2], "penalty": {"derivative": 2}, "lambda": 0}
  ],
  "data": {
    "x": [0, 1, 2, 0, 1, 2],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-standard-errors-ties-zero-lambda-80554ff6.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-standard-errors-ties-zero-lambda-80554ff6.json

wrong: `standard_errors` is wrong with a tiny λ and a random effect [wrong:standard_errors:random+tiny_lambda]
standard_errors, entry 2, is 0.4999694814904956; the right value is 0.4999999999995 ± 1e-05
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "random", "x": "g1", "levels": ["a", "b", "c"], "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "g1": ["b", "a", "a", "c"],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-standard-errors-random-tiny-lambda-0840e25e.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-standard-errors-random-tiny-lambda-0840e25e.json

wrong: `standard_errors` is wrong with near concurvity and several terms [wrong:standard_errors:near_concurvity+several_terms]
standard_errors, entry 10, is 0.934332016856223; the right value is 0.9361432937697599 ± 1.6e-05
Minimal problem (10 rows, 9 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4.5, 9, 9, 9, 9], "penalty": {"derivative": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 4.500001430511474609375, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5, 6.0000019073486328125, 7.00000095367431640625, 8.00000095367431640625, 9.0000019073486328125],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-standard-errors-near-concurvity-several-terms-eeb6c5bc.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-standard-errors-near-concurvity-several-terms-eeb6c5bc.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="concurvity.index">
      <failure message="fail: 209 pass, 38 wrong, 2 unsupported; at least 0.0 digits">wrong: `concurvity` is wrong with several terms and a linear term [wrong:concurvity:linear+several_terms]
concurvity, entry 1, is 0.8785848556417796; the right value is 0.6890635286372614 ± 1e-06
Minimal problem (7 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [0, 0, 0, 0, 3, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "u": [3, 1, 4, 2, 6, 5, 0],
    "y": [1, 3, 2, 5, 4, 7, 9]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-concurvity-linear-several-terms-0eaf4cef.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-concurvity-linear-several-terms-0eaf4cef.json

wrong: `concurvity` is wrong with exact concurvity and several terms and a natural spline [wrong:concurvity:exact_concurvity+natural+several_terms]
concurvity, entry 3, is 0.7963810422739473; the right value is 0.6381005815038976 ± 1e-06
Minimal problem (8 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 3.5, 7], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [-14, -7, 0], "lambda": 1},
    {"basis": "natural", "x": "v", "knots": [0, 3.5, 7], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7],
    "u": [0, -2, -4, -6, -8, -10, -12, -14],
    "v": [0, 2, 7, 1, 4, 5, 3, 6],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-concurvity-exact-concurvity-natural-several-terms-026684ae.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-concurvity-exact-concurvity-natural-several-terms-026684ae.json

wrong: `concurvity` is wrong with tied x and several terms and a natural spline [wrong:concurvity:natural+several_terms+ties]
concurvity, entry 2, is 0.8072546912877384; the right value is 0.5749069473428752 ± 1e-06
Minimal problem (11 rows, 8 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2.03125, 4.0625, 5.9375, 7.96875, 10], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [0, 5, 10], "lambda": 1}
  ],
  "data": {
    "x": [0, 0, 0, 0, 0, 0, 6, 7, 8, 9, 10],
    "u": [3, 1, 4, 2, 9, 8, 7, 6, 10, 5, 0],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2, 0]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-concurvity-natural-several-terms-ties-c03d5dd8.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-concurvity-natural-several-terms-ties-c03d5dd8.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="criteria.gcv">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="criteria.likelihood">
      <failure message="fail: 1,050 pass, 56 wrong; at least 0.0 digits">wrong: `log_likelihood` is wrong with zero weights [wrong:log_likelihood:zero_weights]
log_likelihood is -inf; the right value is -8.936644254207067 ± 5.8e-05
Minimal problem (8 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 0.5, 4.5],
    "y": [1, 3, 2, 5, 4, 7, 7, 1],
    "w": [1, 1, 1, 1, 1, 1, 0, 0]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-log-likelihood-zero-weights-d047e906.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-log-likelihood-zero-weights-d047e906.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="selection.optimum">
      <system-out>pass: 17 pass, 1 unsupported; at least 4.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="selection.flat">
      <system-out>pass: 8 pass, 1 unsupported; at least 4.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="selection.units">
      <system-out>pass: 12 pass, 2 unsupported; at least 9.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="selection.families">
      <system-out>convention: 3 pass, 1 convention; at least 5.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="families.binomial">
      <system-out>pass: 41 pass, 3 refused; at least 14.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="families.poisson">
      <system-out>pass: 28 pass, 4 refused, 5 unsupported; at least 13.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="families.gamma">
      <system-out>pass: 27 pass, 8 refused; at least 14.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="certificates.useful">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-reml" name="convergence.no_minimiser">
      <failure message="fail: 8 wrong, 2 unsupported">wrong: A fit with no minimiser is reported as converged with the binomial family [wrong:minimiser:binomial]
no minimiser exists, yet the status is ok
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "binomial",
  "link": "logit",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 1, 1, 1, 0, 0]
  }
}
exactgam check mgcv-reml --replay reports/problems/mgcv-reml-wrong-minimiser-binomial-e3a890fe.json --digits 6
exactgam solve reports/problems/mgcv-reml-wrong-minimiser-binomial-e3a890fe.json</failure>
    </testcase>
  </testsuite>
  <testsuite name="mgcv-bam 1.8-41" time="38.8" tests="59" failures="13" errors="0" skipped="17">
    <properties>
      <property name="version" value="1.8-41" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.mgcv-bam" name="run">
      <system-out>failed: 1,417 cases at 6 digits; the first failing stage is basis</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="basis.span">
      <failure message="fail: 21 pass, 1 refused, 2 crashed, 1 unsupported; at least 14.7 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (7 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 3, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "y": [0, 1, 2, 3, 4, 5, 6]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json --digits 6
exactgam solve reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="basis.degree">
      <system-out>pass: 28 pass, 29 unsupported; at least 14.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="basis.knots">
      <failure message="fail: 25 pass, 4 wrong, 1 refused, 7 unsupported; at least 0.6 digits">wrong: The fitted values are wrong with a repeated inner knot [wrong:fitted:repeated_knots]
fitted, entry 1, is 1.2361539535112163; the right value is 1.2667688267482988 ± 4.6e-06
Minimal problem (7 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 1.875, 1.875, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "y": [1, 3, 2, 5, 4, 7, 9]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-fitted-repeated-knots-f569feab.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-fitted-repeated-knots-f569feab.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="penalty.strength">
      <system-out>pass: 40 pass; at least 12.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="penalty.order">
      <system-out>pass: 48 pass, 58 unsupported; at least 12.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="penalty.null_space">
      <failure message="fail: 23 pass, 9 crashed, 2 unsupported; at least 12.6 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (7 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 3, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "y": [0, 1, 2, 3, 4, 5, 6]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json --digits 6
exactgam solve reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.fitted">
      <failure message="fail: 422 pass, 16 refused, 8 crashed, 12 unsupported; at least 5.7 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (7 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 3, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "y": [0, 1, 2, 3, 4, 5, 6]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json --digits 6
exactgam solve reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.interactions">
      <system-out>pass: 27 pass, 3 refused, 1 unsupported; at least 14.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.weights">
      <system-out>pass: 39 pass, 1 refused, 1 unsupported; at least 12.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.ties">
      <system-out>pass: 30 pass, 2 refused, 7 unsupported; at least 13.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.near_ties">
      <failure message="fail: 20 pass, 3 wrong, 1 refused, 1 unsupported; at least 0.1 digits">wrong: The fitted values are wrong with nearly tied x and a natural spline [wrong:fitted:natural+near_ties]
fitted, entry 1, is 1.0000003178916401; the right value is 1.0740739511040367 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 1.00000095367431640625, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 1.00000095367431640625, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-fitted-natural-near-ties-309a56ab.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-fitted-natural-near-ties-309a56ab.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.wide">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.many_rows">
      <system-out>pass: 6 pass; at least 11.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.small_lambda">
      <failure message="fail: 28 pass, 2 refused, 2 crashed, 1 unsupported; at least 13.7 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (7 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 3, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "y": [0, 1, 2, 3, 4, 5, 6]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json --digits 6
exactgam solve reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.large_lambda">
      <system-out>pass: 44 pass, 4 refused, 2 unsupported; at least 11.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.mixed_lambda">
      <system-out>pass: 31 pass, 1 refused, 4 unsupported; at least 13.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.combined">
      <failure message="fail: 32 pass, 1 wrong, 4 refused, 11 crashed, 1 unsupported; at least 0.0 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (7 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 3, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "y": [0, 1, 2, 3, 4, 5, 6]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json --digits 6
exactgam solve reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json

wrong: The fitted values are wrong with x far from 0 and a linear term [wrong:fitted:linear+shifted_x]
fitted, entry 1, is 1.999999998333334; the right value is 1.5 ± 3.4e-06
Minimal problem (3 rows, 2 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"}
  ],
  "data": {
    "x": [1000000000, 1000000001, 1000000002],
    "y": [1, 3, 2]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-fitted-linear-shifted-x-ad71c8d3.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-fitted-linear-shifted-x-ad71c8d3.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="concurvity.exact">
      <system-out>pass: 36 pass, 4 refused, 3 unsupported; at least 13.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="concurvity.near">
      <system-out>pass: 30 pass, 2 refused, 4 unsupported; at least 5.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="invariance.x_units">
      <system-out>pass: 12 pass; at least 14.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="invariance.x_shift">
      <system-out>pass: 12 pass; at least 13.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 12.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="invariance.y_shift">
      <failure message="fail: 8 pass, 3 crashed; at least 6.4 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (7 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 3, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "y": [0, 1, 2, 3, 4, 5, 6]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json --digits 6
exactgam solve reports/problems/mgcv-bam-crashed-missing-value-where-true-false-needed-c9c1aa40.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="invariance.weight_units">
      <system-out>pass: 12 pass; at least 13.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 13.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="invariance.term_order">
      <system-out>pass: 12 pass; at least 14.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="invariance.repeated_rows">
      <system-out>pass: 12 pass; at least 14.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="invariance.zero_weight_rows">
      <system-out>pass: 12 pass; at least 14.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.components">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="solve.objective">
      <failure message="fail: 1,127 pass, 1 wrong; at least 0.0 digits">wrong: `rss` is wrong with a factor and the poisson family [wrong:rss:factor+poisson]
rss is NaN; the right value is 0.20135513550688874 ± 7.4e-06
Minimal problem (4 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "poisson",
  "link": "log",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "factor", "x": "g1", "levels": ["a", "b", "c"]}
  ],
  "data": {
    "g1": ["b", "a", "a", "c"],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-rss-factor-poisson-7762ed78.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-rss-factor-poisson-7762ed78.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="uniqueness.verdict">
      <skipped message="ungraded: 5 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="uniqueness.witness">
      <skipped message="ungraded: 2 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="prediction.inside">
      <system-out>pass: 558 pass, 3 unsupported; at least 5.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="prediction.outside">
      <system-out>pass: 52 pass, 6 unsupported; at least 11.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="edf.total">
      <system-out>pass: 1,128 pass, 2 unsupported; at least 5.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="edf.terms">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="covariance.scale">
      <failure message="fail: 994 pass, 36 wrong, 60 convention; at least 0.0 digits">wrong: `scale` is wrong with y far from 0 [wrong:scale:shifted_y]
scale is 1.4042687471548152; the right value is 1.4055288917022197 ± 2.2e-05
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1000001, 1000003, 1000002, 1000005, 1000004, 1000007]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-scale-shifted-y-14592338.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-scale-shifted-y-14592338.json

wrong: `scale` is wrong with y in large or small units and λ chosen from the data [wrong:scale:scaled_y+selection]
scale is 7.145260049115318e+17; the right value is 1.3965147798623447e+18 ± 2e+13
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1073741824, 3221225472, 2147483648, 5368709120, 4294967296, 7516192768]
  },
  "options": {"method": "direct", "select": "reml"}
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-scale-scaled-y-selection-7b897a54.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-scale-scaled-y-selection-0425d023.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="covariance.standard_errors">
      <failure message="fail: 952 pass, 31 wrong, 58 convention, 2 unsupported; at least 0.0 digits">wrong: `standard_errors` is wrong with λ = 0 and a random effect [wrong:standard_errors:random+zero_lambda]
standard_errors, entry 1, is 0; the right value is 0.7071067811865476 ± 1.5e-05
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "random", "x": "g1", "levels": ["a", "b", "c"], "lambda": 0}
  ],
  "data": {
    "g1": ["b", "a", "a", "c"],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-standard-errors-random-zero-lambda-d5ffffa0.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-standard-errors-random-zero-lambda-d5ffffa0.json

wrong: `standard_errors` is wrong with tied x and λ = 0 [wrong:standard_errors:ties+zero_lambda]
standard_errors, entry 1, is 5.082650227325635; the right value is 1.8708286933869707 ± 3.3e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 1, 2, 2, 2, 2], "penalty": {"derivative": 2}, "lambda": 0}
  ],
  "data": {
    "x": [0, 1, 2, 0, 1, 2],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-standard-errors-ties-zero-lambda-80554ff6.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-standard-errors-ties-zero-lambda-80554ff6.json

wrong: `standard_errors` is wrong with a tiny λ and a random effect [wrong:standard_errors:random+tiny_lambda]
standard_errors, entry 2, is 0.4999694814904956; the right value is 0.4999999999995 ± 1e-05
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "random", "x": "g1", "levels": ["a", "b", "c"], "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "g1": ["b", "a", "a", "c"],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-standard-errors-random-tiny-lambda-0840e25e.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-standard-errors-random-tiny-lambda-0840e25e.json

wrong: `standard_errors` is wrong with near concurvity and several terms [wrong:standard_errors:near_concurvity+several_terms]
standard_errors, entry 10, is 0.9366809035498508; the right value is 0.9361432937697599 ± 1.6e-05
Minimal problem (10 rows, 9 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4.5, 9, 9, 9, 9], "penalty": {"derivative": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 4.500001430511474609375, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5, 6.0000019073486328125, 7.00000095367431640625, 8.00000095367431640625, 9.0000019073486328125],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-standard-errors-near-concurvity-several-terms-eeb6c5bc.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-standard-errors-near-concurvity-several-terms-eeb6c5bc.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="concurvity.index">
      <skipped message="ungraded: 2 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="criteria.gcv">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="criteria.likelihood">
      <failure message="fail: 982 pass, 59 wrong; at least 0.0 digits">wrong: `log_likelihood` is wrong with zero weights [wrong:log_likelihood:zero_weights]
log_likelihood is -inf; the right value is -8.936644254207067 ± 5.8e-05
Minimal problem (8 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 0.5, 4.5],
    "y": [1, 3, 2, 5, 4, 7, 7, 1],
    "w": [1, 1, 1, 1, 1, 1, 0, 0]
  }
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-log-likelihood-zero-weights-d047e906.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-log-likelihood-zero-weights-d047e906.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="selection.optimum">
      <system-out>pass: 17 pass, 1 unsupported; at least 6.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="selection.flat">
      <system-out>pass: 8 pass, 1 unsupported; at least 6.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="selection.units">
      <failure message="fail: 9 pass, 3 wrong, 2 unsupported; at least 0.0 digits">wrong: The chosen λ is not the optimum with y far from 0 and λ chosen from the data [wrong:choice:selection+shifted_y]
least_reml is 6.936745162264585; the right value is 6.92857151170077 ± 0.001
reml is 6.936745 at λ = 116.6, but 6.928572 at λ = inf
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1000000001, 1000000003, 1000000002, 1000000005, 1000000004, 1000000007]
  },
  "options": {"method": "direct", "select": "reml"}
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-choice-selection-shifted-y-bfa7a1df.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-choice-selection-shifted-y-a335722e.json

wrong: The chosen λ is not the optimum with y in large or small units and λ chosen from the data [wrong:choice:scaled_y+selection]
least_reml is 161.59417453272576; the right value is 160.37833102936582 ± 0.001
reml is 161.5942 at λ = 3.497, but 160.3783 at λ = inf
Minimal problem (9 rows, 8 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 3.046875, 6.09375, 8.90625, 11.953125, 15, 15, 15, 15], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 0.5, 5.375, 9.25, 9.625, 9.75, 11.125, 14.875, 15],
    "y": [1073741824, 3221225472, 2147483648, 5368709120, 4294967296, 7516192768, 9663676416, 8589934592, 6442450944]
  },
  "options": {"method": "direct", "select": "reml"}
}
exactgam check mgcv-bam --replay reports/problems/mgcv-bam-wrong-choice-scaled-y-selection-aec288b1.json --digits 6
exactgam solve reports/problems/mgcv-bam-wrong-choice-scaled-y-selection-b3452229.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="selection.families">
      <skipped message="ungraded: 20 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="families.binomial">
      <system-out>pass: 39 pass, 2 refused; at least 9.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="families.poisson">
      <system-out>pass: 30 pass, 2 refused, 5 unsupported; at least 13.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="families.gamma">
      <system-out>pass: 31 pass, 3 refused; at least 7.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="certificates.useful">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam" name="convergence.no_minimiser">
      <system-out>pass: 8 pass, 2 unsupported</system-out>
    </testcase>
  </testsuite>
  <testsuite name="mgcv-bam-discrete 1.8-41" time="43.6" tests="59" failures="13" errors="0" skipped="17">
    <properties>
      <property name="version" value="1.8-41" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.mgcv-bam-discrete" name="run">
      <system-out>failed: 1,425 cases at 6 digits; the first failing stage is basis</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="basis.span">
      <system-out>pass: 23 pass, 1 refused, 1 unsupported; at least 14.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="basis.degree">
      <system-out>pass: 28 pass, 29 unsupported; at least 14.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="basis.knots">
      <failure message="fail: 25 pass, 3 wrong, 1 refused, 1 crashed, 7 unsupported; at least 0.6 digits">wrong: The fitted values are wrong with a repeated inner knot [wrong:fitted:repeated_knots]
fitted, entry 1, is 1.2361539535112192; the right value is 1.2667688267482988 ± 4.6e-06
Minimal problem (7 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 1.875, 1.875, 6, 6, 6, 6], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6],
    "y": [1, 3, 2, 5, 4, 7, 9]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-fitted-repeated-knots-f569feab.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-fitted-repeated-knots-f569feab.json

crashed: Crashes: NAs are not allowed in subscripted assignments [crashed:nas_are_not_allowed_in_subscripted]
NAs are not allowed in subscripted assignments
Minimal problem (8 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 1.640625, 1.640625, 4.921875, 7, 7, 7, 7], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7],
    "y": [1, 3, 2, 5, 4, 7, 9, 8]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-crashed-nas-are-not-allowed-in-subscripted-0f0bf2ba.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-crashed-nas-are-not-allowed-in-subscripted-0f0bf2ba.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="penalty.strength">
      <system-out>pass: 40 pass; at least 12.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="penalty.order">
      <system-out>pass: 48 pass, 58 unsupported; at least 12.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="penalty.null_space">
      <failure message="fail: 13 pass, 5 refused, 14 crashed, 2 unsupported; at least 14.4 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (9 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.625, 5.375, 8, 8, 8, 8], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8],
    "y": [1000000001, 1000000003, 1000000002, 1000000005, 1000000004, 1000000007, 1000000009, 1000000008, 1000000006]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-crashed-missing-value-where-true-false-needed-6a8f3022.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-crashed-missing-value-where-true-false-needed-6a8f3022.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.fitted">
      <failure message="fail: 409 pass, 2 wrong, 29 refused, 6 crashed, 12 unsupported; at least 0.7 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (9 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.625, 5.375, 8, 8, 8, 8], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8],
    "y": [1000000001, 1000000003, 1000000002, 1000000005, 1000000004, 1000000007, 1000000009, 1000000008, 1000000006]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-crashed-missing-value-where-true-false-needed-6a8f3022.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-crashed-missing-value-where-true-false-needed-6a8f3022.json

wrong: The fitted values are wrong with near concurvity and several terms [wrong:fitted:near_concurvity+several_terms]
fitted, entry 7, is 8.498941891361028; the right value is 8.495903294397147 ± 4.3e-06
Minimal problem (10 rows, 9 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4.5, 9, 9, 9, 9], "penalty": {"derivative": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 4.500001430511474609375, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5, 6.0000019073486328125, 7.00000095367431640625, 8.00000095367431640625, 9.0000019073486328125],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-fitted-near-concurvity-several-terms-eeb6c5bc.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-fitted-near-concurvity-several-terms-eeb6c5bc.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.interactions">
      <system-out>pass: 27 pass, 3 refused, 1 unsupported; at least 14.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.weights">
      <system-out>pass: 39 pass, 1 refused, 1 unsupported; at least 12.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.ties">
      <system-out>pass: 30 pass, 2 refused, 7 unsupported; at least 13.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.near_ties">
      <failure message="fail: 20 pass, 3 wrong, 1 refused, 1 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with nearly tied x and a natural spline [wrong:fitted:natural+near_ties]
fitted, entry 1, is 1.074052735866063; the right value is 1.0740739511040367 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 1.00000095367431640625, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 1.00000095367431640625, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-fitted-natural-near-ties-309a56ab.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-fitted-natural-near-ties-309a56ab.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.wide">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.many_rows">
      <system-out>pass: 4 pass, 10 unsupported; at least 10.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.small_lambda">
      <failure message="fail: 28 pass, 3 refused, 1 crashed, 1 unsupported; at least 13.1 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (9 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.625, 5.375, 8, 8, 8, 8], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8],
    "y": [1000000001, 1000000003, 1000000002, 1000000005, 1000000004, 1000000007, 1000000009, 1000000008, 1000000006]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-crashed-missing-value-where-true-false-needed-6a8f3022.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-crashed-missing-value-where-true-false-needed-6a8f3022.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.large_lambda">
      <system-out>pass: 44 pass, 4 refused, 2 unsupported; at least 11.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.mixed_lambda">
      <system-out>pass: 31 pass, 1 refused, 4 unsupported; at least 12.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.combined">
      <failure message="fail: 29 pass, 1 wrong, 16 refused, 2 crashed, 1 unsupported; at least 0.0 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (9 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.625, 5.375, 8, 8, 8, 8], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8],
    "y": [1000000001, 1000000003, 1000000002, 1000000005, 1000000004, 1000000007, 1000000009, 1000000008, 1000000006]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-crashed-missing-value-where-true-false-needed-6a8f3022.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-crashed-missing-value-where-true-false-needed-6a8f3022.json

wrong: The fitted values are wrong with x far from 0 and a linear term [wrong:fitted:linear+shifted_x]
fitted, entry 1, is 1.999999998333334; the right value is 1.5 ± 3.4e-06
Minimal problem (3 rows, 2 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "linear", "x": "x"}
  ],
  "data": {
    "x": [1000000000, 1000000001, 1000000002],
    "y": [1, 3, 2]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-fitted-linear-shifted-x-ad71c8d3.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-fitted-linear-shifted-x-ad71c8d3.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="concurvity.exact">
      <system-out>pass: 36 pass, 4 refused, 3 unsupported; at least 11.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="concurvity.near">
      <failure message="fail: 15 pass, 15 wrong, 2 refused, 4 unsupported; at least 0.4 digits">wrong: The fitted values are wrong with near concurvity and several terms [wrong:fitted:near_concurvity+several_terms]
fitted, entry 7, is 8.498941891361028; the right value is 8.495903294397147 ± 4.3e-06
Minimal problem (10 rows, 9 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4.5, 9, 9, 9, 9], "penalty": {"derivative": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 4.500001430511474609375, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5, 6.0000019073486328125, 7.00000095367431640625, 8.00000095367431640625, 9.0000019073486328125],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-fitted-near-concurvity-several-terms-eeb6c5bc.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-fitted-near-concurvity-several-terms-eeb6c5bc.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="invariance.x_units">
      <system-out>pass: 12 pass; at least 14.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="invariance.x_shift">
      <system-out>pass: 12 pass; at least 14.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 12.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="invariance.y_shift">
      <failure message="fail: 5 pass, 3 refused, 3 crashed; at least 6.5 digits">crashed: Crashes: missing value where TRUE/FALSE needed [crashed:missing_value_where_true_false_needed]
missing value where TRUE/FALSE needed
Minimal problem (9 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.625, 5.375, 8, 8, 8, 8], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8],
    "y": [1000000001, 1000000003, 1000000002, 1000000005, 1000000004, 1000000007, 1000000009, 1000000008, 1000000006]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-crashed-missing-value-where-true-false-needed-6a8f3022.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-crashed-missing-value-where-true-false-needed-6a8f3022.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="invariance.weight_units">
      <system-out>pass: 12 pass; at least 13.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 13.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="invariance.term_order">
      <system-out>pass: 12 pass; at least 14.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="invariance.repeated_rows">
      <system-out>pass: 12 pass; at least 13.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="invariance.zero_weight_rows">
      <system-out>pass: 12 pass; at least 14.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.components">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="solve.objective">
      <failure message="fail: 1,083 pass, 2 wrong; at least 0.0 digits">wrong: The fitted values are wrong with near concurvity and several terms [wrong:fitted:near_concurvity+several_terms]
fitted, entry 7, is 8.498941891361028; the right value is 8.495903294397147 ± 4.3e-06
Minimal problem (10 rows, 9 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4.5, 9, 9, 9, 9], "penalty": {"derivative": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 4.500001430511474609375, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5, 6.0000019073486328125, 7.00000095367431640625, 8.00000095367431640625, 9.0000019073486328125],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-fitted-near-concurvity-several-terms-eeb6c5bc.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-fitted-near-concurvity-several-terms-eeb6c5bc.json

wrong: `rss` is wrong with a factor and the poisson family [wrong:rss:factor+poisson]
rss is NaN; the right value is 0.20135513550688874 ± 7.4e-06
Minimal problem (4 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "poisson",
  "link": "log",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "factor", "x": "g1", "levels": ["a", "b", "c"]}
  ],
  "data": {
    "g1": ["b", "a", "a", "c"],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-rss-factor-poisson-7762ed78.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-rss-factor-poisson-7762ed78.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="uniqueness.verdict">
      <skipped message="ungraded: 5 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="uniqueness.witness">
      <skipped message="ungraded: 2 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="prediction.inside">
      <failure message="fail: 528 pass, 1 wrong, 3 unsupported; at least 3.4 digits">wrong: The fitted values are wrong with near concurvity and several terms [wrong:fitted:near_concurvity+several_terms]
fitted, entry 7, is 8.498941891361028; the right value is 8.495903294397147 ± 4.3e-06
Minimal problem (10 rows, 9 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 4.5, 9, 9, 9, 9], "penalty": {"derivative": 2}, "lambda": 1},
    {"basis": "bspline", "x": "u", "degree": 3, "knots": [9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 9.5367431640625e-7, 4.500001430511474609375, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125, 9.0000019073486328125], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5, 6.0000019073486328125, 7.00000095367431640625, 8.00000095367431640625, 9.0000019073486328125],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-fitted-near-concurvity-several-terms-eeb6c5bc.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-fitted-near-concurvity-several-terms-eeb6c5bc.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="prediction.outside">
      <system-out>pass: 52 pass, 6 unsupported; at least 8.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="edf.total">
      <failure message="fail: 1,078 pass, 7 wrong, 2 unsupported; at least 0.1 digits">wrong: `edf` is wrong with an offset and the binomial family [wrong:edf:binomial+offset]
edf is 2.354404107386677; the right value is 2.354406994934959 ± 1e-06
Minimal problem (7 rows, 6 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "binomial",
  "link": "probit",
  "response": "y",
  "offset": "o",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 1.681640625, 3.443359375, 5.125, 5.125, 5.125, 5.125], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [5.125, 4.625, 3.75, 4.375, 0, 4.5, 3.875],
    "o": [0.09375, 0.3125, 0.28125, 0.15625, 0.3125, 0.1875, 0],
    "y": [1, 0, 0, 1, 0, 0, 1]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-edf-binomial-offset-c8a7fbca.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-edf-binomial-offset-c8a7fbca.json

wrong: `edf` is wrong with tied x and λ = 0 [wrong:edf:ties+zero_lambda]
edf is 3.508769717254475; the right value is 3 ± 1e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 0}
  ],
  "data": {
    "x": [0, 2, 5, 0, 2, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-edf-ties-zero-lambda-5e667558.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-edf-ties-zero-lambda-5e667558.json

wrong: `edf` is wrong with a tiny λ and a random effect [wrong:edf:random+tiny_lambda]
edf is 3.00018310546875; the right value is 2.9999999999983333 ± 1e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "random", "x": "g1", "levels": ["a", "b", "c"], "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "g1": ["b", "a", "a", "c"],
    "y": [1, 3, 2, 5]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-edf-random-tiny-lambda-0840e25e.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-edf-random-tiny-lambda-0840e25e.json

wrong: `edf` is wrong with zero weights and a natural spline and the binomial family [wrong:edf:binomial+natural+zero_weights]
edf is 2.6973418352379976; the right value is 2.697343478002443 ± 1e-06
Minimal problem (7 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "binomial",
  "link": "logit",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 3.9375, 8.0625, 12], "lambda": 1}
  ],
  "data": {
    "x": [0, 2, 5, 8, 9, 10, 12],
    "y": [1, 0, 0, 1, 0, 0, 1],
    "w": [0, 1, 1, 1, 1, 1, 1]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-edf-binomial-natural-zero-weights-39c3e392.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-edf-binomial-natural-zero-weights-39c3e392.json

wrong: `edf` is wrong with near concurvity and several terms and a natural spline [wrong:edf:natural+near_concurvity+several_terms]
edf is 3.7401123046875; the right value is 3.737856740988626 ± 1e-06
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2.5, 5], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [9.5367431640625e-7, 2.500000476837158203125, 5], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "u": [9.5367431640625e-7, 1.00000095367431640625, 2.00000095367431640625, 3.0000019073486328125, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-edf-natural-near-concurvity-several-terms-b16388e0.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-edf-natural-near-concurvity-several-terms-b16388e0.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="edf.terms">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="covariance.scale">
      <system-out>pass: 66 pass; at least 16.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="covariance.standard_errors">
      <system-out>pass: 66 pass, 2 unsupported; at least 6.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="concurvity.index">
      <skipped message="ungraded: 2 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="criteria.gcv">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="criteria.likelihood">
      <failure message="fail: 812 pass, 221 wrong; at least 0.0 digits">wrong: `reml` is wrong [wrong:reml]
reml is 8.48513173079446; the right value is 7.505125151247154 ± 4.7e-05
Minimal problem (6 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5],
    "y": [1, 3, 2, 5, 4, 7]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-reml-81a72f14.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-reml-81a72f14.json

wrong: `log_likelihood` is wrong with zero weights [wrong:log_likelihood:zero_weights]
log_likelihood is -inf; the right value is -8.936644254207067 ± 5.8e-05
Minimal problem (8 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "bspline", "x": "x", "degree": 3, "knots": [0, 0, 0, 0, 2.5, 5, 5, 5, 5], "penalty": {"derivative": 2}, "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4, 5, 0.5, 4.5],
    "y": [1, 3, 2, 5, 4, 7, 7, 1],
    "w": [1, 1, 1, 1, 1, 1, 0, 0]
  }
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-log-likelihood-zero-weights-d047e906.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-log-likelihood-zero-weights-d047e906.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="selection.optimum">
      <system-out>pass: 17 pass, 1 unsupported; at least 4.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="selection.flat">
      <system-out>pass: 8 pass, 1 unsupported; at least 5.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="selection.units">
      <failure message="fail: 9 pass, 1 wrong, 2 unsupported; at least 0.0 digits">wrong: The chosen λ is not the optimum with weights and y far from 0 and a cyclic spline and λ chosen from the data [wrong:choice:cyclic+selection+shifted_y+weights]
least_reml is 6.409697395621315; the right value is 5.886604061209977 ± 0.001
reml is 6.409697 at λ = 0.1629, but 5.886604 at λ = inf
Minimal problem (4 rows, 3 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "cyclic", "x": "x", "knots": [0, 0.984375, 2.015625, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1000000001, 1000000003, 1000000002, 1000000005],
    "w": [1, 4, 4, 1]
  },
  "options": {"method": "direct", "select": "reml"}
}
exactgam check mgcv-bam-discrete --replay reports/problems/mgcv-bam-discrete-wrong-choice-cyclic-selection-shifted-y-weights-75fcab5c.json --digits 6
exactgam solve reports/problems/mgcv-bam-discrete-wrong-choice-cyclic-selection-shifted-y-weights-d97eb4bf.json</failure>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="selection.families">
      <skipped message="ungraded: 20 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="families.binomial">
      <system-out>pass: 39 pass, 2 refused; at least 6.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="families.poisson">
      <system-out>pass: 30 pass, 2 refused, 5 unsupported; at least 9.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="families.gamma">
      <system-out>pass: 31 pass, 3 refused; at least 8.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="certificates.useful">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.mgcv-bam-discrete" name="convergence.no_minimiser">
      <system-out>pass: 8 pass, 2 unsupported</system-out>
    </testcase>
  </testsuite>
  <testsuite name="smooth.spline 4.2.2" time="35.3" tests="59" failures="17" errors="0" skipped="40">
    <properties>
      <property name="version" value="4.2.2" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.smooth.spline" name="run">
      <system-out>failed: 800 cases at 6 digits; the first failing stage is penalty</system-out>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="basis.span">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="basis.degree">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="basis.knots">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="penalty.strength">
      <failure message="fail: 40 wrong; at least 3.5 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="penalty.order">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="penalty.null_space">
      <failure message="fail: 17 pass, 6 wrong, 9 refused; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 4, is 4.399670562040333; the right value is 4.400000000012167 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-fitted-large-lambda-d3a6cca0.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-fitted-large-lambda-d3a6cca0.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.fitted">
      <failure message="fail: 19 pass, 439 wrong, 4 refused; at least 0.0 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 4, is 4.399670562040333; the right value is 4.400000000012167 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-fitted-large-lambda-d3a6cca0.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-fitted-large-lambda-d3a6cca0.json

wrong: The fitted values are wrong with y far from 0 [wrong:fitted:shifted_y]
fitted, entry 3, is 1000000002.8982266; the right value is 1000000002.8985636 ± 4.8e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 0.88000000000000000444089209850062616169452667236328125, 2.660000000000000142108547152020037174224853515625, 4.32000000000000028421709430404007434844970703125], "lambda": 1}
  ],
  "data": {
    "x": [0, 0.88000000000000000444089209850062616169452667236328125, 2.660000000000000142108547152020037174224853515625, 4.32000000000000028421709430404007434844970703125],
    "y": [1000000001, 1000000003, 1000000002, 1000000005]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-fitted-shifted-y-e91b43f4.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-fitted-shifted-y-e91b43f4.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.interactions">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.weights">
      <failure message="fail: 40 wrong; at least 3.1 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.ties">
      <failure message="fail: 32 wrong; at least 3.3 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.near_ties">
      <failure message="fail: 5 pass, 19 wrong; at least 3.2 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.wide">
      <failure message="fail: 8 pass, 26 wrong, 6 refused; at least 0.0 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 4, is 4.399670562040333; the right value is 4.400000000012167 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-fitted-large-lambda-d3a6cca0.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-fitted-large-lambda-d3a6cca0.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.many_rows">
      <failure message="fail: 2 wrong; at least 4.8 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.small_lambda">
      <failure message="fail: 29 pass, 3 wrong; at least 5.2 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.large_lambda">
      <failure message="fail: 9 pass, 27 wrong, 12 refused; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 4, is 4.399670562040333; the right value is 4.400000000012167 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-fitted-large-lambda-d3a6cca0.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-fitted-large-lambda-d3a6cca0.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.mixed_lambda">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.combined">
      <failure message="fail: 12 pass, 29 wrong, 7 refused; at least 0.0 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 4, is 4.399670562040333; the right value is 4.400000000012167 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 10000000000}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-fitted-large-lambda-d3a6cca0.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-fitted-large-lambda-d3a6cca0.json

wrong: The fitted values are wrong with y far from 0 [wrong:fitted:shifted_y]
fitted, entry 3, is 1000000002.8982266; the right value is 1000000002.8985636 ± 4.8e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 0.88000000000000000444089209850062616169452667236328125, 2.660000000000000142108547152020037174224853515625, 4.32000000000000028421709430404007434844970703125], "lambda": 1}
  ],
  "data": {
    "x": [0, 0.88000000000000000444089209850062616169452667236328125, 2.660000000000000142108547152020037174224853515625, 4.32000000000000028421709430404007434844970703125],
    "y": [1000000001, 1000000003, 1000000002, 1000000005]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-fitted-shifted-y-e91b43f4.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-fitted-shifted-y-e91b43f4.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="concurvity.exact">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="concurvity.near">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="invariance.x_units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="invariance.x_shift">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="invariance.y_units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="invariance.y_shift">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="invariance.weight_units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="invariance.row_order">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="invariance.term_order">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="invariance.repeated_rows">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="invariance.zero_weight_rows">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.components">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.coefficients">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="solve.objective">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="uniqueness.verdict">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="uniqueness.witness">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="uniqueness.nulls">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="prediction.inside">
      <failure message="fail: 14 pass, 295 wrong; at least 0.0 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json

wrong: Predictions are wrong with a tiny λ [wrong:predicted:tiny_lambda]
predicted is 2.850928948999057; the right value is 2.8508508508500814 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2, 5, 8], "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 2, 5, 8],
    "y": [1, 3, 2, 5]
  },
  "predict": {
    "x": [3]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-predicted-tiny-lambda-58353cad.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-predicted-tiny-lambda-58353cad.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="prediction.outside">
      <failure message="fail: 50 wrong; at least 1.7 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="edf.total">
      <failure message="fail: 69 pass, 611 wrong; at least 2.2 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json

wrong: Predictions are wrong with a tiny λ [wrong:predicted:tiny_lambda]
predicted is 2.850928948999057; the right value is 2.8508508508500814 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2, 5, 8], "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 2, 5, 8],
    "y": [1, 3, 2, 5]
  },
  "predict": {
    "x": [3]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-predicted-tiny-lambda-58353cad.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-predicted-tiny-lambda-58353cad.json

wrong: `edf` is wrong with λ chosen from the data [wrong:edf:selection]
edf is 4.999996664380657; the right value is 4.9999999999927605 ± 1e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3, 4],
    "y": [4, 6, 6, 5, 7]
  },
  "options": {"method": "direct", "select": "gcv"}
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-edf-selection-11b62803.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-edf-selection-6bd93ef4.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="edf.terms">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="edf.variance">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="covariance.scale">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="covariance.standard_errors">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="concurvity.index">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="criteria.gcv">
      <failure message="fail: 130 pass, 482 wrong, 4 convention; at least 0.9 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.1763542146570147; the right value is 3.176470588235294 ± 2.3e-06
To 14.6 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="criteria.likelihood">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="selection.optimum">
      <failure message="fail: 16 pass, 2 wrong; at least 0.9 digits">wrong: The chosen λ is not the optimum with λ chosen from the data [wrong:choice:selection]
least_gcv is 1.6314507263696625; the right value is 1.6199545324707445 ± 0.0016
gcv is 1.631451 at λ = 2.633e-13, but 1.619955 at λ = 0.007356
Minimal problem (14 rows, 14 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13], "lambda": 1}
  ],
  "data": {
    "x": [12, 9, 0, 1, 7, 6, 4, 10, 5, 2, 8, 13, 3, 11],
    "y": [6, 4, 3, 6, 4, 6, 6, 3, 9, 6, 5, 7, 6, 4]
  },
  "options": {"method": "direct", "select": "gcv"}
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-choice-selection-7e2969bf.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-choice-selection-bef9bfbc.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="selection.flat">
      <system-out>pass: 8 pass; at least 4.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="selection.units">
      <failure message="fail: 9 pass, 1 wrong; at least 0.9 digits">wrong: The chosen λ is not the optimum with λ chosen from the data [wrong:choice:selection]
least_gcv is 1.6314507263696625; the right value is 1.6199545324707445 ± 0.0016
gcv is 1.631451 at λ = 2.633e-13, but 1.619955 at λ = 0.007356
Minimal problem (14 rows, 14 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13], "lambda": 1}
  ],
  "data": {
    "x": [12, 9, 0, 1, 7, 6, 4, 10, 5, 2, 8, 13, 3, 11],
    "y": [6, 4, 3, 6, 4, 6, 6, 3, 9, 6, 5, 7, 6, 4]
  },
  "options": {"method": "direct", "select": "gcv"}
}
exactgam check smooth.spline --replay reports/problems/smooth-spline-wrong-choice-selection-7e2969bf.json --digits 6
exactgam solve reports/problems/smooth-spline-wrong-choice-selection-bef9bfbc.json</failure>
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="selection.families">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="families.binomial">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="families.poisson">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="families.gamma">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="certificates.sound">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="certificates.useful">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="uniqueness.any_start">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="convergence.status">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="certificates.descent">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="convergence.iterates">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.smooth.spline" name="convergence.no_minimiser">
      <skipped message="ungraded: no case" />
    </testcase>
  </testsuite>
  <testsuite name="gam 1.22-1" time="219.2" tests="59" failures="19" errors="0" skipped="39">
    <properties>
      <property name="version" value="1.22-1" />
      <property name="seed" value="0" />
      <property name="digits" value="6" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.11.7, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.gam" name="run">
      <system-out>failed: 1,183 cases at 6 digits; the first failing stage is penalty</system-out>
    </testcase>
    <testcase classname="exactgam.gam" name="basis.span">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="basis.degree">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="basis.knots">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="penalty.strength">
      <failure message="fail: 40 wrong, 25 unsupported; at least 3.5 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="penalty.order">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="penalty.null_space">
      <failure message="fail: 26 pass, 6 wrong; at least 1.3 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 3, is 4.21; the right value is 3.3 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="solve.fitted">
      <failure message="fail: 11 pass, 417 wrong, 41 unsupported, 2 undecided; at least 0.0 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 3, is 4.21; the right value is 3.3 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json

wrong: The fitted values are wrong with fewer rows than coefficients and several terms [wrong:fitted:several_terms+wide]
fitted, entry 2, is 6.273719600732668; the right value is 6.273115672616346 ± 4e-06
Minimal problem (4 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [2.296875, 3.265625, 4.375, 6.03125], "lambda": 1}
  ],
  "data": {
    "x": [2, 1, 3, 0],
    "u": [4.375, 3.265625, 6.03125, 2.296875],
    "y": [5, 9, 4, 2]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-several-terms-wide-b1416a17.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-several-terms-wide-b1416a17.json

wrong: Undeclared: x is rounded to 6 significant digits, and 0.333 stands for 1/3 in ∫f″² [wrong:x_six_digits+third_0.333]
fitted, entry 2, is 3.711619168122148; the right value is 3.7121372885593766 ± 3.2e-06
To 6.6 digits this is the exact answer to another problem (x_six_digits+third_0.333, which is not declared).
Minimal problem (12 rows, 12 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 4, 7, 8, 11, 11.0009765625, 15, 18, 20, 21, 23], "lambda": 1}
  ],
  "data": {
    "x": [4, 18, 21, 23, 20, 1, 0, 8, 15, 7, 11, 11.0009765625],
    "y": [5, 3, 2, 4, 5, 3, 4, 6, 6, 6, 6, 8]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-x-six-digits-third-0-333-4b81e392.json --digits 6
exactgam solve reports/problems/gam-wrong-x-six-digits-third-0-333-4b81e392.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="solve.interactions">
      <failure message="fail: 30 wrong; at least 3.5 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="solve.weights">
      <failure message="fail: 40 wrong, 7 unsupported; at least 0.5 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with fewer rows than coefficients and several terms [wrong:fitted:several_terms+wide]
fitted, entry 2, is 6.273719600732668; the right value is 6.273115672616346 ± 4e-06
Minimal problem (4 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [2.296875, 3.265625, 4.375, 6.03125], "lambda": 1}
  ],
  "data": {
    "x": [2, 1, 3, 0],
    "u": [4.375, 3.265625, 6.03125, 2.296875],
    "y": [5, 9, 4, 2]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-several-terms-wide-b1416a17.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-several-terms-wide-b1416a17.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="solve.ties">
      <failure message="fail: 32 wrong, 4 unsupported; at least 3.5 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="solve.near_ties">
      <failure message="fail: 3 pass, 21 wrong, 3 unsupported; at least 0.9 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with nearly tied x [wrong:fitted:near_ties]
fitted, entry 1, is 1.4031617271557777; the right value is 1.2033398005440077 ± 2e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 1.00000095367431640625, 3, 4], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 1.00000095367431640625, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-near-ties-21973e54.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-near-ties-21973e54.json

wrong: Undeclared: x is rounded to 6 significant digits, and 0.333 stands for 1/3 in ∫f″² [wrong:x_six_digits+third_0.333]
fitted, entry 2, is 3.711619168122148; the right value is 3.7121372885593766 ± 3.2e-06
To 6.6 digits this is the exact answer to another problem (x_six_digits+third_0.333, which is not declared).
Minimal problem (12 rows, 12 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 4, 7, 8, 11, 11.0009765625, 15, 18, 20, 21, 23], "lambda": 1}
  ],
  "data": {
    "x": [4, 18, 21, 23, 20, 1, 0, 8, 15, 7, 11, 11.0009765625],
    "y": [5, 3, 2, 4, 5, 3, 4, 6, 6, 6, 6, 8]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-x-six-digits-third-0-333-4b81e392.json --digits 6
exactgam solve reports/problems/gam-wrong-x-six-digits-third-0-333-4b81e392.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="solve.wide">
      <failure message="fail: 14 pass, 26 wrong, 6 unsupported; at least 0.0 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 3, is 4.21; the right value is 3.3 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="solve.many_rows">
      <skipped message="ungraded: 10 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="solve.small_lambda">
      <failure message="fail: 31 pass, 1 wrong, 6 unsupported; at least 5.7 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="solve.large_lambda">
      <failure message="fail: 33 pass, 12 wrong, 3 crashed, 3 unsupported; at least 0.0 digits">wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 3, is 4.21; the right value is 3.3 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json

crashed: Crashes: NA/NaN/Inf in foreign function call (arg 5) [crashed:na_nan_inf_in_foreign_function]
NA/NaN/Inf in foreign function call (arg 5)
Minimal problem (9 rows, 17 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 0.5, 5.375, 9.25, 9.625, 9.75, 11.125, 14.875, 15], "lambda": 100000000000000},
    {"basis": "natural", "x": "u", "knots": [0, 0.375, 0.625, 1.125, 2, 2.125, 2.25, 2.375, 2.5], "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 0.5, 5.375, 9.25, 9.625, 9.75, 11.125, 14.875, 15],
    "u": [1.125, 0.375, 2, 0.625, 2.5, 2.375, 2.25, 2.125, 0],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6]
  }
}
exactgam check gam --replay reports/problems/gam-crashed-na-nan-inf-in-foreign-function-e31cf3cd.json --digits 6
exactgam solve reports/problems/gam-crashed-na-nan-inf-in-foreign-function-e31cf3cd.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="solve.mixed_lambda">
      <failure message="fail: 22 pass, 6 wrong, 4 crashed; at least 3.6 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 3, is 4.21; the right value is 3.3 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json

crashed: Crashes: NA/NaN/Inf in foreign function call (arg 5) [crashed:na_nan_inf_in_foreign_function]
NA/NaN/Inf in foreign function call (arg 5)
Minimal problem (9 rows, 17 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 0.5, 5.375, 9.25, 9.625, 9.75, 11.125, 14.875, 15], "lambda": 100000000000000},
    {"basis": "natural", "x": "u", "knots": [0, 0.375, 0.625, 1.125, 2, 2.125, 2.25, 2.375, 2.5], "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 0.5, 5.375, 9.25, 9.625, 9.75, 11.125, 14.875, 15],
    "u": [1.125, 0.375, 2, 0.625, 2.5, 2.375, 2.25, 2.125, 0],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6]
  }
}
exactgam check gam --replay reports/problems/gam-crashed-na-nan-inf-in-foreign-function-e31cf3cd.json --digits 6
exactgam solve reports/problems/gam-crashed-na-nan-inf-in-foreign-function-e31cf3cd.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="solve.combined">
      <failure message="fail: 11 pass, 16 wrong, 20 refused, 1 crashed, 14 unsupported; at least 0.0 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 3, is 4.21; the right value is 3.3 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json

wrong: The fitted values are wrong with x in large or small units [wrong:fitted:scaled_x]
fitted, entry 2, is 2.0631918447427395; the right value is 2.062915340596916 ± 4.6e-06
Minimal problem (7 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 0.00048828125, 0.0052490234375, 0.009033203125, 0.0093994140625, 0.009521484375, 0.0108642578125], "lambda": 9.31322574615478515625e-10}
  ],
  "data": {
    "x": [0, 0.00048828125, 0.0052490234375, 0.009033203125, 0.0093994140625, 0.009521484375, 0.0108642578125],
    "y": [1, 3, 2, 5, 4, 7, 9]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-scaled-x-e0d95da9.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-scaled-x-e0d95da9.json

wrong: Undeclared: x is rounded to 6 significant digits, and 0.333 stands for 1/3 in ∫f″² [wrong:x_six_digits+third_0.333]
fitted, entry 2, is 3.711619168122148; the right value is 3.7121372885593766 ± 3.2e-06
To 6.6 digits this is the exact answer to another problem (x_six_digits+third_0.333, which is not declared).
Minimal problem (12 rows, 12 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 4, 7, 8, 11, 11.0009765625, 15, 18, 20, 21, 23], "lambda": 1}
  ],
  "data": {
    "x": [4, 18, 21, 23, 20, 1, 0, 8, 15, 7, 11, 11.0009765625],
    "y": [5, 3, 2, 4, 5, 3, 4, 6, 6, 6, 6, 8]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-x-six-digits-third-0-333-4b81e392.json --digits 6
exactgam solve reports/problems/gam-wrong-x-six-digits-third-0-333-4b81e392.json

crashed: Crashes: NA/NaN/Inf in foreign function call (arg 5) [crashed:na_nan_inf_in_foreign_function]
NA/NaN/Inf in foreign function call (arg 5)
Minimal problem (9 rows, 17 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 0.5, 5.375, 9.25, 9.625, 9.75, 11.125, 14.875, 15], "lambda": 100000000000000},
    {"basis": "natural", "x": "u", "knots": [0, 0.375, 0.625, 1.125, 2, 2.125, 2.25, 2.375, 2.5], "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 0.5, 5.375, 9.25, 9.625, 9.75, 11.125, 14.875, 15],
    "u": [1.125, 0.375, 2, 0.625, 2.5, 2.375, 2.25, 2.125, 0],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6]
  }
}
exactgam check gam --replay reports/problems/gam-crashed-na-nan-inf-in-foreign-function-e31cf3cd.json --digits 6
exactgam solve reports/problems/gam-crashed-na-nan-inf-in-foreign-function-e31cf3cd.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="concurvity.exact">
      <failure message="fail: 8 pass, 18 wrong, 3 crashed, 8 unsupported, 11 undecided; at least 0.0 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 3, is 4.21; the right value is 3.3 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json

wrong: The fitted values are wrong with fewer rows than coefficients and several terms [wrong:fitted:several_terms+wide]
fitted, entry 2, is 6.273719600732668; the right value is 6.273115672616346 ± 4e-06
Minimal problem (4 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [2.296875, 3.265625, 4.375, 6.03125], "lambda": 1}
  ],
  "data": {
    "x": [2, 1, 3, 0],
    "u": [4.375, 3.265625, 6.03125, 2.296875],
    "y": [5, 9, 4, 2]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-several-terms-wide-b1416a17.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-several-terms-wide-b1416a17.json

crashed: Crashes: NA/NaN/Inf in foreign function call (arg 5) [crashed:na_nan_inf_in_foreign_function]
NA/NaN/Inf in foreign function call (arg 5)
Minimal problem (9 rows, 17 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 0.5, 5.375, 9.25, 9.625, 9.75, 11.125, 14.875, 15], "lambda": 100000000000000},
    {"basis": "natural", "x": "u", "knots": [0, 0.375, 0.625, 1.125, 2, 2.125, 2.25, 2.375, 2.5], "lambda": 100000000000000}
  ],
  "data": {
    "x": [0, 0.5, 5.375, 9.25, 9.625, 9.75, 11.125, 14.875, 15],
    "u": [1.125, 0.375, 2, 0.625, 2.5, 2.375, 2.25, 2.125, 0],
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6]
  }
}
exactgam check gam --replay reports/problems/gam-crashed-na-nan-inf-in-foreign-function-e31cf3cd.json --digits 6
exactgam solve reports/problems/gam-crashed-na-nan-inf-in-foreign-function-e31cf3cd.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="concurvity.near">
      <failure message="fail: 32 wrong; at least 0.3 digits">wrong: The fitted values are wrong with fewer rows than coefficients and several terms [wrong:fitted:several_terms+wide]
fitted, entry 2, is 6.273719600732668; the right value is 6.273115672616346 ± 4e-06
Minimal problem (4 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [2.296875, 3.265625, 4.375, 6.03125], "lambda": 1}
  ],
  "data": {
    "x": [2, 1, 3, 0],
    "u": [4.375, 3.265625, 6.03125, 2.296875],
    "y": [5, 9, 4, 2]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-several-terms-wide-b1416a17.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-several-terms-wide-b1416a17.json

wrong: Undeclared: x is rounded to 6 significant digits, and 0.333 stands for 1/3 in ∫f″² [wrong:x_six_digits+third_0.333]
fitted, entry 2, is 3.711619168122148; the right value is 3.7121372885593766 ± 3.2e-06
To 6.6 digits this is the exact answer to another problem (x_six_digits+third_0.333, which is not declared).
Minimal problem (12 rows, 12 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 4, 7, 8, 11, 11.0009765625, 15, 18, 20, 21, 23], "lambda": 1}
  ],
  "data": {
    "x": [4, 18, 21, 23, 20, 1, 0, 8, 15, 7, 11, 11.0009765625],
    "y": [5, 3, 2, 4, 5, 3, 4, 6, 6, 6, 6, 8]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-x-six-digits-third-0-333-4b81e392.json --digits 6
exactgam solve reports/problems/gam-wrong-x-six-digits-third-0-333-4b81e392.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="invariance.x_units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="invariance.x_shift">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="invariance.y_units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="invariance.y_shift">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="invariance.weight_units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="invariance.row_order">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="invariance.term_order">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="invariance.repeated_rows">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="invariance.zero_weight_rows">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="solve.components">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="solve.coefficients">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="solve.objective">
      <failure message="fail: 199 pass, 584 wrong, 4 unsupported; at least 3.8 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: Undeclared: x is rounded to 6 significant digits, and 0.333 stands for 1/3 in ∫f″² [wrong:x_six_digits+third_0.333]
fitted, entry 2, is 3.711619168122148; the right value is 3.7121372885593766 ± 3.2e-06
To 6.6 digits this is the exact answer to another problem (x_six_digits+third_0.333, which is not declared).
Minimal problem (12 rows, 12 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 4, 7, 8, 11, 11.0009765625, 15, 18, 20, 21, 23], "lambda": 1}
  ],
  "data": {
    "x": [4, 18, 21, 23, 20, 1, 0, 8, 15, 7, 11, 11.0009765625],
    "y": [5, 3, 2, 4, 5, 3, 4, 6, 6, 6, 6, 8]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-x-six-digits-third-0-333-4b81e392.json --digits 6
exactgam solve reports/problems/gam-wrong-x-six-digits-third-0-333-4b81e392.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="uniqueness.verdict">
      <skipped message="ungraded: 4 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="uniqueness.witness">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="uniqueness.nulls">
      <skipped message="ungraded: 2 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="prediction.inside">
      <failure message="fail: 49 pass, 346 wrong, 9 unsupported; at least 0.0 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with nearly tied x [wrong:fitted:near_ties]
fitted, entry 1, is 1.4031617271557777; the right value is 1.2033398005440077 ± 2e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 1.00000095367431640625, 3, 4], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 1.00000095367431640625, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-near-ties-21973e54.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-near-ties-21973e54.json

wrong: Predictions are wrong with a tiny λ [wrong:predicted:tiny_lambda]
predicted is 2.8509290090967663; the right value is 2.8508508508500814 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2, 5, 8], "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 2, 5, 8],
    "y": [1, 3, 2, 5]
  },
  "predict": {
    "x": [3]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-predicted-tiny-lambda-58353cad.json --digits 6
exactgam solve reports/problems/gam-wrong-predicted-tiny-lambda-58353cad.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="prediction.outside">
      <failure message="fail: 50 wrong, 11 unsupported; at least 2.5 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="edf.total">
      <failure message="fail: 39 pass, 343 wrong, 2 unsupported; at least 0.0 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with a large λ [wrong:fitted:large_lambda]
fitted, entry 3, is 4.21; the right value is 3.3 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1000000000000000019884624838656}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-large-lambda-9972af8e.json

wrong: The fitted values are wrong with nearly tied x [wrong:fitted:near_ties]
fitted, entry 1, is 1.4031617271557777; the right value is 1.2033398005440077 ± 2e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 1.00000095367431640625, 3, 4], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 1.00000095367431640625, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-near-ties-21973e54.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-near-ties-21973e54.json

wrong: The fitted values are wrong with x in large or small units [wrong:fitted:scaled_x]
fitted, entry 2, is 2.0631918447427395; the right value is 2.062915340596916 ± 4.6e-06
Minimal problem (7 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 0.00048828125, 0.0052490234375, 0.009033203125, 0.0093994140625, 0.009521484375, 0.0108642578125], "lambda": 9.31322574615478515625e-10}
  ],
  "data": {
    "x": [0, 0.00048828125, 0.0052490234375, 0.009033203125, 0.0093994140625, 0.009521484375, 0.0108642578125],
    "y": [1, 3, 2, 5, 4, 7, 9]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-scaled-x-e0d95da9.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-scaled-x-e0d95da9.json

wrong: Predictions are wrong with a tiny λ [wrong:predicted:tiny_lambda]
predicted is 2.8509290090967663; the right value is 2.8508508508500814 ± 2.3e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 2, 5, 8], "lambda": 9.9999999999999997988664762925561536725284350612952266601496376097202301025390625e-13}
  ],
  "data": {
    "x": [0, 2, 5, 8],
    "y": [1, 3, 2, 5]
  },
  "predict": {
    "x": [3]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-predicted-tiny-lambda-58353cad.json --digits 6
exactgam solve reports/problems/gam-wrong-predicted-tiny-lambda-58353cad.json

wrong: `edf` is wrong with weights and x in large or small units [wrong:edf:scaled_x+weights]
edf is 2.905854025368795; the right value is 2.90535431702431 ± 1e-06
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "weights": "w",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 8.1956386566162109788590306276513837435704346034981426782906055450439453125e-10, 2.477318048477172983911398008484427979425390731194056570529937744140625e-9, 4.02331352233886745219779601696885595885078146238811314105987548828125e-9], "lambda": 8.07793566946316088741610050849573099185363389551639556884765625e-28}
  ],
  "data": {
    "x": [0, 8.1956386566162109788590306276513837435704346034981426782906055450439453125e-10, 2.477318048477172983911398008484427979425390731194056570529937744140625e-9, 4.02331352233886745219779601696885595885078146238811314105987548828125e-9],
    "y": [1, 3, 2, 5],
    "w": [1, 4, 4, 1]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-edf-scaled-x-weights-2f348555.json --digits 6
exactgam solve reports/problems/gam-wrong-edf-scaled-x-weights-2f348555.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="edf.terms">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="edf.variance">
      <skipped message="ungraded: 2 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="covariance.scale">
      <skipped message="ungraded: 1 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="covariance.standard_errors">
      <skipped message="ungraded: 4 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="concurvity.index">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="criteria.gcv">
      <skipped message="ungraded: 2 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="criteria.likelihood">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="selection.optimum">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="selection.flat">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="selection.units">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="selection.families">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="families.binomial">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="families.poisson">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="families.gamma">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="certificates.sound">
      <skipped message="ungraded: 8 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="certificates.useful">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.gam" name="uniqueness.any_start">
      <failure message="fail: 84 wrong, 5 unsupported; at least 0.2 digits">wrong: Undeclared: 0.333 stands for 1/3 in ∫f″² [wrong:third_0.333]
fitted, entry 3, is 3.176354212014158; the right value is 3.176470588235294 ± 2.3e-06
To 8.9 digits this is the exact answer to another problem (third_0.333, which is not declared).
Minimal problem (4 rows, 4 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 2, 3],
    "y": [1, 3, 2, 5]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-third-0-333-d59f26ed.json --digits 6
exactgam solve reports/problems/gam-wrong-third-0-333-d59f26ed.json

wrong: The fitted values are wrong with nearly tied x [wrong:fitted:near_ties]
fitted, entry 1, is 1.4031617271557777; the right value is 1.2033398005440077 ± 2e-06
Minimal problem (5 rows, 5 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 1.00000095367431640625, 3, 4], "lambda": 1}
  ],
  "data": {
    "x": [0, 1, 1.00000095367431640625, 3, 4],
    "y": [1, 3, 2, 5, 4]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-near-ties-21973e54.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-near-ties-21973e54.json

wrong: The fitted values are wrong with fewer rows than coefficients and several terms [wrong:fitted:several_terms+wide]
fitted, entry 2, is 6.273719600732668; the right value is 6.273115672616346 ± 4e-06
Minimal problem (4 rows, 7 coefficients):
{
  "format": "exactgam-problem/1",
  "family": "gaussian",
  "link": "identity",
  "response": "y",
  "intercept": true,
  "terms": [
    {"basis": "natural", "x": "x", "knots": [0, 1, 2, 3], "lambda": 1},
    {"basis": "natural", "x": "u", "knots": [2.296875, 3.265625, 4.375, 6.03125], "lambda": 1}
  ],
  "data": {
    "x": [2, 1, 3, 0],
    "u": [4.375, 3.265625, 6.03125, 2.296875],
    "y": [5, 9, 4, 2]
  }
}
exactgam check gam --replay reports/problems/gam-wrong-fitted-several-terms-wide-b1416a17.json --digits 6
exactgam solve reports/problems/gam-wrong-fitted-several-terms-wide-b1416a17.json</failure>
    </testcase>
    <testcase classname="exactgam.gam" name="convergence.status">
      <skipped message="ungraded: 9 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="certificates.descent">
      <skipped message="ungraded: 3 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="convergence.iterates">
      <skipped message="ungraded: 4 unsupported" />
    </testcase>
    <testcase classname="exactgam.gam" name="convergence.no_minimiser">
      <skipped message="ungraded: no case" />
    </testcase>
  </testsuite>
</testsuites>
