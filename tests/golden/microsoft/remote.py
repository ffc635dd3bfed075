"""Runs under the Python 3.5 of Microsoft's wheel, and lends its `MalmoPython` to the tests over standard streams."""

import datetime
import os
import pickle
import sys

from malmo import MalmoPython

objects = [MalmoPython]
requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)  # the library prints


def lent(value):
    if value is None or type(value) in (bool, int, float, str, bytes, bytearray, datetime.datetime):
        return "value", value
    if type(value).__name__ == "FrameType":
        return "value", int(value)
    if type(value).__name__.endswith(("Vector", "list")):
        return "list", [lent(each) for each in value]
    objects.append(value)
    return "object", len(objects) - 1


while requests.peek(1):
    index, name, arguments = pickle.load(requests)
    try:
        if name:
            answer = lent(getattr(objects[index], name))
        else:
            answer = lent(objects[index](*[objects[each] if kind == "object" else each for kind, each in arguments]))
    except AttributeError as error:
        answer = "AttributeError", str(error)
    except MalmoPython.MissionException as error:
        answer = "MissionException", str(error)
    pickle.dump(answer, answers)
    answers.flush()
