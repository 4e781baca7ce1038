import pytest

from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.plugin.overview import Overview
from airflow_provider_nextstream.plugin.paging import Page
from airflow_provider_nextstream.state.status import load_statuses
from airflow_provider_nextstream.stores.memory import MemoryStore
from tests.support.ledgers import SteppedClock, write_attempt
from tests.support.runs import Site


class Story:
    def __init__(self, root):
        self.site, self.state, self.clock = Site(root), MemoryStore(), SteppedClock()

    def attempt(self, *, shard=None, clock=None, **extent):
        write_attempt(self.state, self.site.settings(shard=shard), clock or self.clock, **extent)

    def overview(self):
        return Overview(*load_statuses(self.state), self.clock.now())


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path)


def test_time_left_follows_from_the_rate_and_the_share_done(story):
    story.attempt(until=1000, total=4000, per_second=50)
    overview = story.overview()
    assert (overview.state, overview.fraction) == ("running", 0.25)
    assert overview.per_second == pytest.approx(50)
    assert overview.seconds_left == pytest.approx(60)


def test_a_killed_run_first_falls_silent_and_then_counts_as_cut_off(story):
    story.attempt(until=1000, total=4000)
    story.clock.advance(30)
    assert (story.overview().silence, story.overview().seconds_left) == (30, None)
    story.clock.advance(60)
    overview = story.overview()
    assert (overview.state, overview.silence, overview.attempts[0].state) == ("unfinished", None, "cut off")


def test_each_attempt_says_where_it_resumed_and_a_pause_does_not_flatten_the_chart(story):
    story.attempt(until=1000, total=3000, per_second=100)
    story.clock.advance(7 * 86_400)
    story.attempt(until=3000, total=3000, per_second=200)
    overview = story.overview()
    told = [(row.attempt.epoch, row.attempt.resumed_from, row.reached, row.state) for row in overview.attempts]
    assert told == [(2, 1000, 3000, "finished"), (1, 0, 1000, "cut off")]
    assert [bar.per_second for bar in overview.chart.bars] == pytest.approx([100] * 10 + [200] * 10)
    assert overview.chart.pauses == [50]
    assert overview.per_second == pytest.approx(150)


def test_the_rate_of_a_resumed_run_is_the_new_attempts_alone(story):
    story.attempt(until=1000, total=3000, per_second=100)
    story.clock.advance(5)
    story.attempt(until=1100, total=3000, per_second=20)
    assert story.overview().per_second == pytest.approx(20)


def test_a_long_run_keeps_every_document_in_its_chart(story):
    story.attempt(until=30_000, total=30_000, per_second=7)
    overview = story.overview()
    bars = overview.chart.bars
    assert len(bars) == 60
    assert sum(bar.per_second for bar in bars) * overview.throughput.seconds / 60 == pytest.approx(30_000)
    assert all(0 < bar.height <= 100 for bar in bars)


def test_shards_add_up_and_one_that_never_started_is_shown(story):
    story.attempt(shard=Shard(0, 3), until=500, total=500, clock=SteppedClock())
    story.attempt(shard=Shard(2, 3), until=500, total=1000)
    overview = story.overview()
    assert [row.state for row in overview.shards] == ["finished", "not started", "running"]
    assert overview.fraction == 0.5
    assert overview.per_second == pytest.approx(200)


def test_a_run_that_has_done_nothing_has_no_chart_and_no_estimate(story):
    story.attempt(until=0, total=10)
    overview = story.overview()
    assert (overview.chart, overview.per_second, overview.seconds_left) == (None, 0, None)


@pytest.mark.parametrize(("number", "items"), [(-1, "ab"), (2, "cd"), (3, "e"), (99, "e")])
def test_a_page_past_either_end_is_the_nearest_one(number, items):
    assert Page("abcde", number, 2).items == items
