"""The queue of readers who wait for a title."""


def place(queue, card):
    if card not in queue:
        queue.append(card)
    return queue.index(card) + 1


def next_reader(queue):
    return queue.pop(0) if queue else None
