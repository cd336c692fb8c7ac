"""The pages. The jobs of each stand beside it in a module that imports no Qt, since the worker loads them."""
