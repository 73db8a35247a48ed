// Home: the totals, search, and the groups.
"use strict";

page((title) => {
  const [totals] = tables.totals.rows;
  const total = (amount, label) => amount > 0 && [whole(amount), label];
  return [
    h(
      "div.hero",
      fill(title, "What is in your groups"),
      facts(
        total(totals.group_count, totals.group_count === 1 ? "group" : "groups"),
        total(totals.photo_count, "photos"),
        total(totals.user_count, "people"),
        total(totals.theme_count, "themes"),
        total(totals.topic_count, totals.topic_count === 1 ? "topic" : "topics"),
      ),
    ),
    searchSection(),
    listingSection(),
  ];
});
