"""The history on disk. Tracking only adds files, so writers need no lock and git no merge."""

FORMAT_VERSION = 1
