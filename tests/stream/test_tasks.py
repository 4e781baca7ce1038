import threading
from contextlib import closing

from airflow_provider_nextstream.stream.tasks import ThreadTasks
from tests.support.servers import wait_until


def test_every_read_is_on_one_thread_that_ends_with_the_tasks():
    readers, others, done = set(), set(), []

    def note(threads):
        threads.add(threading.current_thread())

    with closing(ThreadTasks()) as tasks:
        for _ in range(20):
            tasks.submit(note, [others] * 8, lambda: done.append("other"))
            tasks.submit_read(note, readers, lambda: done.append("read"))
            tasks.poll(10)
            tasks.poll(10)

    [reader] = readers
    assert reader not in others
    assert done.count("read") == 20
    wait_until(lambda: not reader.is_alive(), "the reader to end", 10)
