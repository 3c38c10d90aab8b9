"""What is tested: a recipe, the user's own values or a host command."""
