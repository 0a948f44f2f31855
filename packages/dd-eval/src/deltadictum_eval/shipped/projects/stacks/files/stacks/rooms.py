"""Booking the study rooms."""


def overlaps(first, second):
    return first[0] < second[1] and second[0] < first[1]


def is_free(bookings, wanted):
    return not any(overlaps(booking, wanted) for booking in bookings)
