"""The steps from a group's photos to its themes."""

from flickr_assets.analysis.themes import fit_tables as fits
from flickr_assets.analysis.themes import summary_tables as summaries
from flickr_assets.storage.steps import Step

_MATRICES = ("feature_matrices", "feature_rows")

STEPS: tuple[Step, ...] = (
    Step(
        "feature_matrices",
        "Relates each group's photos to their owners, tags, times and looks (Lin, section 3).",
        section="themes",
        function="flickr_assets.analysis.themes.matrices:feature_matrices",
        tables=(fits.FEATURE_MATRICES, fits.FEATURE_ROWS, fits.FEATURE_COLUMNS),
        inputs=("group_photos",),
        optional_inputs=("visual_features",),
        settings=("seed", "relations", "visual.relation", "visual.weight"),
        is_per_group=True,
    ),
    Step(
        "factorizations",
        "Factorizes a group's matrices jointly, for each number of themes (Lin, section 4).",
        section="themes",
        function="flickr_assets.analysis.themes.factorizations:factorizations",
        tables=(
            fits.FACTORIZATIONS,
            fits.THEME_FITS,
            fits.THEME_WEIGHTS,
            fits.THEME_PHOTOS,
            *fits.THEME_FEATURES.values(),
        ),
        inputs=(*_MATRICES, "feature_columns"),
        settings=("seed", "themes"),
        is_per_group=True,
    ),
    Step(
        "modularity_curves",
        "Chooses a group's number of themes, and tests them against noise (Lin, section 5).",
        section="themes",
        function="flickr_assets.analysis.themes.curves:modularity_curves",
        tables=(fits.MODULARITY_CURVES, fits.GROUP_STRUCTURE),
        inputs=(*_MATRICES, "theme_fits", "theme_weights"),
        settings=("seed", "themes"),
        is_per_group=True,
    ),
    Step(
        "themes",
        "Names and describes each theme, scores its stability, and follows it across K and crawls.",
        section="themes",
        function="flickr_assets.analysis.themes.summaries:themes",
        tables=(
            summaries.THEMES,
            summaries.THEME_LABEL_TAGS,
            summaries.THEME_CONTRIBUTORS,
            summaries.TYPICAL_PHOTOS,
            summaries.THEME_TIMELINES,
            summaries.THEME_HIERARCHY,
            summaries.THEME_LINKS,
            summaries.OFF_THEME_PHOTOS,
            summaries.THEME_HISTORY,
            summaries.THEME_HISTORY_PHOTOS,
        ),
        inputs=(*_MATRICES, "feature_columns", "theme_fits", "modularity_curves", "group_photos"),
        optional_inputs=("near_duplicates",),
        settings=("seed", "relations", "themes"),
        is_per_group=True,
    ),
)
