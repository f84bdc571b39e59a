"""The model's turn: its prompt, its tools, and what may be said of the outcome."""
