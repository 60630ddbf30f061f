"""From runs to conclusions: ranges, ties, rankings and ceilings. Nothing here draws."""
