"""Oracles: read what a reply answers, then judge a test from those readings. No model is called."""
