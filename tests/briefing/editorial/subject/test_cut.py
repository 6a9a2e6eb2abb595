import numpy as np
import pytest

from briefing.editorial.subject.cut import BY_WORDS, relevances


@pytest.mark.parametrize("on_subject", [1, 10, 30, 45, 60, 100])
def test_events_that_have_the_whole_line_pass_whatever_share_of_the_day_they_are(on_subject):
    scores = np.concatenate([np.linspace(1.1, 1.4, on_subject), np.full(100 - on_subject, 0.05)])
    passed = relevances(scores, BY_WORDS, breadth=0) >= 0.5
    assert passed.tolist() == [True] * on_subject + [False] * (100 - on_subject)


def test_a_trace_of_the_subject_is_no_relevance():
    trace, some = relevances(np.array([0.01, 0.1]), BY_WORDS, breadth=0)
    assert trace == 0 < some < 0.5
