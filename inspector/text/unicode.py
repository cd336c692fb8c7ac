"""Makes any string safe to store, print and export."""


def well_formed(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which JSON and file names allow but UTF-8 does not."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
