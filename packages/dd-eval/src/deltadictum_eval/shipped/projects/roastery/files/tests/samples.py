from roastery.orders import Customer, Line, Order


def sample_order():
    customer = Customer(17, "Harbour Cafe", "orders@harbour.example", iban="DE00123")
    return Order("A-1001", customer, [Line("HOUSE", 2, 1850), Line("DECAF", 1, 2100, 500)])
