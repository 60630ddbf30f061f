"""Text in and out: what people type, and what they read on a terminal or a page."""
