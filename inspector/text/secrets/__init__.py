"""The one filter for passwords, keys and tokens. Whatever leaves the app passes through it.

A password is known by what stands around it in one place, and is often repeated in another with nothing to give it
away. So `Secrets` first learns the values in a body of text, and then finds them anywhere:

    secrets = Secrets.of_store(workspace.store)    # remembered for each store, so ask as often as you like
    secrets = Secrets.of(markdown, other_text)     # whole documents, with their headings and tables
    secrets = Secrets.of_store(store) | Secrets.of_decisions(decisions)    # a fix may have taken the telling line away
    secrets.mask(text), secrets.find(text)

`find_secrets` and `mask_secrets` are for a text that stands alone.
"""

from inspector.text.secrets.filter import MASK, Secrets, find_secrets, mask_secrets, replaced

__all__ = ["MASK", "Secrets", "find_secrets", "mask_secrets", "replaced"]
