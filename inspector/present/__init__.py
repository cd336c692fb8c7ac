"""One JSON form and one wording for each result, and the report in each of its formats. Only `pdf` needs Qt."""
