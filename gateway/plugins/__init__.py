"""Runs plug-ins. Their code never runs inside a transaction: it asks for changes, which are then made together."""
