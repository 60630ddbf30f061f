"""One module for each `cumem` command; the module's name is the command's name.

A module's docstring is its help. It defines `configure(parser)`, which adds its arguments, and
`run(args) -> ExitCode`. Every module is imported at start-up, so heavy imports go inside `run`.
`_outputs.add_output` adds an option that names a file to write, which then replaces no input.
Modules whose name starts with an underscore are not commands.
"""
