"""What a rule or a plugin must offer, and how they are found."""
