"""Reading what a person says to the agent."""
