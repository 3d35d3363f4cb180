"""`python -m exactgam`."""

from exactgam.cli import main

main()
