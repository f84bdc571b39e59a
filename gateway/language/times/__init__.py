"""The time reader.

Small rules (numbers, lengths, clocks, days, repeats) each give a piece of a time. `phrases` joins neighbouring pieces
and decides which are meant as times, and `settling` sets them against the present.
"""
