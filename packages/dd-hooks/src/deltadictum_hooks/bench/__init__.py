"""The cost of a hook call and of compiling, as ratios measured in one run."""
