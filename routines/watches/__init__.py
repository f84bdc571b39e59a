"""The routines that look out for something. Each gives what it would say, and writes nothing."""
