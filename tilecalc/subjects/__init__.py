"""What is tested: a recipe, the user's own values, a host command or an operator's source."""
