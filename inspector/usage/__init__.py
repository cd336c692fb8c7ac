"""Which tasks a memory reached, and how well it is holding up."""
