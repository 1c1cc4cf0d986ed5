"""Rules in module `loop`, one to a file, and the pieces that they share."""
