"""The Telegram door: updates go into the inbox, and the outbox goes out."""
