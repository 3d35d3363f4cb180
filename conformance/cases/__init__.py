"""The problems that the harness poses, and what is read off them.

1. `sketch` lists the choices that make a problem, and `generate` draws and builds them, with
   `build_terms`, `build_data`, `everyday_data` and `responses`. `rearrange` rewrites a problem.
2. `facts` measures a problem, and `regimes` and `levels` name what those measures show.
3. `pairs` plans cases for every pair of a subject's features.
4. `shrink` and `grow` move a failing sketch towards the plainest and the most ordinary.
"""
