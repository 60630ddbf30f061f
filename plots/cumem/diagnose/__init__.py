"""What a profiled application would gain by holding and moving its data another way.

The method is trace replay: `steps` finds the loop, `graph` turns the events into dependencies,
`cures` says what each change would do to them, and `diagnosis` replays them with a run's prices.
"""
