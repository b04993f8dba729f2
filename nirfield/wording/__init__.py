"""What the command line, the terminal UI and the reports say, written once."""
