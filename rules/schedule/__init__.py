"""The planner behind `loop auto`: a nest as integer sets, a new order for it, and the code for that order."""
