"""From runs to conclusions: intervals, ties, rankings and ceilings. Nothing here draws."""
