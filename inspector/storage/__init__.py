"""Reading, writing, locking and caching files, and where our own data lives.

files     open_regular, read_file, read_limited, decode, write_atomic, rename, stamp, walk
locks     locked
cache     load_cached, save_cached, drop_cached, drop_every_cached
cores     can_fork, on_two_cores
database  Database, for what the user cannot rebuild
folders   the data folder and the names in it
"""
