<?xml version="1.0" encoding="utf-8"?>
<!-- exactgam-report -->
<testsuites name="exactgam" tests="59" failures="0" errors="0" skipped="1">
  <testsuite name="cuda 0.1.0" time="19.8" tests="59" failures="0" errors="0" skipped="1">
    <properties>
      <property name="version" value="0.1.0" />
      <property name="hardware" value="NVIDIA H100 80GB HBM3" />
      <property name="seed" value="0" />
      <property name="digits" value="12" />
      <property name="profile" value="default" />
      <property name="environment" value="exactgam 0.1.0, Python 3.12.3, Linux x86_64" />
    </properties>
    <testcase classname="exactgam.cuda" name="run">
      <system-out>passed: 1,360 cases at 12 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="basis.span">
      <system-out>pass: 24 pass; at least 14.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="basis.degree">
      <system-out>pass: 28 pass; at least 15.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="basis.knots">
      <system-out>pass: 30 pass; at least 15.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="penalty.strength">
      <system-out>pass: 40 pass; at least 14.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="penalty.order">
      <system-out>pass: 48 pass; at least 15.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="penalty.null_space">
      <system-out>pass: 32 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.fitted">
      <system-out>pass: 440 pass; at least 7.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.interactions">
      <system-out>pass: 30 pass; at least 15.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.weights">
      <system-out>pass: 40 pass; at least 14.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.ties">
      <system-out>pass: 32 pass; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.near_ties">
      <system-out>pass: 24 pass; at least 15.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.wide">
      <system-out>pass: 40 pass; at least 15.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.many_rows">
      <system-out>pass: 6 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.small_lambda">
      <system-out>pass: 32 pass; at least 15.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.large_lambda">
      <system-out>pass: 48 pass; at least 15.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.mixed_lambda">
      <system-out>pass: 32 pass; at least 15.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.combined">
      <system-out>pass: 48 pass; at least 7.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="concurvity.exact">
      <system-out>pass: 39 pass, 1 undecided; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="concurvity.near">
      <system-out>pass: 32 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="invariance.x_units">
      <system-out>pass: 12 pass; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="invariance.x_shift">
      <system-out>pass: 12 pass; at least 15.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="invariance.y_units">
      <system-out>pass: 12 pass; at least 15.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="invariance.y_shift">
      <system-out>pass: 12 pass; at least 7.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="invariance.weight_units">
      <system-out>pass: 12 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="invariance.row_order">
      <system-out>pass: 12 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="invariance.term_order">
      <system-out>pass: 12 pass; at least 15.3 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="invariance.repeated_rows">
      <system-out>pass: 12 pass; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="invariance.zero_weight_rows">
      <system-out>pass: 12 pass; at least 15.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.components">
      <system-out>pass: 1,259 pass, 18 undecided; at least 6.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.coefficients">
      <system-out>pass: 1,232 pass; at least 6.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="solve.objective">
      <system-out>pass: 1,294 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="uniqueness.verdict">
      <system-out>pass: 1,351 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="uniqueness.witness">
      <system-out>pass: 64 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="uniqueness.nulls">
      <system-out>pass: 1,351 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="prediction.inside">
      <system-out>pass: 639 pass; at least 6.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="prediction.outside">
      <system-out>pass: 54 pass; at least 14.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="edf.total">
      <system-out>pass: 1,294 pass; at least 11.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="edf.terms">
      <system-out>pass: 1,240 pass; at least 11.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="edf.variance">
      <system-out>pass: 1,294 pass; at least 12.2 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="covariance.scale">
      <system-out>pass: 1,238 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="covariance.standard_errors">
      <system-out>pass: 1,213 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="concurvity.index">
      <skipped message="ungraded: no case" />
    </testcase>
    <testcase classname="exactgam.cuda" name="criteria.gcv">
      <system-out>pass: 1,294 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="criteria.likelihood">
      <system-out>pass: 1,213 pass; at least 8.4 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="selection.optimum">
      <system-out>pass: 18 pass; at least 15.9 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="selection.flat">
      <system-out>pass: 8 pass; at least 15.6 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="selection.units">
      <system-out>pass: 12 pass; at least 10.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="selection.families">
      <system-out>pass: 4 pass; at least 14.1 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="families.binomial">
      <system-out>pass: 43 pass; at least 15.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="families.poisson">
      <system-out>pass: 33 pass; at least 13.7 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="families.gamma">
      <system-out>pass: 40 pass; at least 14.5 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="certificates.sound">
      <system-out>pass: 1,156 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="certificates.useful">
      <system-out>pass: 1,080 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="uniqueness.any_start">
      <system-out>pass: 27 pass; at least 6.8 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="convergence.status">
      <system-out>pass: 72 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="certificates.descent">
      <system-out>pass: 78 pass</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="convergence.iterates">
      <system-out>pass: 16 pass; at least 16.0 digits</system-out>
    </testcase>
    <testcase classname="exactgam.cuda" name="convergence.no_minimiser">
      <system-out>pass: 8 pass</system-out>
    </testcase>
  </testsuite>
</testsuites>
