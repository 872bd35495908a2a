"""Messages between the serving process and its own workers: a pickled head, then a body."""

import pickle
from struct import Struct
from typing import NamedTuple

SIZES = Struct("!QQ")


class Update(NamedTuple):
    """Sent any number of times before a reply."""

    done: int
    total: int
    stage: str


def frame_start(head: object, body_size: int) -> bytes:
    pickled = pickle.dumps(head)
    return SIZES.pack(len(pickled), body_size) + pickled
