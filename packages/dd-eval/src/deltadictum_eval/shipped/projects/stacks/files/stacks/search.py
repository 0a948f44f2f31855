"""Finding titles in the catalogue."""


def matches(query, title):
    return all(word in title.casefold() for word in query.casefold().split())


def search(query, books):
    return [book for book in books if matches(query, book["title"])]
