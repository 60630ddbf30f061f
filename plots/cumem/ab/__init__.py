"""`cumem ab`: two commands against each other, case by case."""
