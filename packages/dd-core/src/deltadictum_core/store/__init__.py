"""The files in `.dd/memories`: reading them, changing them safely, and reviewing them."""
