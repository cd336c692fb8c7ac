from inspector.present.export import is_replaceable

__all__ = ["is_replaceable"]
