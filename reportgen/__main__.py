"""Lets `python -m reportgen` stand for the command."""

from reportgen.cli import main

if __name__ == "__main__":
    main()
