"""Dates as the branches count them."""

from datetime import datetime, timedelta


def now():
    return datetime.now()


def library_day():
    return (now() - timedelta(hours=9)).date()
