"""The speed, correctness and use of the built-in image features, on the 100 photos of `cars`.

Speed: `describe_image` against phasepack's `phasecong` and `phasesym` plus OpenCV's SIFT, each with
its defaults (5 scales and 6 orientations, like ours) and on one thread, on 30 photos at 240 pixels.
Each photo's time is the shorter of two calls. Correctness: the lowest correlation with phasepack's
maps on those photos, and the share of 60 drawn discs with a peak within a pixel of their centre.
Use: how often a photo's first look-alike has its colour label, against a random other photo.
"""

import warnings

import cv2
import numpy as np
import polars as pl
from skimage.feature import peak_local_max
from threadpoolctl import threadpool_limits

from benchmarks.harness import real_data, report, timed
from flickr_assets import describe_image
from flickr_assets.algorithms.visual_phase import phase_maps
from flickr_assets.algorithms.visual_symmetry import radial_symmetry
from flickr_assets.analysis.visual.look_alikes import nearest_photos
from flickr_assets.images.extraction import ImageFile, describe_batch
from flickr_assets.images.names import photo_id_in
from flickr_assets.storage.pixels import decode

with warnings.catch_warnings(action="ignore"):
    import phasepack


def peers(rgb):
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    cv2.SIFT.create().detectAndCompute(grey, None)
    return grey, np.array(phasepack.phasecong(grey)[4]), phasepack.phasesym(grey)[0]


def against_peers(paths):
    ours, theirs, correlations = [], [], []
    for path in paths:
        rgb = np.asarray(decode(path, 240))
        ours.append(timed(lambda rgb=rgb: describe_image(rgb), 2)[0])
        seconds, (grey, congruency, symmetry) = timed(lambda rgb=rgb: peers(rgb), 2)
        theirs.append(seconds)
        maps = phase_maps(grey)
        pairs = ((maps.congruency, congruency), (maps.symmetry, symmetry))
        correlations.append([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in pairs])
    report("describe_image", 1000 * np.mean(ours), " ms")
    report("phasepack and SIFT", 1000 * np.mean(theirs), " ms")
    report("speed-up", sum(theirs) / sum(ours), "x", at_least=4)
    for name, lowest in zip(("congruency", "symmetry"), np.min(correlations, axis=0), strict=True):
        report(f"lowest correlation of phase {name}", lowest, at_least=0.95)


def discs():
    random, found = np.random.default_rng(0), []
    for _ in range(10):
        grey = np.full((90, 120), 128, np.uint8)
        centres = np.array([(x, y) for x in (20, 60, 100) for y in (25, 65)])
        centres += random.integers(-6, 7, centres.shape)
        for centre in centres.tolist():
            radius, shade = int(random.choice([2, 4, 8])), int(random.choice([20, 235]))
            cv2.circle(grey, centre, radius, shade, cv2.FILLED, cv2.LINE_AA)
        symmetry = np.abs(radial_symmetry(grey, (2, 4, 8)).sum(axis=0))
        peaks = peak_local_max(symmetry, min_distance=5, num_peaks=len(centres))[:, ::-1]
        found += [np.abs(peaks - centre).max(axis=1).min() <= 1 for centre in centres]
    report("share of discs' centres found", np.mean(found), at_least=1)


def colours(paths, photos):
    images = [ImageFile(photo_id_in(path.name), path.read_bytes(), "", "") for path in paths]
    seconds, features = timed(lambda: describe_batch(images))
    report("files decoded and described on one core", len(images) / seconds, " a second")
    places, _ = nearest_photos(photos["id"], photos["id"], features, 2)
    labels = photos["colour"].to_numpy()
    agreement = (labels[places[:, 1]] == labels).mean()
    chance = (labels[:, None] == labels)[~np.eye(len(labels), dtype=bool)].mean()
    report("look-alikes with the same colour", agreement)
    report("that against chance", agreement / chance, "x", at_least=2)


if __name__ == "__main__":
    cars = real_data("cars")
    files = sorted((cars / "images").glob("*.jpg"))
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        against_peers(files[:30])
        discs()
        colours(files, pl.read_csv(cars / "photos.csv", infer_schema=False))
