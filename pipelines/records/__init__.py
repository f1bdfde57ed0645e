"""Records that the owner pushes: tickets, people, rows of a database.

`files` reads them, `checking` turns each into what the store keeps, and `pushing` stores a batch, whole or not at all.
pipelines.publishing.pushed brings them into search.
"""
