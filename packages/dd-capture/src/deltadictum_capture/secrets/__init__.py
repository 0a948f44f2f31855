"""The places where a secret can stand: in a known shape, after a name, in a command."""
