"""The sidebar's pages. Each module or package here that defines `PAGE` is found by itself."""
