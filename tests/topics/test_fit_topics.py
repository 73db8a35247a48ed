import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, special
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist

from flickr_assets import fit_topics
from flickr_assets.algorithms.topics import fold_in_topics
from flickr_assets.algorithms.topics_count import choose_topic_count
from flickr_assets.algorithms.topics_likeness import largest_in_rows, place_topics
from flickr_assets.algorithms.topics_ward import clusters_after, ward_merges


def planted(topic_count, groups=120, seed=0):
    """Expected counts, and the topics and mixtures behind them."""
    random = np.random.default_rng(seed)
    topics = random.dirichlet(np.full(300, 0.05), topic_count)
    mixtures = random.dirichlet(np.full(topic_count, 0.15), groups)
    return 400 * mixtures @ topics, topics, mixtures


def drawn(expected, seed=0):
    return sparse.csr_array(np.random.default_rng(seed).poisson(expected).astype(float))


def test_planted_topics_and_mixtures_are_recovered():
    expected, topics, mixtures = planted(6)
    fitted = fit_topics(drawn(expected), n_topics=6)
    overlap = np.sqrt(topics) @ np.sqrt(fitted.tag_given_topic).T
    assert overlap.max(axis=1).min() > 0.97
    assert np.abs(fitted.topic_given_group[:, overlap.argmax(axis=1)] - mixtures).mean() < 0.02


@settings(max_examples=40)
@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 12), st.integers(0, 999))
def test_any_counts_give_distributions_and_the_stated_divergence(groups, tags, n_topics, seed):
    counts = np.random.default_rng(seed).poisson(0.7, (groups, tags))
    counts[0, 0] += 1
    fitted = fit_topics(counts, n_topics=n_topics, seed=seed)

    assert fitted.topic_given_group.shape == (groups, n_topics)
    assert fitted.tag_given_topic.shape == (n_topics, tags)
    np.testing.assert_allclose(fitted.topic_given_group.sum(axis=1), 1)
    np.testing.assert_allclose(fitted.tag_given_topic.sum(axis=1), 1)
    assert (np.diff(fitted.prevalence) <= 0).all()
    joint = counts / counts.sum()
    modelled = joint.sum(axis=1)[:, None] * fitted.topic_given_group @ fitted.tag_given_topic
    assert fitted.objective == pytest.approx(special.rel_entr(joint, modelled).sum(), abs=1e-5)


def test_row_order_does_not_change_the_topics():
    """github.com/MaartenGr/BERTopic/issues/461, with more groups than the start samples."""
    counts = drawn(planted(5, groups=500)[0])
    order = np.random.default_rng(1).permutation(500)
    first, second = fit_topics(counts, 7, seed=3), fit_topics(counts[order], 7, seed=3)
    np.testing.assert_array_equal(first.tag_given_topic, second.tag_given_topic)
    np.testing.assert_array_equal(first.topic_given_group[order], second.topic_given_group)


def test_folding_in_a_trained_group_gives_its_fitted_topics():
    counts = drawn(planted(4)[0])
    fitted = fit_topics(counts, 4)
    folded = fold_in_topics(fitted.tag_given_topic, counts)
    np.testing.assert_allclose(folded, fitted.topic_given_group, atol=0.02)


@pytest.mark.parametrize(
    ("counts", "n_topics", "message"),
    [
        (np.zeros((3, 3)), 2, "all 0"),
        (-np.eye(3), 2, "negative"),
        (np.eye(3), 0, "n_topics"),
        (np.eye(3), 2.5, "n_topics"),
    ],
)
def test_bad_input_is_named(counts, n_topics, message):
    with pytest.raises(ValueError, match=message):
        fit_topics(counts, n_topics)


@pytest.mark.parametrize("topic_count", [1, 3, 8])
def test_held_out_likelihood_finds_the_planted_number(topic_count):
    expected = planted(topic_count)[0]
    training, held_out = drawn(0.75 * expected, 1), drawn(0.25 * expected, 2)
    assert choose_topic_count(training + held_out, held_out, seed=0)[0] == topic_count


def test_one_topic_scores_as_the_training_frequencies_do():
    training, held_out = np.array([[3.0, 1], [2, 2]]), np.array([[0.0, 2], [1, 0]])
    _, curve = choose_topic_count(*map(sparse.csr_array, (training + held_out, held_out)), seed=0)
    assert curve[1] == pytest.approx((2 * np.log(3 / 8) + np.log(5 / 8)) / 3, abs=1e-5)


@pytest.mark.parametrize("width", [3, 30, 1000])
def test_largest_in_rows_agrees_with_a_stable_sort(width):
    block = np.random.default_rng(0).integers(0, 40, (20, width)).astype(np.float32)
    best = np.argsort(-block, axis=1, kind="stable")[:, :5]
    expected = np.zeros_like(block)
    np.put_along_axis(expected, best, np.take_along_axis(block, best, axis=1), axis=1)
    expected[expected < 10] = 0
    np.testing.assert_array_equal(largest_in_rows(block, 5, 10).toarray(), expected)


def test_the_map_keeps_alike_topics_close_and_others_apart():
    overlap = np.eye(6)
    overlap[1, 4] = overlap[4, 1] = 0.9
    places = place_topics(overlap)
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(6)
    assert np.unravel_index(distances.argmin(), (6, 6)) == (1, 4)
    assert distances.min() > 0.05


def test_a_few_heavy_groups_each_keep_a_topic_among_many_light_ones():
    random = np.random.default_rng(0)
    counts = random.poisson(0.02, (300, 400)).astype(float)
    for heavy in range(8):
        counts[heavy, 10 * heavy : 10 * heavy + 30] += 1000
    fitted = fit_topics(counts, n_topics=8)
    assert sorted(fitted.topic_given_group[:8].argmax(axis=1)) == list(range(8))
    assert fitted.topic_given_group[:8].max(axis=1).min() > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_weighted_ward_agrees_with_scipy_on_repeated_points(seed):
    random = np.random.default_rng(seed)
    points, weights = random.normal(size=(30, 3)), random.integers(1, 6, 30)
    merges = ward_merges(cdist(points, points, "sqeuclidean"), weights)
    tree = linkage(points.repeat(weights, axis=0), "ward")
    for count in (1, 2, 7, 20):
        found = clusters_after(merges, count).repeat(weights)
        assert len({*zip(found, fcluster(tree, count, "maxclust"), strict=True)}) == count
        assert found.max() == count - 1
