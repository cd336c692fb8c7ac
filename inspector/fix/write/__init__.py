"""Applies a plan whole or not at all."""
