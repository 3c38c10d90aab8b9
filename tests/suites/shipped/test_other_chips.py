"""Which shipped cases are for the chip that is swept."""

import json

from tests.suites.shipped.test_case_files import atk_case


def test_a_case_in_another_chips_folder_says_so(folder):
    folder.write("tests/st/arch35/atk.json", json.dumps([atk_case(4), atk_case(5)]))
    folder.write("tests/st/atk.json", json.dumps([atk_case(4, api="PickColumns")]))
    assert [(each.keys["inputs"][0].shape, each.is_for_chip) for each in folder.cases()] == [
        ((4, 8), True),
        ((5, 8), False),
    ]
