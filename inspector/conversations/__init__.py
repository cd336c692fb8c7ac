"""The disposable cache of threads and their turns."""
