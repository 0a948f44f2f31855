"""What this package adds to the `deltadictum` command."""

COMMANDS = {"lsp": "deltadictum_lsp.cli:lsp_command"}
