"""What the user asks for. The parsers accept many spellings, and give models that cannot be changed."""
