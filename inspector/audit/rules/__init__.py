"""One file for each rule. Each defines RULE."""
