"""The files under `.dd/local/` that several packages read or write."""
