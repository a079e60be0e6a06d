"""A module for each command or family of commands, with `add_arguments(parser)` and `run(arguments) -> Result`."""
