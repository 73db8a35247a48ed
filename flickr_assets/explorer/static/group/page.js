// A group's page.
"use strict";

page((title) => {
  const group = theGroup();
  const hasThemes = tables.themes.rows.length > 0 && group.best_k;
  return [
    h("div.hero", h("div", title, topicsLine()), groupFacts(group)),
    caveats(group, hasThemes),
    hasThemes ? h("div.themed", toolbar(), themeSections()) : latestPhotos(),
    // Without dates and tags these are one list each, and fit side by side.
    h(
      group.first_month || group.has_tags ? "div" : "div.pair.top",
      peopleSection(),
      neighboursSection(),
    ),
  ];
});

function themeSections() {
  const matrices = [
    matrixFigure(tables.tag_matrix, "Photos and tags", "tags"),
    matrixFigure(tables.owner_matrix, "Photos and people", "people"),
  ];
  return [
    h("section.first", h("h2.unseen", "Themes"), streamFigure(), cardsFigure()),
    splitsSection(),
    section("What holds themes together", linksFigure(), h("div.pair", matrices)),
    offThemeSection(),
  ];
}

function topicsLine() {
  const { group_id, origin } = theGroup();
  const isOnFlickr =
    origin === "pool" && !document.querySelector(".simulated") && /^\d+@N\d\d$/.test(group_id);
  const topics = tables.main_topics.rows.map((row) => topicLink(row.topic, row.label));
  return h(
    "p.byline",
    topics.length > 0 && [h("span.quiet", "Topics"), topics],
    isOnFlickr && outward(`https://www.flickr.com/groups/${group_id}/`, "Open on Flickr"),
  );
}

function groupFacts(group) {
  const year = dated("%Y");
  return facts(
    [whole(group.photo_count), group.photo_count === 1 ? "photo" : "photos"],
    group.owner_count > 0 && [
      whole(group.owner_count),
      group.owner_count === 1 ? "person" : "people",
    ],
    group.first_month && [
      span(year(group.first_month), year(group.last_month)).replaceAll(" ", ""),
      "active",
    ],
    group.crawled_at && [day(group.crawled_at), "crawled"],
  );
}

/** What the group lacks, and what that means for the page. */
function caveats(group, hasThemes) {
  const lacks = [
    [!group.has_tags, "tags", "themes have no labels"],
    [!group.first_month, "dates", "there are no timelines"],
    [!group.owner_count, "known owners", "there are no people to show"],
    [!group.described_photo_count, "pixels", "themes ignore how photos look"],
  ].filter(([isLacking]) => isLacking);
  const lacking = `This group has no ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(lacks.map((lack) => lack[1]))}`;
  const sentences = [];
  if (!group.photo_count) sentences.push("No photos of this group are held yet.");
  else if (hasThemes)
    sentences.push(lacks.length > 0 && `${lacking}, so ${listed(lacks.map((lack) => lack[2]))}.`);
  else if (group.skip_reason)
    sentences.push(`This group has no themes, because ${group.skip_reason}.`);
  else
    sentences.push(
      lacks.length > 0 && `${lacking}.`,
      !group.has_failed && "Its themes have not been computed: `flickr-assets run` does that.",
    );
  sentences.push(
    group.has_failed &&
      "The last attempt to compute its themes failed; `flickr-assets status` says why.",
    group.is_truncated &&
      `Only ${whole(group.distinct_count)} of the ${count(group.reported_count, "photo")} that Flickr reports are held.`,
    group.has_structure === false &&
      "Its themes stand out no more than those of shuffled data, so read little into them.",
  );
  const text = sentences.filter((sentence) => sentence).join(" ");
  return text && note(text);
}

function photoFigure(title, reading, table) {
  return figure({
    title,
    reading,
    table,
    draw: (rows) => h("div.gallery", photoList(rows, table.name)),
  });
}

function offThemeSection() {
  const table = tables.off_theme_photos;
  const reading =
    "Their tags and looks fit none of the themes at the best K. The worst fit comes first.";
  return section(
    "Off-theme photos",
    table.rows.length
      ? photoFigure("Furthest from any theme", reading, table)
      : note("No photo's tags or looks set it apart from all of the themes."),
  );
}

function latestPhotos() {
  const table = tables.latest_photos;
  const isWorthShowing = table.rows.some((row) => hasPicture(row) || row.title);
  return (
    isWorthShowing &&
    section(
      "Photos",
      photoFigure("From the pool", "Where photos have dates, the newest come first.", table),
    )
  );
}
