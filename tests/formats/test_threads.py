"""Jobs give their results in order, whichever thread runs them."""

from threading import get_ident

from rulenerc.formats.threads import Job, in_order


def test_jobs_that_hold_the_gil_run_on_the_calling_thread_and_in_their_turn():
    holding = [False, False, True, False, True, True, False]
    jobs = (Job(lambda n=n: (n, get_ident()), 1, holds_gil) for n, holds_gil in enumerate(holding))
    assert [(n, thread == get_ident()) for n, thread in in_order(jobs, 2)] == list(enumerate(holding))
