"""What a formula says, and its value in numpy."""
