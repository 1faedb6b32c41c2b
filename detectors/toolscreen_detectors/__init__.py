"""What is found: text in, findings out."""
