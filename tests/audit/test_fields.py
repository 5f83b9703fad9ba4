from concurrent.futures import ThreadPoolExecutor
from uuid import RFC_4122

from audit.fields import new_id, noise


def test_threads_never_get_the_same_noise():
    with ThreadPoolExecutor(8) as pool:
        drawn = list(pool.map(lambda _: [noise() for _ in range(1000)], range(8)))
    assert len({each for some in drawn for each in some if len(each) == 16}) == 8000


def test_ids_are_of_version_7():
    assert {(id.version, id.variant) for id in (new_id() for _ in range(1000))} == {(7, RFC_4122)}
