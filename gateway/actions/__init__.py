"""What the assistant can do, a module per subject. Every door reaches the same handlers."""
