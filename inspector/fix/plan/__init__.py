"""Turns a request into a plan. Nothing is written."""
