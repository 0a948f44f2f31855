import unittest

from roastery.carrier import Carrier, CarrierError

from .samples import sample_order


class CarrierTest(unittest.TestCase):
    def test_booking(self):
        bodies = []

        def transport(method, path, body):
            bodies.append(body)
            return 201, {"id": "T1"}

        self.assertEqual(Carrier(transport).book(sample_order()), "T1")
        self.assertEqual(bodies[0]["grams"], 2500)

    def test_refusal(self):
        with self.assertRaises(CarrierError):
            Carrier(lambda *_: (400, {})).quote("XX", 1000)

    def test_tracking(self):
        self.assertEqual(Carrier(lambda *_: (200, {"state": "sorted"})).track("T1"), "sorted")
