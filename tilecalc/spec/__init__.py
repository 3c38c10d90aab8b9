"""What the user asks for: forgiving on the way in, frozen on the way out."""
