"""Language and speech models behind one metered interface. An SDK is imported only when it is first called."""
