"""The Curated page. `jobs` runs in the worker, so neither it nor this file imports Qt."""
