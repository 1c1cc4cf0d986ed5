"""What rules may ask about a program: accesses, aliasing, liveness and dependences."""
