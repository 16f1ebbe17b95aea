"""People, or a model, overrule the detector; a reviewed sample corrects its rates."""
