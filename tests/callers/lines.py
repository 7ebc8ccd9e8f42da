"""Launches from every kind of Python frame, and prints each place and how often it launched."""

import atexit
import collections
import contextlib
import json
import os
import sys
import threading

import pyopencl as cl

context = cl.Context([cl.get_platforms()[0].get_devices()[0]])
queue = cl.CommandQueue(context)
kernel = cl.Program(context, "kernel void k(void) {}").build(cache_dir=False).k
places = collections.Counter()


def here():
    frame = sys._getframe(1)
    code = frame.f_code
    places[code.co_filename, frame.f_lineno, getattr(code, "co_qualname", code.co_name)] += 1
    return queue, kernel, (1,), None


def steps():
    for _ in range(3):
        yield cl.enqueue_nd_range_kernel(*here())


def recurse(depth):
    return recurse(depth - 1) if depth else cl.enqueue_nd_range_kernel(*here())


class Größe:
    def __init__(self):
        kernel(here()[0], (1,), None)


async def 待つ():
    cl.enqueue_nd_range_kernel(*here())


def at_exit():
    cl.enqueue_nd_range_kernel(*here()).wait()
    print(json.dumps([[*place, count] for place, count in places.items()]))


list(steps())
sys.setrecursionlimit(2000)
recurse(1000)
for _ in range(100):
    Größe()
with contextlib.suppress(StopIteration):
    待つ().send(None)
for number in range(20):
    exec(compile("\n" * (number % 5) + "cl.enqueue_nd_range_kernel(*here())", f'<a;"b\x1b {number // 10}>', "exec"))
for _ in range(3):
    thread = threading.Thread(target=recurse, args=(2,))
    thread.start()
    thread.join()
queue.finish()
if not os.fork():
    os._exit(0)
os.wait()
atexit.register(at_exit)
