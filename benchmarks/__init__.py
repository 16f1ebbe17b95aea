"""Each benchmark runs mgs and a peer in turn on the same input. See docs/speed.md."""
