"""What Review and Memory share: an entry in detail, and what can be done about it."""
