"""What rules see of the program's other files, and the stages in which they change those."""
