"""What is wrong or doubtful in a store, as `Problem`s for a terminal, an editor or a page."""
