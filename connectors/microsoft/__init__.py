"""Outlook calendars, contacts and mail, and OneDrive, by Microsoft Graph."""
