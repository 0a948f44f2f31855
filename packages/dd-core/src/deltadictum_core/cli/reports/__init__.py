"""The findings of `deltadictum check`, for people and for programs."""
