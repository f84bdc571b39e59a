"""The doors, and the wiring behind them. Private: programs use the commands and the routes (docs/architecture.md)."""

__all__: list[str] = []
