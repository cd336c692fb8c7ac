"""From a query to scored passages: an index, three searches, their fusion and a reranker."""
