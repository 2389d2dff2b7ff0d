"""Where posts come from: recordings and the live platforms."""
