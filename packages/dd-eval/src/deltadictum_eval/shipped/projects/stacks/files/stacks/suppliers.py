"""Orders for new stock."""


def order_line(isbn, copies, branch):
    return ";".join([isbn, str(copies), branch])
