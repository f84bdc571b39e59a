"""Google Calendar, Contacts, Gmail and Drive, by their REST APIs."""
