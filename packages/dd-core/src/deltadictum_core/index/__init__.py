"""The store, compiled so that a hook reads only the few records that an event can fire."""
