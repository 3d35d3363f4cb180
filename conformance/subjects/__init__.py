"""The implementations under test, and the messages that pass between them and us.

Read `subject` first. `capabilities`, `protocol` and `wire` are the messages, and `own_matrices` a
reply that brings its basis. `process` and `child` run a subject apart from us, and `interrupts`
lets the user stop it. `libraries` lists the real libraries, and `own_engines` serves ours.
"""
