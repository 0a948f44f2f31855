"""Answers to the self-service kiosks."""


def screen_message(text):
    return f"AF{text}|"


def refusal(reason):
    return "120NNN|" + screen_message(reason)


def no_renewals_left():
    return refusal("No renewals left")
