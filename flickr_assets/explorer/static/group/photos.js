// Photos, as Flickr's terms ask: few to a page, each with its title, its owner and a link.
"use strict";

const MOST_PHOTOS = 30;

const hasPicture = (row) => Boolean(row._file || row.image_url);

/** Null for a photo whose id is not one of Flickr's. */
function flickrPage({ photo_id, user_id }) {
  if (!/^\d+$/.test(photo_id)) return null;
  const isAddressable = /^\d+@N\d\d$/.test(user_id);
  return `https://www.flickr.com/${isAddressable ? `photos/${user_id}/${photo_id}` : `photo.gne?id=${photo_id}`}`;
}

const outward = (href, ...content) =>
  href ? h("a", { href, rel: "noreferrer" }, content) : h("span", content);

/** The site's own file, or else the stored URL, or else a gap. */
function picture(row) {
  const sources = [row._file, row.image_url].filter((source) => source);
  const frame = h("span.frame");
  const tryNext = () => {
    const src = sources.shift();
    fill(
      frame,
      src
        ? h("img", { loading: "lazy", alt: "", onerror: tryNext, src })
        : h("span.gap", "No image"),
    );
  };
  tryNext();
  return frame;
}

function photo(row, isPictured) {
  const title = row.title?.trim() || "Untitled";
  const owner = row.user_name || row.user_id || "unknown owner";
  return h(
    "li.photo",
    outward(flickrPage(row), isPictured && picture(row), h("span.photo-title", { title }, title)),
    h("span.credit", { title: owner }, `by ${owner}`),
    row.license_name && h("span.credit", outward(row.license_url, row.license_name)),
  );
}

// Elements outlive a redrawing, so that their images neither flicker nor load again.
const madePhotos = new Map();

/** Where none of the photos has a picture, they are a list of titles. */
function photoList(rows, place, isPictured = rows.some(hasPicture)) {
  const made = (row) => {
    const key = `${place} ${row.photo_id}`;
    if (!madePhotos.has(key)) madePhotos.set(key, photo(row, isPictured));
    return madePhotos.get(key);
  };
  return (
    rows.length > 0 &&
    h(
      `ul.photos.${isPictured ? "pictured" : "titles"}`,
      { "data-count": rows.length },
      rows.map(made),
    )
  );
}
