"""What most needs doing, and when there is time for it. The briefs and the chat share this."""
