# The site is built from the repository's root, so that every link works there as it does in a clone.
site_name: exactgam
docs_dir: .
site_dir: site
exclude_docs: |
  *
  !/README.md
  !/CHANGELOG.md
  !/LICENSE
  !/docs/**
  *.py
  !/reports/**
  !/conformance/frozen/README.md
  !/assets/**
not_in_nav: |
  /reports/**
  /conformance/**
validation:
  omitted_files: warn
  anchors: warn
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      # Anchors as GitHub makes them, which keeps letters such as λ.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
plugins:
  - search
  - same-dir
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            inherited_members: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            heading_level: 3
            extensions: [docs/fence_examples.py]
nav:
  - README.md
  - Tutorials:
      - docs/tutorials/validate.md
      - docs/tutorials/report.md
      - docs/tutorials/regression.md
      - docs/tutorials/worked-example.md
  - docs/audit.md
  - Grading a library:
      - docs/validate-a-library.md
      - docs/reports.md
      - docs/regression-testing.md
      - docs/checks.md
      - docs/verdicts.md
      - docs/protocol.md
      - docs/libraries.md
  - Fitting data:
      - docs/fitting.md
      - docs/formulas.md
      - docs/after-the-fit.md
      - docs/tables.md
      - docs/smoothing-spline.md
      - docs/many-levels.md
      - docs/large-data.md
  - Exact answers:
      - docs/problem-file.md
      - docs/terms.md
      - docs/terms.md
      - docs/reference.md
      - docs/families.md
      - docs/readings.md
      - docs/referee.md
      - docs/worked-examples.md
      - docs/theory.md
  - What is proven:
      - docs/mathematics.md
      - docs/engines.md
      - docs/solvers.md
      - docs/certificate.md
      - docs/spline-certificate.md
  - Look-up:
      - docs/glossary.md
      - docs/api.md
      - docs/limits.md
      - docs/benchmarks.md
      - CHANGELOG.md
  - Working on exactgam:
      - docs/architecture.md
      - docs/extending.md
