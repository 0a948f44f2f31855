"""The review UI. Only `cli` is loaded before `deltadictum ui` runs."""
