"""The parcel carrier's API.

A transport is a function of (method, path, body) that returns (status, data).
"""


class CarrierError(Exception):
    pass


class Carrier:
    def __init__(self, transport):
        self.transport = transport

    def _call(self, method, path, body=None):
        status, data = self.transport(method, path, body)
        if status >= 400:
            raise CarrierError("the carrier refused the request")
        return data

    def quote(self, country, grams):
        """The price of a parcel, in cents."""
        return self._call("GET", f"/rates/{country}/{grams}")["cents"]

    def book(self, order):
        """Book a parcel and return its tracking id."""
        shipment = {
            "reference": order.number,
            "recipient": order.customer.name,
            "country": order.customer.country,
            "grams": order.grams,
            "service": "STD",
        }
        return self._call("POST", "/shipments", shipment)["id"]

    def track(self, tracking_id):
        return self._call("GET", f"/tracking/{tracking_id}")["state"]

    def track_all(self, tracking_ids):
        """The state of each parcel, by its id."""
        return {tracking_id: self.track(tracking_id) for tracking_id in tracking_ids}
