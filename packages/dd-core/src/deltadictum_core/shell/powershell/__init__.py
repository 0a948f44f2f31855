"""Reading PowerShell into the steps and events that a POSIX command line gives."""
