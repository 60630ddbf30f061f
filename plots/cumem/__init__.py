"""Charts, advice and a regression gate for cumem_bench results."""

__version__ = "0.3.0"
