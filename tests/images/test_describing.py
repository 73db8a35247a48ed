import warnings

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from skimage.feature import peak_local_max

from flickr_assets import describe_image
from flickr_assets.algorithms.visual_phase import phase_maps
from flickr_assets.algorithms.visual_symmetry import radial_symmetry
from flickr_assets.images.vocabulary import built_in_space, feature_vector, learn_words
from tests.images.helpers import drawing

with warnings.catch_warnings(action="ignore"):
    import phasepack


def test_a_description_has_the_documented_split():
    found = describe_image(drawing(0, (240, 180)))
    assert [len(found.colour), len(found.texture), len(found.shape)] == [400, 112, 152]
    assert found.sift.shape[1] == 128 and len(found.sift) > 10
    values = feature_vector(found)
    assert values.shape == (1064,)
    assert (values[664:] ** 2).sum() == pytest.approx(0.25)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    st.sampled_from([(1, 1), (2, 3), (1, 3000), (3000, 2), (17, 239), (500, 375)]),
    st.sampled_from([(), (1,), (3,), (4,)]),
    st.sampled_from([(0, 0), (255, 255), (0, 255)]),
)
def test_any_size_and_content_gives_finite_values(size, channels, shades):
    image = np.random.default_rng(0).integers(*shades, size + channels, np.uint8, endpoint=True)
    values = feature_vector(describe_image(image))
    assert values.shape == (1064,) and np.isfinite(values).all()


def test_a_view_is_described_like_its_copy():
    view = drawing(1, (240, 180))[::-1, :, ::-1]
    assert np.array_equal(describe_image(view).shape, describe_image(view.copy()).shape)


@pytest.mark.parametrize("image", [np.zeros((9, 9, 3)), np.zeros((0, 9, 3), np.uint8)])
def test_anything_but_a_uint8_image_is_refused(image):
    with pytest.raises(ValueError, match="uint8 image"):
        describe_image(image)


def test_one_colour_has_no_texture_shape_or_keypoints():
    found = describe_image(np.full((180, 240, 3), (200, 30, 30), np.uint8))
    assert np.count_nonzero(found.colour[:128]) == 1
    assert not found.texture[:96].any() and not found.shape[:96].any()
    assert found.sift.shape == (0, 128)


def test_colour_moments_are_those_of_each_cell():
    image = drawing(2, (240, 180))
    cell = cv2.cvtColor(image, cv2.COLOR_RGB2Lab)[45:90, 120:180].reshape(-1, 3).astype(float)
    expected = [cell.mean(axis=0), cell.std(axis=0), np.cbrt(stats.moment(cell, 3))]
    moments = describe_image(image).colour[256:].reshape(3, 3, 4, 4)
    assert moments[:, :, 1, 2] * 255 == pytest.approx(np.array(expected), abs=0.05)


# With a step, noise is estimated from fewer pixels. phasepack spaces an odd side's frequencies
# by 1 / (n - 1) rather than 1 / n.
@pytest.mark.parametrize(
    ("size", "step", "error"), [((96, 64), 1, 1e-5), ((96, 64), 2, 1e-3), ((75, 61), 1, 5e-3)]
)
def test_phase_maps_agree_with_phasepack(size, step, error):
    grey = cv2.cvtColor(drawing(3, size), cv2.COLOR_RGB2GRAY)
    maps = phase_maps(grey, step)
    congruency = np.array(phasepack.phasecong(grey)[4])[:, ::step, ::step]
    symmetry = phasepack.phasesym(grey)[0][::step, ::step]
    assert np.abs(maps.congruency - congruency).mean() < error
    assert np.corrcoef(maps.symmetry.ravel(), symmetry.ravel())[0, 1] > 0.98


def test_radial_symmetry_peaks_at_the_centre_of_every_disc():
    discs = {(20, 25): (4, 255), (70, 30): (8, 0), (30, 70): (8, 230), (95, 70): (4, 20)}
    grey = np.full((90, 120), 128, np.uint8)
    for centre, (radius, shade) in discs.items():
        cv2.circle(grey, centre, radius, shade, cv2.FILLED, cv2.LINE_AA)
    symmetry = radial_symmetry(grey, (4, 8)).sum(axis=0)
    peaks = peak_local_max(np.abs(symmetry), min_distance=3, num_peaks=4)
    assert {(x, y) for y, x in peaks} == set(discs)
    assert [symmetry[y, x] > 0 for x, y in discs] == [shade > 128 for _, shade in discs.values()]


def test_the_seed_decides_the_vocabulary():
    first, again, other = (learn_words(seed, image_count=1, word_count=8) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_features_do_not_change_within_a_version():
    """If this fails, raise `vocabulary.VERSION`: stored features must not mix with new ones."""
    parts = np.split(feature_vector(describe_image(drawing(0, (240, 180)))), [256, 400, 512, 664])
    assert built_in_space() == "built-in-2-25c71382"
    assert [part.sum() for part in parts] == pytest.approx(
        [10.11, 32.19, 19.44, 29.26, 3.76], rel=0.02
    )
