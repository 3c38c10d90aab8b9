"""What supplies the values that are judged."""
